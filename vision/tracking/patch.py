"""The full-resolution image of one card, for comparisons that the presence classifier's crops are too coarse for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.detections import ImageArray
from vision.geometry.camera_model import Points, remap_image
from vision.geometry.plane import CELL_SIZE, TablePlane
from vision.geometry.regions import MAJORITY, Mask, compute_corner_weights

_SIDE_FRACTIONS = np.linspace(0.08, 0.92, 12)  # of the samples on each side, which avoid the rounded corners
_OFFSETS = np.linspace(-2, 2, 9)  # of an edge profile's samples, outwards from the outline, in plane pixels
_GRID_SIZE = 40  # artwork samples along each side
_GRID_WEIGHTS = compute_corner_weights(*np.meshgrid(*[np.linspace(0, 1, _GRID_SIZE)[2:-2]] * 2))
_MIN_PROTRUSION_PIXELS = 0.8
_MIN_CONTRAST = 0.08  # between the two sides of an edge, in log colour
_SEGMENT_LENGTH = 4  # samples, whose median suppresses noise
_MIN_BARE_SEGMENT_COUNT = 3  # one side
_BLACK_LEVEL = 40  # added to every colour, so that noise in dark areas does not give large ratios
_CORRELATION_TOLERANCE = 0.15  # that noise and a subpixel shift can cost
_WINDOW_SIZE = 7, 7  # artwork samples, which span a corner index
_MAX_WINDOW_ERROR = 0.2  # relative to the gradient energy; a shift of half a pixel causes as much


@dataclass(frozen=True, eq=False)
class Patch:
    timestamp: float
    plane: TablePlane  # with the frame's transform
    image: ImageArray  # a part of the frame
    origin: Points  # of `image` in the frame
    outline: Points  # of the card, in the plane
    gains: Points  # of B, G and R, which restore the illumination of the first frame

    @cached_property
    def _grid(self) -> Points:
        return np.asarray(_GRID_WEIGHTS @ self.outline)

    @cached_property
    def _gradients(self) -> Points:
        return np.asarray(np.gradient(self._sample_colours(self._grid).sum(axis=-1)))

    def correlate_artwork(self, other: "Patch") -> float:
        """Return the correlation of the brightness gradients within both outlines."""
        return float(np.vdot(_normalise_energy(self._gradients), _normalise_energy(other._gradients)))

    def has_same_artwork(self, other: "Patch", hidden_mask: Mask) -> bool:
        """Return whether `other` matches outside the cells of `hidden_mask`, which show other pieces.

        Each window is compared separately, because two cards may differ only in an index.
        """
        is_hidden = remap_image(hidden_mask.view(np.uint8), ((self._grid + 0.5) / CELL_SIZE - 0.5).astype(np.float32))
        gradients, other_gradients = (_normalise_energy(patch._gradients * (is_hidden == 0)) for patch in (self, other))
        errors, energies = (
            cv2.blur(values.sum(axis=0), _WINDOW_SIZE)
            for values in ((gradients - other_gradients) ** 2, gradients**2 + other_gradients**2)
        )
        mean_energy = energies.sum() / (np.count_nonzero(is_hidden == 0) + 1)
        return bool((errors < _MAX_WINDOW_ERROR * (energies + mean_energy)).all())

    def has_edges(self) -> bool:
        """Return whether there is an edge along most of each side of `outline`."""
        profiles = self._sample_profiles().reshape(len(self.outline), len(_SIDE_FRACTIONS), len(_OFFSETS), -1)
        return bool(_get_contrast(np.median(profiles, axis=1)).min() > _MIN_CONTRAST)

    def is_bare(self, later: "Patch", other_outlines: Sequence[Points]) -> bool:
        """Return whether, outside `other_outlines`, `later` shows the table on both sides of this card's former edges.

        An object that covers an edge changes the table beside it, and a smaller one leaves the edge unchanged.
        """
        levels, later_levels = (
            np.median(patch._sample_levels().reshape(-1, _SEGMENT_LENGTH, len(_OFFSETS), 3), axis=1)
            for patch in (self, later)
        )
        gaps = self._measure_gaps(other_outlines).reshape(-1, _SEGMENT_LENGTH).min(axis=1)
        had_edge = (_get_contrast(levels - levels[:, -1:]) > _MIN_CONTRAST) & (gaps > _OFFSETS[-1])
        bare_count, unchanged_count = (
            np.sum(_get_contrast(later_levels - expected_levels)[had_edge] < _MIN_CONTRAST)
            for expected_levels in (levels[:, -1:], levels)
        )
        return bool(bare_count - 2 * unchanged_count >= _MIN_BARE_SEGMENT_COUNT)

    def check_protrusion(self, lower: "Patch", upper: "Patch", other_outlines: Sequence[Points]) -> bool | None:
        """Return whether this card's artwork now appears in `upper`, while its edge remains in `lower`.

        Both are of one later frame, and `lower` has this outline. Return None if the card has no edge that protrudes
        from the outline of `upper` and from `other_outlines`.
        """
        if self.correlate_artwork(upper) - self.correlate_artwork(lower) < _CORRELATION_TOLERANCE:
            return False  # `upper` is only an inexact reading
        gaps = self._measure_gaps([upper.outline, *other_outlines])
        is_exposed = gaps[:, None] + _OFFSETS > _MIN_PROTRUSION_PIXELS / 2
        expected, actual = (patch._sample_profiles() * is_exposed[..., None] for patch in (self, lower))
        is_usable = (gaps > _MIN_PROTRUSION_PIXELS) & (_get_contrast(expected) > _MIN_CONTRAST)
        if is_usable.sum() < len(_SIDE_FRACTIONS) / 4:
            return None
        expected, actual = expected[is_usable], actual[is_usable]
        return bool(np.median((expected * actual).sum(axis=(1, 2)) / (expected**2).sum(axis=(1, 2))) > MAJORITY)

    def _measure_gaps(self, outlines: Sequence[Points]) -> Points:
        """Return the distance from each sample of this outline to the nearest of `outlines`. It is negative inside."""
        points = self._sample_outline()[0].tolist()
        contours = (outline.astype(np.float32) for outline in outlines)
        distances = [[-cv2.pointPolygonTest(contour, point, True) for point in points] for contour in contours]
        return np.asarray(np.reshape(distances, (-1, len(points))).min(axis=0, initial=np.inf))

    def _sample_outline(self) -> tuple[Points, Points]:
        """Return points on the sides of `outline`, and the outward unit normal at each."""
        outline = self.outline
        sides = np.roll(outline, -1, axis=0) - outline
        normals = sides[:, ::-1] * (1, -1) / np.linalg.norm(sides, axis=1, keepdims=True)
        normals *= np.sign(((outline - outline.mean(axis=0)) * normals).sum(axis=1, keepdims=True))
        points = outline[:, None] + _SIDE_FRACTIONS[:, None] * sides[:, None]
        return points.reshape(-1, 2), normals.repeat(len(_SIDE_FRACTIONS), axis=0)

    def _sample_levels(self) -> Points:
        """Return the log colour at `_OFFSETS` from each point of `outline`."""
        points, normals = self._sample_outline()
        colours = self._sample_colours(points[:, None] + _OFFSETS[:, None] * normals[:, None])
        return np.asarray(np.log(colours * self.gains + _BLACK_LEVEL))

    def _sample_profiles(self) -> Points:
        """Return the levels across the outline, relative to the outermost sample."""
        levels = self._sample_levels()
        return np.asarray(levels - levels[:, -1:])

    def _sample_colours(self, points: Points) -> Points:
        """Return the BGR colours at `points`, a 2D array of plane coordinates."""
        pixels = (self.plane.to_image(points) - self.origin).reshape(points.shape)
        return remap_image(self.image, pixels.astype(np.float32)).astype(float)


def _normalise_energy(gradients: Points) -> Points:
    return np.asarray(gradients / (np.linalg.norm(gradients) + 1))


def _get_contrast(profiles: Points) -> Points:
    """Return the largest colour distance from 0 in each of `profiles`."""
    return np.asarray(np.linalg.norm(profiles, axis=-1).max(axis=-1))
