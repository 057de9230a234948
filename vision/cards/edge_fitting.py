"""Refine a detected outline to the card's physical edges, which may be curved."""

from functools import cache

import cv2
import numpy as np

from vision.cards.normalisation import Array
from vision.cards.outlines import (
    UNIT_SQUARE,
    Outline,
    Size,
    convert_to_points,
    get_edge_lengths,
    map_to_image,
    orient_upright,
)
from vision.cards.rectification import CardContour
from vision.channels import get_min_channel
from vision.detections import ImageArray

_POSITIONS = np.linspace(0.08, 0.92, 24, dtype=np.float32)  # Along a side, clear of the rounded corners.
_STEP = 0.004  # Across a side, in card widths.
_MAX_STEP_COUNT = 30
_OFFSETS = np.arange(-_MAX_STEP_COUNT, _MAX_STEP_COUNT + 1, dtype=np.float32) * _STEP
_GRADIENT_KNEE = 4.0  # In 8-bit levels. Compression lets a faint edge compete with a printed frame.
_OFFSET_COST = 35.0  # Per squared card width from the detected outline.
_BEND_COST = 15.0
_MIN_MARGIN_STEPS = 7  # Between a printed frame and the edge beyond it.
_MIN_PAPER_LEVEL = 0.88  # Relative to the brightest pixels around a side.
_MIN_EDGE_SCORE = 0.25
_MIN_ARTWORK_GRADIENT = 18
_MIN_EDGE_ALIGNMENT = 0.5  # A strong gradient that is less aligned with the card's axes is artwork.
_SHARED_EDGE_WEIGHT = 0.4  # Another card's edge is this card's too only if they touch, as on a printed sheet.
_ARTWORK_COST = 2.0  # Artwork seldom reaches the edge of a card.
_REGION_MARGIN = 0.4  # In card widths. It holds every shifted and rotated rectangle.
_RIGID_SHIFTS = np.linspace(-0.14, 0.14, 41)  # In card widths.
_RIGID_ROTATIONS = np.exp(1j * np.radians(np.linspace(-7, 7, 21)))

# Every parabola, as its offsets in steps at the start and end of a side and its bend in the middle.
_END_STEPS = [*range(-26, -14, 2), *range(-14, 15)]  # The detector's errors are largest outside the card.
_CURVES = np.array(np.meshgrid(_END_STEPS, _END_STEPS, range(-10, 25, 2))).reshape(3, -1).T


def _evaluate_curves(curves: Array, positions: Array) -> Array:
    return np.asarray(curves @ [1 - positions, positions, 4 * positions * (1 - positions)])


@cache
def _build_curve_tables() -> tuple[Array, Array]:
    """Return the profile indices and the cost of each of _CURVES, on first use: that takes 13 MB."""
    steps = _evaluate_curves(_CURVES, _POSITIONS)
    costs = _STEP**2 * (_OFFSET_COST * (steps**2).mean(axis=1) + _BEND_COST * _CURVES[:, 2] ** 2)
    return np.rint(steps + _MAX_STEP_COUNT).clip(0, 2 * _MAX_STEP_COUNT).astype(np.int16), costs


