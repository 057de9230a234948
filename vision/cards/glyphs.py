"""Read the numbers, rank letters and suit symbols that are printed on a rectified card."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vision.cards.normalisation import Array
from vision.channels import get_min_channel
from vision.detections import ImageArray

WEIGHTS_PATH = Path(__file__).with_name("weights") / "glyphs.npz"
SUIT_TEXTS = "S", "H", "D", "C"
GLYPH_TEXTS = (*map(str, range(37)), "A", "J", "Q", "K", *SUIT_TEXTS)  # The last class, after these, is other artwork.
PATCH_SIZE_PX = 24
_PATCH_MARGIN = 0.1
_ORIENTATION_COUNT = 8
_CARD_LENGTH_PX = 320
_SEARCH_HEIGHT_PX = 200  # The rest is read when the card is rotated by 180 degrees.
_GLYPH_HEIGHT_RANGE_PX = 11, 75
_ASPECT_RATIO_RANGE = 0.1, 1.9
_THRESHOLD_FRACTIONS = 0.3, 0.42, 0.54, 0.66, 0.78  # Of the card's range of levels.
_MIN_PROBABILITY = 0.6
_REJECTION_WEIGHT = 0.2
_MIN_SAME_GLYPH_OVERLAP = 0.75


class Glyph(NamedTuple):
    text: str
    probability: float
    x: float  # Of the centre. All lengths are fractions of the card's length.
    y: float
    height: float
    is_red: bool
    is_light: bool  # On a dark background.


def read_glyphs(card_image: ImageArray) -> list[list[Glyph]]:
    """Return the upright glyphs in the upper part of `card_image`, for both of its portrait orientations."""
    if card_image.shape[1] > card_image.shape[0]:
        card_image = cv2.rotate(card_image, cv2.ROTATE_90_CLOCKWISE)
    scale = _CARD_LENGTH_PX / card_image.shape[0]
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    image = cv2.resize(card_image, None, fx=scale, fy=scale, interpolation=interpolation)
    return [_read_upright_glyphs(view[:_SEARCH_HEIGHT_PX]) for view in (image, cv2.rotate(image, cv2.ROTATE_180))]


def extract_features(ink_image: Array, boxes: Array) -> Array:
    """Return a feature vector for each of `boxes` (left, top, right, bottom). `ink_image` is high on the glyph."""
    patches = np.empty((len(boxes), PATCH_SIZE_PX, PATCH_SIZE_PX), np.float32)
    sizes = boxes[:, 2:] - boxes[:, :2]
    for patch, box, size in zip(patches, boxes, sizes, strict=True):
        padded_size = np.rint(size + 2 * _PATCH_MARGIN * size[1]).astype(int).tolist()
        crop = cv2.getRectSubPix(ink_image, padded_size, ((box[:2] + box[2:] - 1) / 2).tolist())
        patch[:] = cv2.resize(crop, patch.shape, interpolation=cv2.INTER_AREA)
    patches -= patches.mean(axis=(1, 2), keepdims=True)
    patches /= patches.std(axis=(1, 2), keepdims=True) + 1
    y_gradients, x_gradients = np.gradient(patches, axis=(1, 2))
    angles = np.arange(_ORIENTATION_COUNT, dtype=np.float32) * np.float32(2 * np.pi / _ORIENTATION_COUNT)
    projections = x_gradients[..., None] * np.cos(angles) + y_gradients[..., None] * np.sin(angles)
    responses = np.maximum(projections - 0.7 * np.hypot(x_gradients, y_gradients)[..., None], 0)
    histograms = np.sqrt(responses.reshape(len(boxes), 6, 4, 6, 4, -1).sum(axis=(2, 4)))
    thumbnails = patches.reshape(len(boxes), 12, 2, 12, 2).mean(axis=(2, 4)) / 2
    aspect_ratios: Array = sizes[:, :1] / sizes[:, 1:]
    log_aspect_ratios = np.log(aspect_ratios, dtype=np.float32)
    return np.hstack([item.reshape(len(boxes), -1) for item in (histograms, thumbnails, 3 * log_aspect_ratios)])


def run_network(weights: dict[str, Array], features: Array) -> tuple[Array, Array]:
    """Return the hidden activations and the class probabilities for each row of `features`."""
    hidden = np.maximum(features @ weights["hidden_weights"] + weights["hidden_biases"], 0)
    logits = hidden @ weights["output_weights"] + weights["output_biases"]
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return hidden, exponentials / exponentials.sum(axis=1, keepdims=True)


@cache
def _load_weights() -> dict[str, Array]:
    with np.load(WEIGHTS_PATH) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}


def _read_upright_glyphs(image: ImageArray) -> list[Glyph]:
    min_channel = get_min_channel(image)
    glyphs = []
    for ink_image in (cv2.bitwise_not(min_channel), min_channel):
        if not len(boxes := _find_boxes(ink_image)):
            continue
        probabilities = run_network(_load_weights(), extract_features(ink_image, boxes))[1]
        areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
        top_lefts: Array = boxes[:, :2]
        bottom_rights: Array = boxes[:, 2:]
        intersection_starts: Array = np.maximum(top_lefts[:, None], top_lefts)
        intersection_ends: Array = np.minimum(bottom_rights[:, None], bottom_rights)
        intersections = intersection_ends - intersection_starts
        overlaps = intersections.clip(0).prod(axis=2) / areas[:, None]  # the fraction of each row's box
        is_same_glyph = np.minimum(overlaps, overlaps.T) > _MIN_SAME_GLYPH_OVERLAP
        # The boxes of one glyph vote. A box that fits it badly is rejected, which is only weak evidence against it.
        probabilities = is_same_glyph @ probabilities
        probabilities[:, -1] *= _REJECTION_WEIGHT
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        selected_indices: list[int] = []
        for index in np.argsort(-areas).tolist():  # a number suppresses its digits
            class_index = int(probabilities[index, :-1].argmax())
            probability = float(probabilities[index, class_index])
            if probability > _MIN_PROBABILITY and not (overlaps[index, selected_indices] > 0.5).any():
                selected_indices.append(index)
                left, top, right, bottom = boxes[index].tolist()
                x, y, height = (
                    length / _CARD_LENGTH_PX for length in ((left + right) / 2, (top + bottom) / 2, bottom - top)
                )
                is_red = _is_red(image[top:bottom, left:right], ink_image[top:bottom, left:right])
                glyphs.append(
                    Glyph(GLYPH_TEXTS[class_index], probability, x, y, height, is_red, ink_image is min_channel)
                )
    return glyphs


def _find_boxes(ink_image: ImageArray) -> Array:
    """Return the boxes of glyph-sized components at several thresholds, and of pairs of them that form a word."""
    min_level, max_level = np.percentile(ink_image[::2, ::2], (0.5, 99.5))
    box_arrays = []
    for fraction in _THRESHOLD_FRACTIONS:
        mask = ink_image > min_level + fraction * (max_level - min_level)
        left, top, width, height, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:].T
        boxes = np.column_stack([left, top, left + width, top + height])
        boxes = boxes[(height >= _GLYPH_HEIGHT_RANGE_PX[0]) & (height <= _GLYPH_HEIGHT_RANGE_PX[1])]
        offsets = (boxes - boxes[:, None]) / (boxes[:, 3] - boxes[:, 1])[:, None, None]
        gaps = (boxes[:, 0] - boxes[:, None, 2]) / (boxes[:, 3] - boxes[:, 1])
        is_pair = (np.abs(offsets[..., 1::2]) < 0.15).all(axis=2) & (offsets[..., 0] > 0) & (gaps < 0.4)
        first_boxes, second_boxes = (boxes[indices] for indices in np.nonzero(is_pair))
        unions = np.minimum(first_boxes, second_boxes)[:, :2], np.maximum(first_boxes, second_boxes)[:, 2:]
        box_arrays += [boxes, np.hstack(unions)]
    boxes = np.unique(np.vstack(box_arrays), axis=0)
    aspect_ratios = (boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1])
    return np.asarray(boxes[(aspect_ratios > _ASPECT_RATIO_RANGE[0]) & (aspect_ratios < _ASPECT_RATIO_RANGE[1])])


def _is_red(image: ImageArray, ink_image: ImageArray) -> bool:
    """Return whether the ink in `image` is much lighter in red than in green, relative to the paper around it."""
    is_ink = ink_image > ink_image.mean()
    _, green, red = (image[is_ink].mean(axis=0) + 1) / (image[~is_ink].mean(axis=0) + 1)
    return bool(red - green > 0.13)
