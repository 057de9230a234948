"""Rectangles, outlines and boolean masks. A mask may have a lower resolution than its image."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from vision.detections import ImageArray
from vision.geometry.camera_model import Points, Size, to_points

Mask = NDArray[Any]  # of booleans

MAJORITY = 0.5  # the coverage or overlap above which one region counts as inside another

_UNIT_CIRCLE = np.array([(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 24, endpoint=False)])


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def from_points(cls, points: ArrayLike, margin: float, size: Size) -> "Rect":
        """Return the bounding rectangle of `points` plus `margin`, clipped to `size` and never empty."""
        (xs, ys) = to_points(points).T.tolist()
        (width, height) = size
        left = min(max(math.floor(min(xs) - margin), 0), width - 1)
        top = min(max(math.floor(min(ys) - margin), 0), height - 1)
        right = min(max(math.ceil(max(xs) + margin), left + 1), width)
        return cls(left, top, right, min(max(math.ceil(max(ys) + margin), top + 1), height))

    @classmethod
    def from_mask(cls, mask: NDArray[Any], margin: float, size: Size) -> "Rect":
        """Return the bounding rectangle of `mask` plus `margin` in an image of `size`, which may be larger than the
        mask.
        """
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        return cls.from_points(
            np.array([(left, top), (left + width, top + height)]) * size / get_size(mask), margin, size
        )

    @property
    def origin(self) -> Points:
        return np.array([self.left, self.top], float)

    @property
    def size(self) -> Size:
        return self.right - self.left, self.bottom - self.top

    @property
    def corners(self) -> Points:
        left, top, right, bottom = self
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)

    def crop_image(self, image: ImageArray) -> ImageArray:
        return image[self.top : self.bottom, self.left : self.right]

    def to_mask(self, size: Size) -> Mask:
        mask = np.zeros(size[::-1], bool)
        self.crop_image(mask)[:] = True
        return mask

    def relative_to(self, outer: "Rect") -> "Rect":
        """Return this rectangle relative to the top left corner of `outer`."""
        return Rect(self.left - outer.left, self.top - outer.top, self.right - outer.left, self.bottom - outer.top)

    def split_into_tiles(self, max_side: int) -> list["Rect"]:
        xs, ys = (
            np.linspace(start, end, 1 - (start - end) // max_side).astype(int).tolist()
            for start, end in ((self.left, self.right), (self.top, self.bottom))
        )
        return [Rect(left, top, right, bottom) for left, right in pairwise(xs) for top, bottom in pairwise(ys)]

    def intersect(self, other: "Rect") -> "Rect":
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def intersects(self, other: "Rect") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def fill_outlines(self, *outlines: Points) -> Mask:
        """Return a mask of this rectangle's size with the convex `outlines` filled."""
        mask = np.zeros(self.size[::-1], np.uint8)
        for outline in outlines:
            cv2.fillConvexPoly(mask, np.round((outline - self.origin) * 16).astype(np.int32), 1, shift=4)
        return mask.view(bool)


def get_size(image: ImageArray) -> Size:
    return image.shape[1], image.shape[0]


def create_circle(centre: ArrayLike, radius: float) -> Points:
    return to_points(to_points(centre) + _UNIT_CIRCLE * radius)


def is_inside(point: ArrayLike, outline: Points) -> bool:
    x, y = to_points(point)[0]
    return cv2.pointPolygonTest(outline.astype(np.float32), (float(x), float(y)), measureDist=False) >= 0


def dilate_mask(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(bool)


def erode_mask(mask: Mask, radius: int) -> Mask:
    return cv2.erode(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(bool)


def remove_specks(mask: Mask, min_count: int = 2) -> Mask:
    """Return the pixels of `mask` that have at least `min_count` set pixels in their 3 x 3 neighbourhood."""
    return np.asarray(mask & (cv2.boxFilter(mask.view(np.uint8), -1, (3, 3), normalize=False) >= min_count))


class ConnectedComponents:
    """The connected components of a mask."""

    def __init__(self, mask: Mask) -> None:
        self._labels: NDArray[Any]
        self._count, self._labels = cv2.connectedComponents(mask.view(np.uint8), ltype=cv2.CV_16U)

    def select_touching(self, seeds: Mask) -> Mask:
        is_selected = np.zeros(self._count, bool)
        is_selected[self._labels[seeds]] = True
        is_selected[0] = False
        return np.asarray(is_selected.take(self._labels))

    def get_masks(self, min_count: int = 1) -> list[Mask]:
        """Return a mask for each component of at least `min_count` pixels."""
        masks = (self._labels == label for label in range(1, self._count))
        return [mask for mask in masks if count_pixels(mask) >= min_count]


def count_pixels(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def get_coverage(mask: Mask, region: Mask) -> float:
    """Return the fraction of `region` that `mask` covers."""
    return count_pixels(mask & region) / max(count_pixels(region), 1)


def compute_corner_weights(x: Points, y: Points) -> Points:
    """Return the bilinear weights of a quadrilateral's four corners at each (`x`, `y`) of the unit square."""
    return np.stack([(1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y], axis=-1)
