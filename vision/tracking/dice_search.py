"""Read the parts of the dice tray that have changed, and keep the dice tracks in agreement with the readings."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import or_
from statistics import median

import cv2
import numpy as np

from vision.geometry.plane import CELL_SIZE
from vision.geometry.regions import (
    MAJORITY,
    ConnectedComponents,
    Mask,
    Rect,
    dilate_mask,
    get_coverage,
    remove_specks,
)
from vision.tracking.detectors import Detectors
from vision.tracking.presence import CROP_SIZE, Presence
from vision.tracking.track import Detection, Track, TrackState, Trigger
from vision.tracking.track_store import TrackStore

_TILT_HISTORY_LENGTH = 100  # confident readings, which span several rolls
_FACE_SLICE = np.s_[CROP_SIZE // 2 - 7 : CROP_SIZE // 2 + 7]  # the pips within a detail crop
_FACE_SEARCH_SLICE = np.s_[CROP_SIZE // 2 - 9 : CROP_SIZE // 2 + 9]


class DiceSearch:
    """Dice that have been reported are confirmed tracks. New ones are tentative, and the caller confirms them."""

    def __init__(self, store: TrackStore, detectors: Detectors) -> None:
        self._store = store
        self._plane, self._motion, self._background = store.plane, store.motion, store.background
        self._detectors = detectors
        self._config = store.config.dice
        self._tilts_degrees = deque[float](maxlen=_TILT_HISTORY_LENGTH)
        self.tray_mask = store.plane.table_mask
        self.has_slanted_dice = False  # the latest dice were seen from beyond `max_tilt_degrees`

    @property
    def die_size(self) -> float:
        """The edge of a die in plane pixels, which is a guess until one has been read."""
        return self._detectors.get_typical_size("die") or max(self._plane.size) / 24

    @property
    def max_group_cell_count(self) -> int:
        """The largest area that may be a group of dice and not a hand."""
        return round(self._config.max_group_area * (self.die_size / CELL_SIZE) ** 2)

    def get_tracks(self, is_tentative: bool | None = None) -> list[Track]:
        return [track for track in self._store.get_tracks("die") if is_tentative in (None, track.is_tentative)]

    def delete_tracks(self, tracks: list[Track]) -> None:
        for track in (track for track in tracks if track.state is not TrackState.DELETED):
            trigger = Trigger.DISCARDED if track.is_tentative else Trigger.REPORTED
            self._store.apply(track, trigger, self._motion.timestamp)

    def add_initial_dice(self) -> None:
        """Search the whole tray for the dice that lie there when a game starts."""
        for die in self._detect_dice(self._plane.get_bounding_rect(self.tray_mask)):
            if die.is_confident:
                self._store.add(die, self._background.capture, TrackState.VISIBLE)

    def reconcile_tracks(self, changed_mask: Mask, travel_mask: Mask, stray_mask: Mask, expected_count: int) -> None:
        """Read `stray_mask` and the foreground in `changed_mask`, and review the tracks that were not detected."""
        stale_tracks = [track for track in self.get_tracks() if self._is_stale(track, changed_mask)]
        reread_tracks = [track for track in stale_tracks if track.is_tentative]
        dice: list[Detection] = []
        retry_mask = self._store.get_mask(reread_tracks) | stray_mask & self._background.foreground_mask
        for rect in self._find_search_rects(changed_mask, travel_mask, retry_mask):
            dice += self._detect_dice(rect, dice)
        # In dim light, a pale die on a pale surface is not foreground. A whole cloth is searched only during a roll.
        die_count = len(dice) + len(self.get_tracks(is_tentative=True)) - len(reread_tracks)
        is_searchable = self.tray_mask is not self._plane.table_mask or (
            die_count and self._plane.calibration.is_calibrated
        )
        if is_searchable and not travel_mask.any() and die_count < max(expected_count, 2):
            dice += self._detect_dice(self._plane.get_bounding_rect(self.tray_mask), dice)

        tentative_tracks = self.get_tracks(is_tentative=True)
        detected_tracks: list[Track] = []
        for die in dice:
            detected_tracks += filter(None, [self._associate_die(die, detected_tracks)])
        undetected_tracks = [track for track in self.get_tracks() if track not in detected_tracks]
        self._store.review([track for track in undetected_tracks if track in stale_tracks])
        for track in (track for track in undetected_tracks if track in tentative_tracks):
            track.read_count += 1  # the reader can overlook a die that has not moved
            die = track.detection
            max_distance = self._config.max_slide_distance * die.size
            is_superseded = any(die.get_distance(other.detection) < max_distance for other in detected_tracks)
            if is_superseded or not track.is_showing or not self._is_eligible(track.cell_mask):
                self.delete_tracks([track])

    def _is_stale(self, track: Track, changed_mask: Mask) -> bool:
        """Return whether the state or the reading of `track` may be out of date."""
        # The background includes the die, so its position is foreground for as long as it is covered or missing.
        foreground_fraction = get_coverage(self._background.foreground_mask, track.cell_mask)
        if track.is_tentative:
            has_moved = self._motion.motion_times[track.cell_mask].max(initial=-np.inf) > track.verified_time
            return has_moved or foreground_fraction > 0 or not track.detection.is_confident
        if track.state is TrackState.MISSING:
            return foreground_fraction < MAJORITY
        return not track.is_showing or foreground_fraction > 0 or bool((changed_mask & track.cell_mask).any())

    def _find_search_rects(self, changed_mask: Mask, travel_mask: Mask, retry_mask: Mask) -> Iterator[Rect]:
        background, size = self._background, self.die_size
        search_mask = background.foreground_mask & changed_mask & self._get_eligible_mask()
        # Foreground that is travelling, or is as large as a hand, is searched only where it is still and has marks.
        components = ConnectedComponents(background.foreground_mask)
        large_masks = components.get_masks(self.max_group_cell_count)
        busy_mask = reduce(or_, large_masks, components.select_touching(travel_mask))
        still_mask = search_mask & busy_mask & ~dilate_mask(self._motion.motion_mask, 2)
        mark_mask = dilate_mask(background.find_marks(still_mask, size / 3), 1) & still_mask
        search_mask = search_mask & ~busy_mask | mark_mask
        search_mask = remove_specks(search_mask, 4) | retry_mask
        for component in ConnectedComponents(dilate_mask(search_mask, round(size / CELL_SIZE))).get_masks():
            yield self._plane.get_bounding_rect(component)

    def _detect_dice(self, rect: Rect, known_dice: list[Detection] | tuple[()] = ()) -> list[Detection]:
        """Return the dice in `rect` that lie in the tray, and are not among `known_dice`."""
        background, plane = self._background, self._plane
        rect = rect.intersect(plane.get_bounding_rect(self.tray_mask, 3 * CELL_SIZE))
        dice = [
            die
            for die in self._detectors.detect("die", background.capture, rect, background.get_smoothing_sigma())
            if self._is_eligible(mask := plane.get_cell_mask(die.outline))
            and (die.confidence or not background.is_touched(mask))
            and all(die.get_distance(other) > die.size / 2 for other in known_dice)
        ]
        self._record_tilts(dice)
        return dice

    def _record_tilts(self, dice: list[Detection]) -> None:
        self._tilts_degrees += [die.tilt_degrees for die in dice if die.is_confident]
        max_degrees = self._config.max_tilt_degrees - self._config.tilt_hysteresis_degrees * self.has_slanted_dice
        self.has_slanted_dice = median(self._tilts_degrees or [0.0]) > max_degrees

    def _associate_die(self, die: Detection, detected_tracks: list[Track]) -> Track | None:
        """Return the track of `die`, which may be new, or None if `die` is part of the background."""
        store, capture, config = self._store, self._background.capture, self._config
        nearby_tracks = [
            track
            for track in self.get_tracks()[::-1]
            if track not in detected_tracks
            and die.get_distance(track.detection) / track.detection.size
            < (config.max_slide_distance if track.is_tentative else config.max_stationary_distance)
        ]
        for track in nearby_tracks:
            previous = track.detection
            if die.label == previous.label and (track.is_tentative or self._is_unturned(track, die)):
                is_confident = die.is_confident or previous.is_confident or track.is_first_read_confident
                if track.is_tentative and is_confident > previous.is_confident:  # it may have been tumbling
                    track.state_time = max(track.state_time, store.get_still_time(track))
                store.update(track, replace(die, is_confident=is_confident), capture)
                return track
            if previous.is_confident and not die.is_confident and track.state is not TrackState.MISSING:
                store.review([track])
                return track if track.is_showing else None
        # A print or a stitch can resemble a die, but the tray has none.
        is_foreground = get_coverage(self._background.foreground_mask, self._plane.get_cell_mask(die.outline)) > 0.9
        is_new = is_foreground or bool(nearby_tracks) or self.tray_mask is not self._plane.table_mask
        if (die.is_confident and is_new) or store.classify_background(die, capture) is not Presence.PRESENT:
            track = store.add(replace(die, is_confident=die.is_confident and not self._background.is_noisy), capture)
            track.is_first_read_confident = die.is_confident
            return track
        return None

    def _is_unturned(self, track: Track, die: Detection) -> bool:
        """Return whether the crops of `die` and `track` match above `min_similarity` after a small shift."""
        face = track.reference_crops[0][_FACE_SLICE, _FACE_SLICE]
        area = self._background.capture.extract_crops(die)[0][_FACE_SEARCH_SLICE, _FACE_SEARCH_SLICE]
        return bool(np.max(cv2.matchTemplate(area, face, cv2.TM_CCOEFF_NORMED)) > self._config.min_similarity)

    def _is_eligible(self, cell_mask: Mask) -> bool:
        return get_coverage(self._get_eligible_mask(), cell_mask) > MAJORITY

    def _get_eligible_mask(self) -> Mask:
        """Return the tray without the tracked cards, so that a card's pips are never read as a die."""
        cards = (track for track in self._store.get_tracks("card") if track.state is not TrackState.MISSING)
        return self.tray_mask & ~self._store.get_mask(cards)