def fit_card_edges(image: ImageArray, outline: Outline, other_outlines: list[Outline]) -> CardContour:
    """Return the contour along the strongest edges near `outline` and outside `other_outlines`.

    A side with no edge stays where it is.
    """
    free_mask = _build_free_mask(image, other_outlines, margin_px=0)
    outline = _start_at_top_left(outline)
    edge_lengths = np.array(get_edge_lengths(outline), np.float32)
    card_width = float(edge_lengths.min())
    blurred_image = cv2.GaussianBlur(image, (0, 0), max(0.6, _STEP * card_width))
    corner_shifts = np.zeros((4, 2), np.float32)
    contour_parts = []
    for side_index, (start, end) in enumerate(zip(UNIT_SQUARE, np.roll(UNIT_SQUARE, -1, axis=0), strict=True)):
        normal = (end - start)[::-1] * np.array([1, -1], np.float32) * card_width / edge_lengths
        side_points = start + _POSITIONS[:, None] * (end - start)
        positions = map_to_image(outline, side_points[:, None] + _OFFSETS[:, None] * normal)
        profiles = cv2.remap(blurred_image, positions, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        curve = _select_curve(profiles, cv2.remap(free_mask, positions, None, cv2.INTER_NEAREST)) * _STEP
        contour_parts.append(side_points + _evaluate_curves(curve, _POSITIONS)[:, None] * normal)
        corner_shifts[[side_index, (side_index + 1) % 4]] += curve[:2, None] * normal
    contour = np.concatenate(contour_parts).astype(np.float32)
    return CardContour(map_to_image(outline, UNIT_SQUARE + corner_shifts), map_to_image(outline, contour))


def fit_rectangle(image: ImageArray, outline: Outline, card_size: Size, other_outlines: list[Outline]) -> CardContour:
    """Return the rectangle of `card_size` near `outline` that follows the most edges outside `other_outlines`."""
    card_width, card_length = card_size
    origin = np.maximum(outline.min(axis=0) - _REGION_MARGIN * card_width, 0).round()
    left, top, right, bottom = map(int, (*origin, *(outline.max(axis=0) + _REGION_MARGIN * card_width)))
    image = image[top:bottom, left:right]
    other_outlines = [other_outline - origin for other_outline in other_outlines]
    vertices = orient_upright(outline - origin) @ (1, 1j)
    direction = np.exp(1j * np.angle(vertices @ (-1 + 1j, 1 + 1j, 1 - 1j, -1 - 1j)))
    blurred_image = cv2.GaussianBlur(get_min_channel(image), (0, 0), max(0.6, _STEP * card_width))
    x_gradients, y_gradients = (cv2.Sobel(blurred_image, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0))
    free_mask = _build_free_mask(image, other_outlines, margin_px=round(0.01 * card_width))
    gradients = (x_gradients + 1j * y_gradients) * np.complex64(direction.conjugate())
    # Positive on an edge along the card's length, and negative on one across it. Curved artwork cancels out.
    strengths = (np.abs(gradients.real) - np.abs(gradients.imag)) / (np.abs(gradients) + _GRADIENT_KNEE)
    artwork_mask = ((np.abs(gradients) > _MIN_ARTWORK_GRADIENT) & (np.abs(strengths) < _MIN_EDGE_ALIGNMENT)).astype(
        np.float32
    )
    artwork_density = cv2.blur(artwork_mask, (round(0.03 * card_width) + 1,) * 2)

    corners = direction * ((UNIT_SQUARE - 0.5) @ (card_width, 1j * card_length))
    side_points = (corners + _POSITIONS[:, None] * (np.roll(corners, -1) - corners)).ravel()
    side_signs = np.resize([-1, 1], len(side_points))
    centres = vertices.mean() + card_width * (_RIGID_SHIFTS + 1j * _RIGID_SHIFTS[:, None]).reshape(-1, 1)
    planes = cv2.merge([strengths * np.maximum(free_mask, np.float32(_SHARED_EDGE_WEIGHT)), artwork_density])
    scores = np.zeros((len(_RIGID_ROTATIONS), len(centres)))
    for index, rotation in enumerate(_RIGID_ROTATIONS):
        samples = cv2.remap(planes, convert_to_points(centres + rotation * side_points), None, cv2.INTER_LINEAR)
        scores[index] = (samples[..., 0] * side_signs - _ARTWORK_COST * samples[..., 1]).sum(axis=1)
    rotation_index, centre_index = np.unravel_index(scores.argmax(), scores.shape)
    corner_points, contour = (
        convert_to_points(centres[centre_index] + _RIGID_ROTATIONS[rotation_index] * points) + origin
        for points in (corners, side_points)
    )
    return CardContour(_start_at_top_left(corner_points), contour)


def _start_at_top_left(outline: Outline) -> Outline:
    return np.roll(outline, -int(outline.sum(axis=1).argmin()), axis=0)


def _build_free_mask(image: ImageArray, outlines: list[Outline], margin_px: int) -> Array:
    """Return a mask of the size of `image` that is 0 within `margin_px` of `outlines`, and 1 elsewhere."""
    mask = np.ones(image.shape[:2], np.uint8)
    for outline in outlines:
        polygon = np.rint(outline).astype(np.int32)
        cv2.polylines(cv2.fillConvexPoly(mask, polygon, (0,)), [polygon], True, (0,), 2 * margin_px + 1)
    return mask


def _select_curve(profiles: ImageArray, free_mask: Array) -> Array:
    """Return the row of _CURVES that follows the card's edge in `profiles`, which has a row per position.

    That is the strongest edge, unless white paper and a second edge lie beyond it: then it is a printed frame.
    """
    gradients = np.abs(np.gradient(profiles.astype(np.float32), axis=1)).max(axis=2) * free_mask
    strengths = gradients / (gradients + _GRADIENT_KNEE)
    rows = np.arange(len(_POSITIONS))
    curve_indices, curve_costs = _build_curve_tables()
    scores = strengths[rows, curve_indices].mean(axis=1) - curve_costs
    best_index = scores.argmax()
    if scores[best_index] < _MIN_EDGE_SCORE:
        return np.zeros(3)
    paper_levels = profiles.min(axis=2)
    margin_indices = np.minimum(curve_indices[best_index] + _MIN_MARGIN_STEPS - 2, 2 * _MAX_STEP_COUNT)
    if np.median(paper_levels[rows, margin_indices]) > _MIN_PAPER_LEVEL * np.percentile(paper_levels, 90):
        outer_scores = scores * (curve_indices[best_index] + _MIN_MARGIN_STEPS <= curve_indices).all(axis=1)
        # Neither the blurred flank of the first edge, nor the mat's print beside a part of a dark card, counts.
        outer_indices = curve_indices[outer_scores.argmax()]
        prominences = strengths[rows, outer_indices] - strengths[rows, outer_indices - _MIN_MARGIN_STEPS // 2]
        if outer_scores.max() > _MIN_EDGE_SCORE and np.percentile(prominences, 25) > 0:
            best_index = outer_scores.argmax()
    return np.asarray(_CURVES[best_index])
