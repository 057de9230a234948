"""Decide when the dice are read, and when those that have come to rest are reported as a roll."""

import math
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from statistics import median

from vision.detections import DieDetection
from vision.events import DiceRolled
from vision.geometry.plane import CELL_SIZE
from vision.geometry.regions import ConnectedComponents, Mask, count_pixels, dilate_mask, erode_mask, get_coverage
from vision.motion.detector import SETTLE_SECONDS
from vision.tracking.detectors import Detectors
from vision.tracking.dice_search import DiceSearch
from vision.tracking.roll_rules import RollDecision, classify_change, find_origins
from vision.tracking.track import Track, TrackState, Trigger
from vision.tracking.track_store import TrackStore

_MIN_STRAY_FRACTION = 0.4  # of a component's cells, for it to count as recent or as rolling
_BACKOFF_FRACTION = 0.3  # the minimum interval between reads, relative to the time for which the dice have rested


class TrayState(Enum):
    """The change in the tray since dice last rested in it."""

    UNSEARCHED = auto()
    UNCHANGED = auto()
    EMPTIED = auto()
    MOVED = auto()  # the tray itself was moved, perhaps to dice that were already there


class DiceTracker:
    """Reads the dice as soon as they stop, and reports them once the preview has shown them at rest for long enough."""

    def __init__(self, store: TrackStore, detectors: Detectors) -> None:
        self._store = store
        self._plane, self._motion, self._background = store.plane, store.motion, store.background
        self._detectors = detectors
        self._config = store.config.dice
        self._search = DiceSearch(store, detectors)
        self._state = TrayState.UNSEARCHED
        self._due_time = self._read_time = self._roll_time = -math.inf
        self._roll_size = 0  # the number of dice in the last roll, or in the first frame
        self._pending_roll: DiceRolled | None = None  # reported if the dice are collected before they are judged
        self.marker_tilt_degrees = 0.0  # 0 without markers
        empty_mask = store.plane.empty_mask
        self._previous_motion_mask = self._previous_foreground_mask = self._stray_mask = empty_mask
        self._unread_mask = empty_mask  # the changes since the latest read
        self._travel_mask = empty_mask  # where something has moved to a new position in the latest frame
        self._rolling_mask = empty_mask  # the foreground that was moving or new at the latest read

    @property
    def is_too_slanted(self) -> bool:
        """Whether the markers, or without them the latest dice, are seen from too far off the vertical."""
        if self.marker_tilt_degrees:
            return self.marker_tilt_degrees > self._config.max_tilt_degrees
        return self._search.has_slanted_dice

    def get_dice(self) -> tuple[DieDetection, ...]:
        return self._build_dice([track for track in self._search.get_tracks() if track.state is TrackState.VISIBLE])

    def set_tray(self, tray_mask: Mask, has_moved: bool) -> None:
        search = self._search
        search.tray_mask = tray_mask if tray_mask.any() else self._plane.table_mask
        search.delete_tracks([track for track in search.get_tracks() if not (search.tray_mask & track.cell_mask).any()])
        if has_moved and self._state is not TrayState.UNSEARCHED:
            self._state, self._due_time = TrayState.MOVED, -math.inf

    def poll(self) -> DiceRolled | None:
        """Process the motion in the latest preview, and return a roll if the last read still shows the whole tray."""
        motion = self._motion
        self._travel_mask = self._plane.empty_mask
        if motion.last_motion_time == motion.timestamp:
            changed_mask = (motion.motion_times == motion.timestamp) & self._search.tray_mask
            creep_radius = round(self._search.die_size / CELL_SIZE / 3)
            self._travel_mask = changed_mask & ~dilate_mask(self._previous_motion_mask, creep_radius)
        self._previous_motion_mask = motion.motion_mask
        due_time = self._due_time
        if motion.timestamp < due_time or self._get_motion_time(self._search.tray_mask) >= self._read_time:
            return None
        roll = self._judge_dice()
        self._due_time = math.inf if roll else due_time
        return roll

    def needs_capture(self, dirty_mask: Mask) -> bool:
        """Return whether the dice should be read now. Dice that are still travelling are not worth reading."""
        motion, tray_mask = self._motion, self._search.tray_mask
        is_due = motion.timestamp >= self._due_time
        if not (dirty_mask & tray_mask).any() or not (moving_count := count_pixels(motion.motion_mask & tray_mask)):
            return is_due or bool((dirty_mask & tray_mask).any())
        if moving_count >= self._search.max_group_cell_count or not self._may_read():
            return is_due
        return not self._travel_mask.any() and (is_due or motion.timestamp - self._read_time > SETTLE_SECONDS)

    def update(self, dirty_mask: Mask) -> DiceRolled | None:
        """Read `dirty_mask` in the latest capture, and return the roll that is then complete, if any."""
        search, motion, background = self._search, self._motion, self._background
        dirty_mask = self._unread_mask = self._unread_mask | dirty_mask
        if motion.timestamp < self._due_time and not ((dirty_mask & search.tray_mask).any() and self._may_read()):
            return None
        self._due_time, self._read_time, self._unread_mask = math.inf, motion.timestamp, self._plane.empty_mask
        previous_tracks = search.get_tracks(is_tentative=True)
        covered_tracks = [track for track in search.get_tracks() if track.state is TrackState.COVERED]
        if self._state is TrayState.UNSEARCHED:
            search.add_initial_dice()
            self._roll_size = len(search.get_tracks())
        else:
            search.reconcile_tracks(
                dirty_mask | motion.dirty_mask, self._travel_mask, self._stray_mask, self._roll_size
            )
        # A tumbling die is a blur, which may be too faint for the motion detector.
        self._rolling_mask = background.foreground_mask & (motion.motion_mask | ~self._previous_foreground_mask)
        self._previous_foreground_mask, self._stray_mask = background.foreground_mask.copy(), self._plane.empty_mask
        self._update_state(has_uncovered_die=any(track.is_showing for track in covered_tracks))
        if self._pending_roll and not any(track.is_showing for track in previous_tracks):
            roll, self._pending_roll = self._pending_roll, None
            return roll
        return self._judge_dice()

    def _may_read(self) -> bool:
        """Return whether a change may be read. The longer a roll stays incomplete, the less often it is."""
        timestamp = self._motion.timestamp
        rest_time = max((track.state_time for track in self._search.get_tracks(is_tentative=True)), default=timestamp)
        return timestamp - self._read_time >= _BACKOFF_FRACTION * (timestamp - rest_time)

    def _update_state(self, has_uncovered_die: bool) -> None:
        search = self._search
        if search.get_tracks(is_tentative=True):
            if self._state is TrayState.EMPTIED and has_uncovered_die:
                self._state = TrayState.UNCHANGED
            return
        states = {track.state for track in search.get_tracks()}
        is_empty = TrackState.VISIBLE not in states and states != {TrackState.COVERED}
        self._state = TrayState.EMPTIED if is_empty else TrayState.UNCHANGED
        if is_empty and not (self._background.hand_mask.any() or (self._motion.motion_mask & search.tray_mask).any()):
            search.delete_tracks([track for track in search.get_tracks() if track.state is TrackState.MISSING])

    def _judge_dice(self) -> DiceRolled | None:
        """Confirm the tentative dice and return their roll, if it is one, or else set the time of the next attempt."""
        config, timestamp = self._config, self._motion.timestamp
        new_tracks, old_tracks = self._search.get_tracks(is_tentative=True), self._search.get_tracks(is_tentative=False)
        if not new_tracks:
            return None
        rest_time = max(track.state_time for track in new_tracks)
        settle_time = max(rest_time, self._get_motion_time(self._store.get_mask(new_tracks))) + SETTLE_SECONDS
        self._due_time = min(settle_time, rest_time + config.creep_delay_seconds)
        if timestamp < self._due_time:
            return None

        unmoved_tracks = [
            track
            for track in old_tracks
            if track.is_showing
            and track.detection.is_confident  # otherwise it may be a pattern of the cloth
            and all(track.detection.get_distance(new.detection) > new.detection.size / 2 for new in new_tracks)
        ]
        absent_tracks = [track for track in old_tracks if track not in unmoved_tracks]
        tracks = [*unmoved_tracks, *new_tracks]
        new_dice, absent_dice = ([track.detection for track in group] for group in (new_tracks, absent_tracks))
        # Dice that are added soon after a roll, while none is taken, complete that roll.
        is_continuation = not absent_dice and timestamp - self._roll_time < config.held_delay_seconds
        has_unmoved_dice = bool(unmoved_tracks) and not is_continuation
        decision = classify_change(new_dice, absent_dice, has_unmoved_dice, self._state is TrayState.EMPTIED, config)
        is_held = any(map(self._background.is_surrounded, new_dice))
        self._stray_mask, is_rolling = self._find_strays(tracks)
        if is_held or decision is not RollDecision.NO_ROLL:
            remaining_seconds = rest_time + self._get_roll_delay(len(tracks), is_held, is_rolling) - timestamp
            are_read = [track.detection.is_confident or track.read_count >= config.max_attempts for track in new_tracks]
            if remaining_seconds > 0 or not all(are_read):
                if timestamp - rest_time > 2 * SETTLE_SECONDS and not is_held and any(are_read):
                    self._pending_roll = DiceRolled(self._build_dice(tracks), is_confident=False)
                wait_seconds = remaining_seconds if remaining_seconds > 0 else SETTLE_SECONDS / 2
                self._due_time = timestamp + min(wait_seconds, config.hand_delay_seconds)
                return None

        is_doubtful = len(tracks) < self._roll_size or bool(self._stray_mask.any()) or self._state is TrayState.MOVED
        is_doubtful |= self.is_too_slanted
        self._pending_roll, self._state, self._due_time = None, TrayState.UNCHANGED, math.inf
        if decision is RollDecision.NO_ROLL:
            absent_tracks = [absent_tracks[index] for index in find_origins(new_dice, absent_dice)]
        self._search.delete_tracks(absent_tracks)
        for track in new_tracks:
            self._store.apply(track, Trigger.REPORTED, timestamp)
            self._detectors.record_size(track.detection)
        if decision is RollDecision.NO_ROLL:
            return None
        self._roll_time, self._roll_size = timestamp, len(tracks)
        return DiceRolled(self._build_dice(tracks), decision is RollDecision.ROLL and not (is_held or is_doubtful))

    def _get_roll_delay(self, die_count: int, is_held: bool, is_rolling: bool) -> float:
        """Return the seconds for which `die_count` dice must be at rest before they count as a complete roll."""
        config = self._config
        hand_mask = self._background.hand_mask & self._search.tray_mask
        # No wait makes a slanted roll confident.
        if is_held or (hand_mask.any() and die_count < self._roll_size and not self.is_too_slanted):
            return config.held_delay_seconds
        if die_count < self._roll_size or is_rolling:
            return config.incomplete_delay_seconds
        may_release_more = die_count > self._roll_size and (hand_mask & self._motion.motion_mask).any()
        return config.hand_delay_seconds if may_release_more or self._stray_mask.any() else 0

    def _find_strays(self, dice: list[Track]) -> tuple[Mask, bool]:
        """Return the recent foreground in the tray that could be a few unread dice, and whether any of it rolls."""
        face_cells = median(track.detection.size for track in dice) / CELL_SIZE
        start_time = min(track.state_time for track in dice) - self._config.incomplete_delay_seconds
        recent_mask = self._search.tray_mask & (self._motion.motion_times > start_time)
        missing_tracks = (track for track in self._store.tracks if track.state is TrackState.MISSING)
        candidate_mask = self._background.foreground_mask & ~dilate_mask(self._store.get_mask(missing_tracks), 1)
        stray_mask, is_any_rolling = self._plane.empty_mask, False
        for component in ConnectedComponents(dilate_mask(candidate_mask, 1)).get_masks(round(face_cells**2)):
            body_mask = erode_mask(component, 1 + round(face_cells / 4))
            is_small = count_pixels(component) < self._config.max_group_area * face_cells**2
            if is_small and get_coverage(recent_mask, body_mask) > _MIN_STRAY_FRACTION:
                pip_mask = self._background.find_marks(body_mask, face_cells * CELL_SIZE / 3)  # a shadow has none
                is_rolling = get_coverage(self._rolling_mask, body_mask) > _MIN_STRAY_FRACTION
                is_any_rolling |= is_rolling
                stray_mask = stray_mask | component & (is_rolling or count_pixels(pip_mask) > 1)
        return stray_mask, is_any_rolling

    def _get_motion_time(self, mask: Mask) -> float:
        return float(self._motion.motion_times[mask].max(initial=-math.inf))

    def _build_dice(self, tracks: Sequence[Track]) -> tuple[DieDetection, ...]:
        dice = (replace(t.detection, outline=self._plane.to_output(t.detection.outline)) for t in tracks)
        return tuple(
            DieDetection(int(die.label), die.is_confident, tuple(die.centre.tolist()), die.size, die.confidence)
            for die in dice
        )
