"""Turn the state changes of card and chip tracks into events."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace

from vision.events import PieceAdded, PieceMoved, PieceRemoved, TrackedPiece, VisionEvent
from vision.geometry.regions import MAJORITY, get_coverage
from vision.motion.detector import SETTLE_SECONDS
from vision.motion.gestures import GestureMap
from vision.tracking.detectors import Detectors
from vision.tracking.piece_reader import PieceReader
from vision.tracking.track import Detection, Kind, Track, TrackState, Trigger
from vision.tracking.track_store import MIN_OVERLAP, TrackStore

_MAX_CONCEALED_CARDS = 32


class PieceReporter:
    """Reports tentative tracks as arrivals or moves, and MISSING tracks as removals, after their delays."""

    def __init__(self, store: TrackStore, detectors: Detectors, readers: Mapping[Kind, PieceReader]) -> None:
        self._store = store
        self._motion, self._background, self._config = store.motion, store.background, store.config.pieces
        self._detectors = detectors
        self._readers = readers
        self._gestures = GestureMap(store.plane.empty_mask)
        self._concealed_cards = deque[Detection](maxlen=_MAX_CONCEALED_CARDS)  # removed, or perhaps covered

    def collect_events(self, is_urgent: bool) -> list[VisionEvent]:
        """Return the removal events that are due, followed by the arrival events. Call it for every examined frame.

        `is_urgent` means that a roll or a spin follows, so confident pieces are reported without their delay.
        """
        if self._store.get_tracks("card"):
            recent_mask = self._motion.motion_times > self._motion.timestamp - self._config.confident_delay_seconds
            active_mask = recent_mask | self._background.hand_mask & ~self._motion.dirty_mask
            self._gestures.update(self._motion.timestamp, active_mask & self._store.plane.table_mask)
        events = self._collect_arrivals(is_urgent)
        has_arrival = any(isinstance(event, PieceAdded) for event in events)
        return [*self._collect_removals(is_urgent, has_arrival), *events]

    def build_piece(self, track: Track) -> TrackedPiece:
        detection = track.detection
        assert detection.kind != "die"
        outline = self._store.plane.to_output(detection.outline)
        x, y = outline.mean(axis=0).tolist()
        return TrackedPiece(
            track.id,
            detection.kind,
            detection.label,
            is_confident=detection.is_confident and not track.is_ambiguous,
            centre=(x, y),
            corners=tuple(map(tuple, outline.tolist())) if detection.kind == "card" else (),
            alternative_labels=detection.alternative_labels,
            is_hidden=track.state is not TrackState.VISIBLE,
            is_unknown=detection.is_unknown,
        )

    def _collect_arrivals(self, is_urgent: bool) -> list[VisionEvent]:
        """Return the events of the tentative tracks whose arrival delay has elapsed, in placement order."""
        config, timestamp = self._config, self._motion.timestamp
        events: list[VisionEvent] = []
        order_delay = 0.0
        tentative_tracks = [track for track in self._store.get_tracks("card", "chip") if track.is_tentative]
        for track in sorted(tentative_tracks, key=lambda track: track.placement_time):
            verified_time = track.verified_time if (self._motion.dirty_mask & track.cell_mask).any() else timestamp
            is_ready = verified_time - track.state_time >= self._get_arrival_delay(track) + order_delay
            is_ready |= is_urgent and track.detection.is_confident and not self._background.is_touched(track.cell_mask)
            if is_ready and track.is_showing:
                events += self._report_arrival(track)
            elif track.detection.label and timestamp - track.state_time < config.duplicate_timeout_seconds:
                order_delay = order_delay if self._find_duplicates(track) else config.order_timeout_seconds
        return events

    def _get_arrival_delay(self, track: Track) -> float:
        """Return the time in seconds for which `track` must be stationary before it is reported."""
        config, detection = self._config, track.detection
        is_touched = self._background.is_touched(track.cell_mask)
        if not detection.is_confident:
            unread_mask = self._readers[detection.kind].unread_mask | self._motion.dirty_mask
            is_unread = get_coverage(unread_mask, track.cell_mask) > MAJORITY
            has_attempts_left = track.read_count < self._store.config.schedule.max_attempts
            if (is_unread and has_attempts_left) or (
                is_touched and not (detection.is_recognised and detection.is_complete)
            ):
                return math.inf
            return config.occluded_delay_seconds if detection.label else config.unknown_delay_seconds
        if any(self._is_under_hand(other) and self._is_carried(other, track) for other in self._find_duplicates(track)):
            return config.duplicate_timeout_seconds  # it may be that piece, moved
        is_in_hand = is_touched and (not detection.is_complete or self._detectors.is_in_air(detection))
        return config.occluded_delay_seconds if is_in_hand else config.confident_delay_seconds

    def _is_under_hand(self, track: Track) -> bool:
        is_busy = self._background.is_touched(track.cell_mask) or (self._motion.dirty_mask & track.cell_mask).any()
        return track.state is TrackState.COVERED and bool(is_busy)

    def _find_duplicates(self, track: Track) -> list[Track]:
        """Return the reported tracks that are compatible with `track`, or are unconfident and at its position."""
        detection = track.detection
        # The cards of a row overlap by more than half.
        min_overlap = self._config.max_duplicate_overlap if detection.kind == "card" else MAJORITY
        return [
            other
            for other in self._store.get_tracks(detection.kind)
            if not other.is_tentative
            and (
                other.detection.is_compatible(detection)
                or (not other.detection.is_confident and detection.get_overlap(other.detection) > min_overlap)
            )
        ]

    def _find_origin(self, track: Track, duplicates: list[Track]) -> Track | None:
        """Return the one of `duplicates` that has become `track`, or None if `track` is another piece."""
        detection = track.detection
        overlaps = {other: detection.get_overlap(other.detection) for other in duplicates}
        candidates = [
            other
            for other in duplicates
            if (
                not self._store.is_under_duplicate(other, track)
                if overlaps[other] > MAJORITY
                else other.state is TrackState.MISSING
            )
        ]
        if detection.kind == "card" and not candidates:  # the gesture that brought it may have taken a hidden card
            candidates = [t for t in duplicates if not (t.is_showing or overlaps[t]) and self._is_carried(t, track)]
        return min(candidates, key=lambda other: other.detection.get_distance(detection), default=None)

    def _is_carried(self, origin: Track, track: Track) -> bool:
        """Return whether the gesture that placed `track` had started when the position of `origin` last changed."""
        departure_time = (
            origin.state_time if origin.state is TrackState.MISSING else self._store.get_departure_time(origin)
        )
        return self._gestures.get_start_time(track.cell_mask) <= departure_time + SETTLE_SECONDS

    def _report_arrival(self, track: Track) -> list[VisionEvent]:
        """Report `track` as a move if a duplicate has left its position, and otherwise as an addition."""
        config, detection, timestamp = self._config, track.detection, self._motion.timestamp
        # The players may have dismissed an unknown object, so a piece that replaces one must not inherit its id.
        removals = [
            self._report_removal(other)
            for other in self._find_duplicates(track)
            if other.detection.is_replaced_by(detection) and detection.get_overlap(other.detection) > MAJORITY
        ]
        duplicates = self._find_duplicates(track)
        origin = self._find_origin(track, duplicates)
        if detection.kind == "card":
            twins = [
                *(other.detection for other in duplicates),
                *filter(detection.is_compatible, self._concealed_cards),
            ]
            min_distance = config.min_duplicate_distance * detection.size
            track.is_ambiguous |= any(detection.get_outline_distance(twin) < min_distance for twin in twins)
        self._store.apply(track, Trigger.REPORTED, timestamp)
        self._detectors.record_size(detection)
        for other in self._store.get_tracks(detection.kind):
            was_seen_empty = other.get_missing_seconds(track.state_time) > config.confident_delay_seconds
            is_under = other is not origin and other.detection.get_overlap(detection) > MAJORITY
            if other.state is TrackState.MISSING and is_under and not was_seen_empty:
                self._store.apply(other, Trigger.OVERLAID, timestamp)
        return [*removals, *(self._report_move(origin, track) if origin else [PieceAdded(self.build_piece(track))])]

    def _report_move(self, origin: Track, track: Track) -> list[VisionEvent]:
        """Report that `origin` is now `track`. A card that may have been collected and dealt again is unconfident."""
        config, detection = self._config, track.detection
        missing_seconds = origin.get_missing_seconds(track.state_time)
        is_near = detection.get_overlap(origin.detection) > MIN_OVERLAP
        is_card = detection.kind == "card"
        is_carried = is_card and missing_seconds <= config.max_carry_seconds and self._is_carried(origin, track)
        origin_piece = self.build_piece(origin)
        self._delete_reported(origin)
        if is_card and not (is_near or is_carried):
            track.is_ambiguous = True
            return [PieceRemoved(origin_piece), PieceAdded(self.build_piece(track))]
        track.id, track.is_ambiguous = origin.id, origin.is_ambiguous
        if origin.detection.is_confident and not detection.is_confident:
            track.detection = replace(detection, label=origin.detection.label, is_confident=True, is_unknown=False)
        is_replaced = is_near and not is_carried and missing_seconds > config.confident_delay_seconds
        return [PieceMoved(self.build_piece(track), origin_piece.centre, is_replaced)]

    def _collect_removals(self, is_urgent: bool, has_arrival: bool) -> list[VisionEvent]:
        """Delete each MISSING track that no pending arrival can explain, and return the `PieceRemoved` events."""
        motion, config = self._motion, self._config
        tracks = self._store.get_tracks("card", "chip")
        missing_tracks = [track for track in tracks if track.state is TrackState.MISSING]
        if not missing_tracks:
            return []
        still_seconds = motion.timestamp - motion.last_motion_time
        is_busy = still_seconds < (config.max_carry_seconds if self._background.hand_mask.any() else SETTLE_SECONDS)
        is_busy |= any(reader.is_busy for reader in self._readers.values())
        # A sweep is reported before the first card of the next round.
        timeout_seconds = 2 * config.confident_delay_seconds if has_arrival else config.removal_timeout_seconds
        return [
            self._report_removal(track)
            for track in missing_tracks
            if (is_urgent or not is_busy or track.get_missing_seconds(motion.timestamp) > timeout_seconds)
            and not any(_may_explain_absence(other, track) for other in tracks)
        ]

    def _report_removal(self, track: Track) -> PieceRemoved:
        is_concealed = self._store.is_concealed(track)
        self._concealed_cards += [track.detection] * is_concealed
        event = PieceRemoved(self.build_piece(track), is_confident=not is_concealed)
        self._delete_reported(track)
        return event

    def _delete_reported(self, track: Track) -> None:
        """Delete `track`, and have its cells read, because they become background."""
        reader = self._readers[track.detection.kind]
        reader.scheduler.request_forced(track.cell_mask & (reader.scheduler.pending_mask | self._motion.dirty_mask))
        reader.reconciliation.invalidate(track.cell_mask)
        self._store.apply(track, Trigger.REPORTED, self._motion.timestamp)


def _may_explain_absence(track: Track, missing_track: Track) -> bool:
    """Return whether `track` is a pending arrival that may be `missing_track` after a move, or may lie on it."""
    detection, missing_detection = track.detection, missing_track.detection
    is_on_top = detection.kind == missing_detection.kind and missing_detection.get_overlap(detection) > MAJORITY
    return track.state is TrackState.TENTATIVE and (is_on_top or detection.is_compatible(missing_detection))
