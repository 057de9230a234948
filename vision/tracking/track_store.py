"""Owns the tracks. Every change of a track's state goes through `TrackStore.apply`."""

from collections.abc import Collection, Iterable
from itertools import count

import numpy as np

from vision.geometry.camera_model import Points
from vision.geometry.plane import CELL_SIZE, TablePlane
from vision.geometry.regions import MAJORITY, Mask, dilate_mask, get_coverage
from vision.motion.detector import MotionDetector
from vision.onnx_model import FloatArray
from vision.tracking.background_model import BackgroundModel
from vision.tracking.capture import Capture
from vision.tracking.config import TrackingConfig
from vision.tracking.presence import Presence, PresenceClassifier
from vision.tracking.track import Detection, Kind, Track, TrackState, Trigger, get_next_state

# The fraction of a piece's marks that must be still. A finger may be moving over a card or a chip.
_STILL_QUANTILES: dict[Kind, float] = {"card": 0.6, "chip": 0.6, "die": 0.95}
_DEPARTURE_QUANTILE = 0.95
_SHADOW_CELLS = 3  # around a piece, which do not show the bare table
MIN_OVERLAP = 0.2  # from which the presence classifier may call a piece covered


class TrackStore:
    def __init__(
        self, plane: TablePlane, motion: MotionDetector, background: BackgroundModel, config: TrackingConfig
    ) -> None:
        self.plane = plane
        self.motion = motion
        self.background = background
        self.config = config
        self._classifier = PresenceClassifier()
        self._ids = count(1)
        self._vacated_times = np.full(plane.empty_mask.shape, -np.inf)  # when each cell last had a MISSING track
        self.tracks: list[Track] = []  # from the bottom of a pile to the top

    def get_tracks(self, *kinds: Kind) -> list[Track]:
        return [track for track in self.tracks if track.detection.kind in kinds]

    def get_mask(self, tracks: Iterable[Track]) -> Mask:
        return self.plane.get_cell_mask(*(track.detection.outline for track in tracks))

    def get_still_time(self, track: Track) -> float:
        return self.motion.get_still_time(track.cell_mask, _STILL_QUANTILES[track.detection.kind])

    def get_departure_time(self, track: Track) -> float:
        """Return when the position of `track` last changed, even in a part that has no marks."""
        return float(np.quantile(self.motion.change_times[track.cell_mask], _DEPARTURE_QUANTILE))

    def add(self, detection: Detection, capture: Capture, state: TrackState = TrackState.TENTATIVE) -> Track:
        """Create and return a track for `detection`.

        Only a game's first search may pass a `state` other than TENTATIVE.
        """
        cell_mask = self.plane.get_cell_mask(detection.outline)
        background = self.background
        is_stale = self.motion.timestamp - self._vacated_times < self.config.background.absorb_seconds
        background.record_bare(~dilate_mask(self.get_mask(self.tracks) | is_stale, _SHADOW_CELLS))
        crops = (
            capture.extract_crops(detection),
            background.extract_crops(detection),
            background.extract_bare_crops(detection),
        )
        track = Track(next(self._ids), detection, cell_mask, *crops, state, capture.timestamp, capture.timestamp)
        track.state_time = track.placement_time = min(self.get_still_time(track), capture.timestamp)
        if detection.kind == "card":
            track.patch = capture.extract_patch(detection.outline)
        elif detection.kind == "chip" and background.is_noisy:
            track.state_time = capture.timestamp  # noise can hide its motion, so its rest starts with this read
        # A piece that is partly hidden lies under those that are showing.
        upper_indices = (
            index
            for index, other in enumerate(self.tracks)
            if not detection.is_complete and other.is_showing and other.detection.get_overlap(detection) > MIN_OVERLAP
        )
        self.tracks.insert(next(upper_indices, len(self.tracks)), track)
        if track.is_tentative and _is_stored(track):
            # The current backgrounds show the other tentative dice, which restoring them would bring back.
            copies = filter(None, (other.previous_backgrounds for other in self.tracks))
            track.previous_backgrounds = next(copies, None) or background.copy_backgrounds()
        self._store_appearance(track, capture)
        return track

    def update(self, track: Track, detection: Detection, capture: Capture) -> None:
        """Record that a reader found `track` as `detection` in `capture`."""
        self._restore_backgrounds(track)
        track.detection = detection
        track.cell_mask = self.plane.get_cell_mask(detection.outline)
        if track.is_tentative or not self.background.is_touched(track.cell_mask):
            track.reference_crops = capture.extract_crops(detection)
        track.read_count += 1
        if detection.kind != "card":  # a chip on a card must stay foreground until it has been read
            self._store_appearance(track, capture)
        self.apply(track, Trigger.DETECTED, capture.timestamp)

    def update_patch(self, track: Track, detection: Detection, capture: Capture) -> None:
        """Record the image in which the card `track` was read as `detection`, unless a hand may hide its edges."""
        if track.patch and (track.is_tentative or not self.background.is_touched(track.cell_mask)):
            track.patch = capture.extract_patch((detection if detection.is_clear else track.patch).outline)

    def has_changed_artwork(self, track: Track) -> bool:
        """Return whether the card `track` differs from when it was last read, even by a shift of a pixel or two."""
        patch = track.patch
        return patch is not None and not patch.has_same_artwork(
            self.background.capture.extract_patch(patch.outline), self._get_upper_mask(track)
        )

    def apply(self, track: Track, trigger: Trigger, timestamp: float) -> None:
        was_stored = _is_stored(track)
        previous_state, track.state = track.state, get_next_state(track.state, trigger)
        track.is_removal_certain &= track.state is TrackState.MISSING
        if trigger is Trigger.DETECTED:
            track.verified_time = max(track.verified_time, timestamp)
        if track.state is TrackState.MISSING and previous_state is not TrackState.MISSING:
            track.state_time = min(self.get_departure_time(track), timestamp)
        if track.state is TrackState.DELETED:
            self.tracks.remove(track)
        if (
            TrackState.MISSING in (previous_state, track.state)
            and not track.is_showing
            and track.detection.kind != "die"
        ):
            self._vacated_times[track.cell_mask] = timestamp
        if trigger is Trigger.REPORTED:
            track.previous_backgrounds = None
        if track.state is TrackState.DELETED and track.previous_backgrounds:
            self._restore_backgrounds(track)
        elif was_stored != (track.state is not TrackState.DELETED and _is_stored(track)):
            self.background.store(_get_footprint(track) & ~self.motion.motion_mask)

    def review(self, tracks: Collection[Track]) -> list[Track]:
        """Classify the presence of `tracks` in the latest capture, topmost first, and return those to be read again.

        They have just been vacated, or are present with changed artwork, which a similar card on top also causes.
        A covered track under one of those is classified too, so that a swept row leaves together.
        """
        changed_tracks: list[Track] = []
        for track in self.tracks[::-1]:
            if track not in tracks and not any(_is_covered_by(track, upper_track) for upper_track in changed_tracks):
                continue
            was_missing = track.state is TrackState.MISSING
            trigger, needs_read = self._classify(track)
            if needs_read and not was_missing:
                changed_tracks.append(track)
            self.apply(track, trigger, self.background.capture.timestamp)
        return changed_tracks

    def classify_background(self, detection: Detection, capture: Capture) -> Presence:
        """Return the presence of `detection` in the background. It is REMOVED for a piece that has just arrived.

        The background is no evidence where it shows a tracked card. Nor is it soon after a track has been deleted,
        which makes its position background, with any unread successor. An unrecognised detection may then be a printed
        frame, so it is compared with the bare table.
        """
        cards = (track for track in self.get_tracks("card") if track.detection.is_recognised and not track.is_tentative)
        is_on_card = detection.kind == "card" and any(
            detection.get_overlap(card.detection) > self.config.pieces.max_duplicate_overlap for card in cards
        )
        vacated_time = np.median(self._vacated_times[self.plane.get_cell_mask(detection.outline)])
        is_stale = is_on_card or self.motion.timestamp - vacated_time < self.config.background.absorb_seconds
        if is_stale and detection.is_recognised:
            return Presence.REMOVED
        crops = capture.extract_crops(detection)
        extract_earlier_crops = self.background.extract_bare_crops if is_stale else self.background.extract_crops
        probabilities = self._classifier.predict(crops, crops, crops, extract_earlier_crops(detection))
        is_printed = not detection.is_recognised and self._may_be_present(probabilities)
        return Presence.PRESENT if is_printed else Presence(int(probabilities.argmax()))

    def check_protrusion(self, track: Track, detection: Detection, capture: Capture) -> bool | None:
        """Return whether the card `track` protrudes from under `detection`, or None if its edges give no evidence."""
        if not track.patch:
            return None
        other_outlines = self._get_other_outlines(track.detection, detection)
        lower_patch, upper_patch = map(capture.extract_patch, (track.patch.outline, detection.outline))
        return track.patch.check_protrusion(lower_patch, upper_patch, other_outlines)

    def is_under_duplicate(self, track: Track, upper_track: Track) -> bool:
        """Return whether `upper_track` lies on `track`, and is not `track` itself in a new pose.

        Small displacements are much more common than stacked duplicates, so the latter need positive evidence.
        """
        capture = self.background.capture
        if (is_protruding := self.check_protrusion(track, upper_track.detection, capture)) is not None:
            return is_protruding
        is_rotated_chip = upper_track.is_ambiguous and upper_track.detection.kind == "chip"
        if is_rotated_chip or track.state is TrackState.MISSING:
            return is_rotated_chip
        return bool(self._predict_presence(track)[Presence.COVERED] >= self.config.pieces.min_stacked_probability)

    def is_concealed(self, track: Track) -> bool:
        """Return whether the MISSING card `track` may only be covered, by a card's back or in the table's colour."""
        if not track.patch or self._predict_presence(track)[Presence.EMPTY] > self.config.pieces.min_empty_probability:
            return False
        return not track.is_removal_certain or self.background.capture.extract_patch(track.patch.outline).has_edges()

    def _get_other_outlines(self, *detections: Detection) -> list[Points]:
        """Return the outlines of the cards on the table, except `detections`."""
        tracks = (track for track in self.get_tracks("card") if track.state is not TrackState.MISSING)
        return [track.detection.outline for track in tracks if track.detection not in detections]

    def _store_appearance(self, track: Track, capture: Capture) -> None:
        if _is_stored(track):
            self.background.store(_get_footprint(track), capture)

    def _restore_backgrounds(self, track: Track) -> None:
        """Remove the tentative die `track` from the backgrounds, so that a die at its position is foreground again."""
        if track.previous_backgrounds:
            self.background.restore(_get_footprint(track), track.previous_backgrounds)

    def _predict_presence(self, track: Track) -> FloatArray:
        crops = self.background.capture.extract_crops(track.detection)
        return self._classifier.predict(track.reference_crops, track.background_crops, track.bare_crops, crops)

    def _may_be_present(self, probabilities: FloatArray) -> bool:
        return bool(probabilities[Presence.PRESENT] > 1 - self.config.pieces.min_removed_probability)

    def _has_lost_edges(self, track: Track) -> bool:
        """Return whether the table shows across the former edges of the card `track`.

        No reader can report a card as absent, so this is what corrects a classifier that calls it covered.
        """
        patch = track.patch
        return patch is not None and patch.is_bare(
            self.background.capture.extract_patch(patch.outline), self._get_other_outlines(track.detection)
        )

    def _get_upper_mask(self, track: Track) -> Mask:
        """Return the cells of the pieces above `track`. A tentative duplicate may be this very piece after a nudge."""
        return self.get_mask(
            other
            for other in self.tracks[self.tracks.index(track) + 1 :]
            if other.state in (TrackState.VISIBLE, TrackState.COVERED)
            or (other.state is TrackState.TENTATIVE and not other.detection.is_compatible(track.detection))
        )

    def _classify(self, track: Track) -> tuple[Trigger, bool]:
        """Return the trigger for `track`, and whether its position may hold another piece."""
        config = self.config.pieces
        covered_fraction = get_coverage(self._get_upper_mask(track), track.cell_mask)
        is_touched = self.background.is_touched(track.cell_mask)  # a hand may then hide the uncovered part
        if covered_fraction > (MAJORITY if is_touched else config.max_covered_fraction):
            return Trigger.OCCLUDED, False
        # A card that shows again where the bare table was seen may have been dealt again, which a read decides.
        if track.patch and not (track.is_removal_certain or self.has_changed_artwork(track)):
            return Trigger.DETECTED, False
        probabilities = self._predict_presence(track)
        is_settled = not (dilate_mask(track.cell_mask, 4) & self.motion.motion_mask).any()
        is_exposed = is_settled and not is_touched
        if not self._may_be_present(probabilities):
            min_probability = config.min_settled_removed_probability if is_settled else config.min_removed_probability
            if probabilities[Presence.REMOVED] > min_probability:
                track.is_removal_certain |= is_exposed or probabilities[Presence.EMPTY] > config.min_empty_probability
                return Trigger.VACATED, True
            # No better view will come, so a card that is not clearly covered leaves without certainty.
            is_doubtful = (
                is_settled and track.patch and probabilities[Presence.REMOVED] > config.min_doubtful_probability
            )
            if is_doubtful or (is_exposed and self._has_lost_edges(track)):
                return Trigger.VACATED, True
        # The classifier's crops are too coarse to tell a card from another that has taken its position.
        is_replaceable = track.patch is not None and track.state is TrackState.MISSING
        is_present = probabilities.argmax() == Presence.PRESENT and not is_replaceable
        has_moved = track.patch is not None and self.get_still_time(track) > track.patch.timestamp
        return (Trigger.DETECTED, is_exposed and has_moved) if is_present else (Trigger.OCCLUDED, False)


def _is_covered_by(track: Track, upper_track: Track) -> bool:
    detection, upper_detection = track.detection, upper_track.detection
    is_overlapped = detection.kind == upper_detection.kind and detection.get_overlap(upper_detection) > MIN_OVERLAP
    return is_overlapped and track.state is TrackState.COVERED


def _is_stored(track: Track) -> bool:
    """Return whether `track` is part of the background. A tentative card or chip may yet be read in a better pose."""
    return track.detection.kind == "die" or not track.is_tentative


def _get_footprint(track: Track) -> Mask:
    """Return the cells of `track` with those of its sides and its shadow."""
    detection = track.detection
    radius = int(np.ceil(0.3 * detection.size / CELL_SIZE)) if detection.kind == "die" else 1
    return dilate_mask(track.cell_mask, radius)
