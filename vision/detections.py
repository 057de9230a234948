"""The results of the readers and the hints for them, in the pixels of the input image."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

ImageArray = NDArray[Any]  # 8-bit BGR, or greyscale where the name says so
Point = tuple[float, float]


@dataclass(frozen=True)
class DieDetection:
    pips: int
    is_confident: bool
    centre: Point
    size: float  # edge of the top face
    confidence: float
    tilt_degrees: float = 0.0  # of the line of sight from the vertical, or 0 if it is below 35


@dataclass(frozen=True)
class CardDetection:
    label: str
    is_confident: bool
    corners: tuple[Point, ...]  # clockwise from the artwork's top left
    alternative_labels: tuple[str, ...] = ()  # by descending likelihood
    visible_fraction: float = 1.0
    is_unknown: bool = False  # a face-up card that matches no enrolled card; the labels are only the nearest ones


@dataclass(frozen=True)
class CardHints:
    """What a tracker knows before a read. It saves time, and changes no card's label."""

    min_size: float = 0.0  # the square root of a small card's area, or 0 if that is unknown
    # Takes an outline. A card for which it is true is only located, and is returned with an empty label.
    should_skip: Callable[[NDArray[Any]], bool] = lambda outline: False
    known_outlines: tuple[NDArray[Any], ...] = ()  # of cards that are neither searched for nor returned


NO_CARD_HINTS = CardHints()
