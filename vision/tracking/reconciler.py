"""Reconcile a reader's detections with the tracks. A detection takes precedence over every other evidence."""

import math
from dataclasses import replace

from vision.geometry.regions import MAJORITY, get_coverage
from vision.tracking.capture import Capture
from vision.tracking.detectors import Detectors
from vision.tracking.presence import Presence
from vision.tracking.track import Detection, Track, TrackState, Trigger
from vision.tracking.track_store import TrackStore


class Reconciler:
    """Makes each detected track present, and starts a tentative track for any other detection."""

    def __init__(self, store: TrackStore, detectors: Detectors) -> None:
        self._store = store
        self._plane, self._background, self._config = store.plane, store.background, store.config.pieces
        self._detectors = detectors

    def add_initial_tracks(self, detections: list[Detection], capture: Capture) -> list[Track]:
        """Add and return VISIBLE tracks for the `detections` of a game's first frame. Only these produce no event."""
        for detection in detections:
            self._detectors.record_size(detection)
        return [
            self._store.add(detection, capture, TrackState.VISIBLE)
            for detection in detections
            if detection.is_confident
            or (detection.kind == "card" and detection.is_complete and detection.is_recognised)
            or (detection.kind == "chip" and detection.is_unknown and detection.confidence)
        ]

    def reconcile(self, detections: list[Detection], capture: Capture) -> list[Track]:
        """Return the tracks of `detections`, which are ordered from the top of a pile down."""
        tracks: list[Track] = []
        for detection in detections:
            candidates = [track for track in self._store.get_tracks(detection.kind)[::-1] if track not in tracks]
            track = self._find_track(detection, candidates)
            if track and self._is_stacked(track, detection, capture):
                track = self._store.add(detection, capture)
                track.is_ambiguous = True
            elif track:
                self._store.update_patch(track, detection, capture)
                self._update_track(track, detection, capture)
            else:
                track = self._start_track(detection, capture, candidates)
            tracks += [track] if track else []
        return tracks

    def _find_track(self, detection: Detection, candidates: list[Track]) -> Track | None:
        """Return the track in `candidates` that matches `detection`, or None if `detection` is a new piece."""
        candidates = [
            track
            for track in candidates
            if detection.get_overlap(track.detection) > MAJORITY
            and (track.is_tentative or not (detection.is_confident and track.detection.is_replaced_by(detection)))
            and (
                detection.is_compatible(track.detection)
                or not (detection.is_confident and track.detection.is_confident)
            )
        ]
        candidates.sort(key=lambda track: round(detection.get_outline_distance(track.detection)))
        for track in candidates:
            if self._has_same_pose(track, detection):
                missing_seconds = track.get_missing_seconds(self._store.get_still_time(track))
                is_replaced = detection.kind == "card" and missing_seconds > 2 * self._config.confident_delay_seconds
                return None if is_replaced and track.is_removal_certain else track
        for track in candidates:
            # The outline of a partly hidden piece is an estimate, and two overlapping pieces cannot both show whole.
            is_partial = not detection.is_complete and detection.is_compatible(track.detection)
            is_unchanged = track.is_showing and not self._has_changed(track, detection)
            if (is_partial or is_unchanged) and track.state is not TrackState.MISSING:
                return track
        return None

    def _has_same_pose(self, track: Track, detection: Detection) -> bool:
        tolerance = self._config.position_tolerance_pixels + self._config.position_tolerance_fraction * detection.size
        return detection.get_outline_distance(track.detection) < tolerance

    def _has_changed(self, track: Track, detection: Detection) -> bool:
        """Return whether the part of `detection` that lies outside `track` is foreground."""
        outside_mask = self._plane.get_cell_mask(detection.outline) & ~track.cell_mask
        return get_coverage(self._background.foreground_mask, outside_mask) > MAJORITY and detection.is_confident

    def _is_stacked(self, track: Track, detection: Detection, capture: Capture) -> bool:
        """Return whether `detection` is a duplicate that lies almost exactly on `track`.

        The evidence is the lower card's protruding edge, or a rotation of the chip's artwork.
        """
        if track.is_tentative or not (track.detection.is_clear and detection.is_clear):
            return False
        if detection.kind == "card":  # the shadow of a hand that nudges it resembles an edge
            is_touched = self._background.is_touched(track.cell_mask)
            return not is_touched and bool(self._store.check_protrusion(track, detection, capture))
        rotation = abs(math.remainder(detection.angle - track.detection.angle, math.tau))
        return rotation > self._config.max_chip_rotation_radians

    def _update_track(self, track: Track, detection: Detection, capture: Capture) -> None:
        """Update `track` with `detection`. A confident or reported track requires a better or a clear detection.

        A reported piece keeps its outline unless that was an estimate.
        """
        previous = track.detection
        is_better = detection.is_clear or detection.is_confident > previous.is_confident
        if (previous.is_confident or not track.is_tentative) and not is_better:
            if detection.is_compatible(previous):
                self._store.apply(track, Trigger.DETECTED, capture.timestamp)
            return
        if previous.is_clear and not track.is_tentative:
            detection = replace(detection, outline=previous.outline)
        elif not self._has_same_pose(track, detection):
            track.state_time = max(track.state_time, min(self._store.get_still_time(track), capture.timestamp))
        self._store.update(track, detection, capture)

    def _start_track(self, detection: Detection, capture: Capture, candidates: list[Track]) -> Track | None:
        """Start a tentative track, unless `detection` is unclear and may be a hand or part of the background."""
        background = self._background
        is_partial = detection.visible_fraction < self._config.min_unconfident_visible_fraction
        if not detection.is_confident and (is_partial or not self._detectors.has_plausible_size(detection)):
            return None
        earlier_presence = self._store.classify_background(detection, capture)
        if earlier_presence is Presence.PRESENT and not detection.is_clear:
            return None
        # A piece that the background shows, or that was hidden in the first frame, may not have arrived at all.
        is_initial = get_coverage(background.initial_mask, self._plane.get_cell_mask(detection.outline)) > MAJORITY
        was_hidden = is_initial and earlier_presence is Presence.COVERED and background.is_surrounded(detection)
        track = self._store.add(detection, capture)
        track.is_ambiguous = earlier_presence is Presence.PRESENT or was_hidden
        for other in candidates:
            is_superseded = not other.detection.is_confident or other.detection.is_compatible(detection)
            if other.is_tentative and is_superseded and detection.get_overlap(other.detection) > MAJORITY:
                track.placement_time = min(track.placement_time, other.placement_time)
                self._store.apply(other, Trigger.DISCARDED, capture.timestamp)
        return track
