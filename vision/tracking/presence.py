"""Classify a tracked piece as present, covered or removed, from crops of its position. See docs/watching.md."""

from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from vision.detections import ImageArray
from vision.geometry.camera_model import Points
from vision.geometry.regions import Rect, get_size
from vision.onnx_model import FloatArray, OnnxModel

WEIGHTS_PATH = Path(__file__).with_name("weights") / "presence.onnx"
CROP_SIZE = 32  # pixels
# The side of each crop, in piece sizes. A context crop of any piece includes the rim of a mug that stands on it.
DETAIL_SPAN = 1.5
CARD_CONTEXT_SPAN = 3.0
ROUND_CONTEXT_SPAN = 6.0
CHANNEL_COUNT = 24  # of a stack of crops
REFERENCE_CONTEXT = slice(12, 15)  # of those channels

# A darker table is brightened to this level, because flare and exposure control change black by large ratios.
MIN_TABLE_LEVEL = 85
_INTERIOR = slice(CROP_SIZE // 4, -CROP_SIZE // 4)  # of a detail crop
_LOG_LUT = (2 * np.log(np.arange(256) + 12.0)).astype(np.float32)
UNIT_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Presence(IntEnum):
    PRESENT = 0  # at least three quarters of it are visible, in the same pose
    COVERED = 1  # something lies over its position
    REMOVED = 2  # its position shows what is underneath, or the piece itself, shifted or face down
    EMPTY = 3  # it is removed, and much of its position shows the bare table


def extract_crop(image: ImageArray, corners: Points, span: float) -> ImageArray:
    """Return the parallelogram of `corners`, enlarged by `span` about its centre, as a `CROP_SIZE` square."""
    centre = corners.mean(axis=0)
    axes = span * (corners - centre).T @ UNIT_SQUARE
    rect = Rect.from_points(centre + UNIT_SQUARE @ axes.T, 1, get_size(image))
    region = rect.crop_image(image)
    origin = centre - rect.origin
    while np.linalg.norm(axes, axis=0).max() > 2.5 * CROP_SIZE and min(region.shape[:2]) > 1:
        even_region = region[: len(region) // 2 * 2, : region.shape[1] // 2 * 2]
        region = cv2.resize(even_region, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        axes = axes / 2
        origin = (origin + 0.5) / 2 - 0.5
    side = 2 * CROP_SIZE
    matrix = np.column_stack([axes / side, origin - axes.sum(axis=1) * (side - 1) / (2 * side)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(region, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(crop, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)


def stack_crops(*pairs: ImageArray) -> ImageArray:
    """Stack the (detail, context) crop `pairs` as channels: all the details, then all the contexts."""
    return np.concatenate([pair[scale] for scale in range(2) for pair in pairs], axis=-1)


def normalise_crops(stack: ImageArray) -> FloatArray:
    """Return `stack` in log brightness, relative to the mean colour of the reference's context."""
    black_level = max(0.0, MIN_TABLE_LEVEL - float(np.percentile(stack[::3, ::3, REFERENCE_CONTEXT], 25)))
    brightened_rows = cv2.convertScaleAbs(stack.reshape(CROP_SIZE, -1), alpha=1 - black_level / 255, beta=black_level)
    levels = np.asarray(cv2.LUT(brightened_rows, _LOG_LUT)).reshape(stack.shape)
    return np.asarray(levels - np.tile(levels[..., REFERENCE_CONTEXT].mean(axis=(0, 1)), CHANNEL_COUNT // 3))


def compute_contrast(crops: ImageArray) -> float:
    """Return the distance in log colour between the middle and the border of the detail crop in `crops`."""
    levels = _LOG_LUT[crops[0]]
    border_levels = np.concatenate([levels[0], levels[-1], levels[:, 0], levels[:, -1]])
    return float(
        np.linalg.norm(np.median(levels[_INTERIOR, _INTERIOR], axis=(0, 1)) - np.median(border_levels, axis=0))
    )


class PresenceClassifier:
    """Classifies a piece's `Presence` with the ONNX model at `path`. Not thread-safe."""

    def __init__(self, path: Path = WEIGHTS_PATH) -> None:
        self._model = OnnxModel(path)

    def predict(
        self, reference: ImageArray, background: ImageArray, bare: ImageArray, current: ImageArray
    ) -> FloatArray:
        """Return the probability of each `Presence`. That of REMOVED includes that of EMPTY.

        Each argument is a (detail, context) crop pair of one position: with the piece, before the piece, before any
        piece, and now.
        """
        logits = self._model(normalise_crops(stack_crops(reference, background, bare, current))[None]).ravel()
        weights = np.exp(logits - logits.max())
        probabilities = np.asarray(weights / weights.sum())
        probabilities[Presence.REMOVED] += probabilities[Presence.EMPTY]
        return probabilities
