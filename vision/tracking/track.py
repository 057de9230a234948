"""The record of one card, chip or die, and the state machine of its lifecycle."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from vision.detections import ImageArray
from vision.geometry.camera_model import Points
from vision.geometry.regions import Mask
from vision.tracking.patch import Patch

Kind = Literal["card", "chip", "die"]

MIN_COMPLETE_FRACTION = 0.9


class TrackState(Enum):
    TENTATIVE = auto()  # detected, but not yet reported
    TENTATIVE_COVERED = auto()
    VISIBLE = auto()
    COVERED = auto()
    MISSING = auto()  # its position is empty, but it may reappear elsewhere before its removal is reported
    DELETED = auto()


class Trigger(Enum):
    DETECTED = auto()  # a reader or the presence classifier found the piece at its position
    OCCLUDED = auto()
    VACATED = auto()
    OVERLAID = auto()  # another piece came to rest on it before its position was seen empty
    REPORTED = auto()  # an event has announced its arrival, its move or its removal
    DISCARDED = auto()  # a later detection has superseded it


_TENTATIVE_TRANSITIONS = {
    Trigger.DETECTED: TrackState.TENTATIVE,
    Trigger.OCCLUDED: TrackState.TENTATIVE_COVERED,
    Trigger.VACATED: TrackState.DELETED,
    Trigger.DISCARDED: TrackState.DELETED,
}
_CONFIRMED_TRANSITIONS = {
    Trigger.DETECTED: TrackState.VISIBLE,
    Trigger.OCCLUDED: TrackState.COVERED,
    Trigger.VACATED: TrackState.MISSING,
    Trigger.OVERLAID: TrackState.COVERED,
}
# Only REPORTED leads into or out of the confirmed states, so no piece appears or disappears without an event.
_TRANSITIONS = {
    TrackState.TENTATIVE: _TENTATIVE_TRANSITIONS | {Trigger.REPORTED: TrackState.VISIBLE},
    TrackState.TENTATIVE_COVERED: _TENTATIVE_TRANSITIONS,
    TrackState.VISIBLE: _CONFIRMED_TRANSITIONS | {Trigger.REPORTED: TrackState.DELETED},
    TrackState.COVERED: _CONFIRMED_TRANSITIONS | {Trigger.REPORTED: TrackState.DELETED},
    TrackState.MISSING: _CONFIRMED_TRANSITIONS
    | {Trigger.OCCLUDED: TrackState.MISSING, Trigger.REPORTED: TrackState.DELETED},
}


def get_next_state(state: TrackState, trigger: Trigger) -> TrackState:
    """Return the state after `trigger`. Raises ValueError if `trigger` is not valid in `state`."""
    if trigger not in _TRANSITIONS.get(state, {}):
        raise ValueError(f"trigger {trigger.name} is not valid in state {state.name}")
    return _TRANSITIONS[state][trigger]


@dataclass(frozen=True, eq=False)
class Detection:
    """A reader's result, in plane coordinates."""

    kind: Kind
    label: str  # the pips of a die; empty for a piece that no reader recognises
    is_confident: bool
    outline: Points
    alternative_labels: tuple[str, ...] = ()
    visible_fraction: float = 1.0
    confidence: float = 1.0  # of a die
    tilt_degrees: float = 0.0  # from which a die is seen
    angle: float = 0.0  # of a chip's artwork, in radians
    is_unknown: bool = False  # a card that matches no enrolled card
    is_truncated: bool = False  # by the region that was read, and not by the image

    @cached_property
    def centre(self) -> Points:
        return np.asarray(self.outline.mean(axis=0))

    @cached_property
    def size(self) -> float:
        """The square root of the outline's area."""
        return float(np.sqrt(max(cv2.contourArea(self.outline.astype(np.float32)), 1)))

    @property
    def is_complete(self) -> bool:
        return self.visible_fraction >= MIN_COMPLETE_FRACTION

    @property
    def is_clear(self) -> bool:
        return self.is_confident and self.is_complete

    @property
    def is_recognised(self) -> bool:
        """Whether the labels are readings. Otherwise it may be no piece at all, but a frame printed on the mat."""
        return bool(self.label) and not self.is_unknown

    def is_replaced_by(self, other: "Detection") -> bool:
        """Return whether `other` is a recognised piece that this unrecognised one cannot be."""
        return other.is_recognised > self.is_recognised and not self.is_compatible(other)

    def is_compatible(self, other: "Detection") -> bool:
        """Return whether this detection and `other` have a possible label in common."""
        labels, other_labels = (
            {detection.label, *(() if detection.is_confident else detection.alternative_labels)}
            for detection in (self, other)
        )
        return self.kind == other.kind and bool(labels & other_labels)

    def get_distance(self, other: "Detection") -> float:
        return float(np.linalg.norm(self.centre - other.centre))

    def get_outline_distance(self, other: "Detection") -> float:
        """Return the second largest distance from a vertex to the nearest vertex of `other`.

        Three corners determine a pose, and a finger often displaces the fourth. A 180-degree rotation gives 0.
        """
        return float(np.sort(np.linalg.norm(self.outline[:, None] - other.outline, axis=2).min(axis=1))[-2])

    def get_overlap(self, other: "Detection") -> float:
        """Return the fraction of this outline's area that is inside the outline of `other`."""
        if self.get_distance(other) > self.size + other.size:
            return 0.0
        area, _ = cv2.intersectConvexConvex(self.outline.astype(np.float32), other.outline.astype(np.float32))
        return float(area) / self.size**2


@dataclass(eq=False)
class Track:
    id: int
    detection: Detection
    cell_mask: Mask
    reference_crops: ImageArray  # the (detail, context) crops of its position when it was last read
    background_crops: ImageArray  # the same before it arrived
    bare_crops: ImageArray  # the same before any piece lay there
    state: TrackState
    state_time: float  # when it came to rest, or when it went missing
    verified_time: float  # when it was last detected
    placement_time: float = 0.0  # when it first came to rest, which orders the arrivals even if it is then straightened
    read_count: int = 1
    patch: Patch | None = None  # of a card, when it was last read
    previous_backgrounds: list[ImageArray] | None = None  # of a tentative die, restored when it moves or is dropped
    is_first_read_confident: bool = False  # of a die; in a noisy image, that counts only once a second read agrees
    is_ambiguous: bool = False  # its arrival is uncertain, whatever the confidence of its label
    is_removal_certain: bool = False  # the presence classifier has seen its position empty, with no hand near

    @property
    def is_tentative(self) -> bool:
        return self.state in (TrackState.TENTATIVE, TrackState.TENTATIVE_COVERED)

    @property
    def is_showing(self) -> bool:
        return self.state in (TrackState.TENTATIVE, TrackState.VISIBLE)

    def get_missing_seconds(self, timestamp: float) -> float:
        """Return the time for which the track has been MISSING at `timestamp`, or 0 in any other state."""
        return timestamp - self.state_time if self.state is TrackState.MISSING else 0.0
