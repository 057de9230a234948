"""Normalise a rectified card to ink features that are independent of illumination and shadows."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.channels import get_max_channel, get_min_channel
from vision.detections import ImageArray

Array = NDArray[Any]

WIDTH, HEIGHT = 96, 144  # Comparison size for cards of any aspect ratio. Half and quarter sizes are also used.
BALANCED_WHITE = np.full(3, 170.0)
_MAX_MARK_WIDTH_PX = 15  # At half size. A wider dark region is treated as a shadow.


def halve_image(image: Array) -> Array:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def resize_upright(image: ImageArray) -> ImageArray:
    """Return `image` in portrait orientation at WIDTH x HEIGHT."""
    if image.shape[1] > image.shape[0]:
        image = cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE)
    return cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def get_ring_pixels(image: Array, inset_px: int) -> Array:
    """Return the pixels of the rectangle that is `inset_px` inside the border of `image`."""
    interior = image[inset_px : image.shape[0] - inset_px, inset_px : image.shape[1] - inset_px]
    return np.concatenate([interior[0], interior[-1], interior[:, 0], interior[:, -1]])


def has_dark_paper(card_image: ImageArray) -> bool:
    """Return whether the margin of `card_image` is closer to its darkest level than to its lightest."""
    grey_image = cv2.cvtColor(card_image, cv2.COLOR_BGR2GRAY)
    margin_pixels = np.concatenate(
        [grey_image[10:-10, [2, 3, -4, -3]].ravel(), grey_image[[2, 3, -4, -3], 10:-10].ravel()]
    )
    min_level, max_level = np.percentile(grey_image[FACE_MASK > 0], (0.3, 99.7))
    return bool(np.median(margin_pixels) < (min_level + max_level) / 2)


def estimate_background(image: ImageArray, max_mark_width_px: float) -> ImageArray:
    """Fill marks up to `max_mark_width_px` wide by morphological closing, which preserves shadow edges."""
    kernel_size = int(max_mark_width_px) | 1
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((kernel_size, kernel_size), np.uint8))


def estimate_white_point(image: ImageArray, visibility_mask: Array) -> Array:
    """Return the BGR of the lightest visible paper.

    Each channel is at least half the largest, the limit for real lighting.
    """
    min_channel = get_min_channel(image)
    selection_mask = visibility_mask > 0
    for _ in range(2):
        selection_mask &= min_channel >= int(cv2.mean(min_channel, selection_mask.view(np.uint8))[0])
    white_point = np.array(cv2.mean(image, selection_mask.view(np.uint8))[:3]) + 1
    return np.asarray(np.maximum(white_point, white_point.max() / 2))


def apply_white_balance(image: ImageArray, white_point: Array) -> ImageArray:
    """Scale `image` so that `white_point` maps to BALANCED_WHITE, which leaves headroom for glare."""
    return np.asarray(cv2.transform(image, np.diag(BALANCED_WHITE / white_point)))


def compute_ink_features(half_image: ImageArray, white_point: Array) -> Array:
    """Return darkness and two opponent colour channels per pixel of `half_image`. All are 0 on unprinted paper."""
    half_image = cv2.max(apply_white_balance(half_image, white_point), (2, 2, 2, 0))
    # Padding makes a strip of dark background too wide to count as ink.
    background = estimate_background(
        cv2.copyMakeBorder(half_image, 6, 6, 6, 6, cv2.BORDER_REPLICATE), _MAX_MARK_WIDTH_PX
    )[6:-6, 6:-6]
    # A shadow may be slightly blue, but a wide saturated region is ink.
    min_background = cv2.convertScaleAbs(get_max_channel(background), alpha=0.8)
    blue, green, red = cv2.split(
        cv2.divide(half_image, cv2.max(background, cv2.merge([min_background] * 3)), dtype=cv2.CV_32F)
    )
    darkness = 1 - np.minimum(np.minimum(blue, green), red)
    return cv2.GaussianBlur(cv2.merge([darkness, 0.6 * (red - green), 0.3 * (red + green) - 0.6 * blue]), (3, 3), 0.7)


def _build_face_mask() -> Array:
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    mask[10:-10, 9:-9] = 1
    return cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))).astype(np.float32)


FACE_MASK = _build_face_mask()  # Excludes the edges and rounded corners, where a crop may include background.
HALF_FACE_MASK = halve_image(FACE_MASK)
