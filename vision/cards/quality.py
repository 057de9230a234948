"""Check that a rectified card image is good enough to enrol."""

from typing import Literal

import cv2
import numpy as np

from vision.cards.normalisation import (
    FACE_MASK,
    WIDTH,
    estimate_background,
    has_dark_paper,
    resize_upright,
)
from vision.channels import get_min_channel
from vision.detections import ImageArray

ImageDefect = Literal["blurred", "glaring"]

_MIN_SHARPNESS = 0.3


def find_defect(card_image: ImageArray) -> ImageDefect | None:
    upright_image = resize_upright(card_image)
    if _has_glare(upright_image):
        return "glaring"
    return "blurred" if measure_sharpness(upright_image) < _MIN_SHARPNESS else None


def has_artwork(card_image: ImageArray) -> bool:
    """Return whether `card_image` has dark-on-light or light-on-dark marks. Vignetting and shadows do not count."""
    upright_image = cv2.GaussianBlur(resize_upright(card_image), (3, 3), 0)[6:-6, 5:-5]
    foreground_maps = [
        cv2.subtract(estimate_background(variant, WIDTH / 2), variant)
        for variant in (upright_image, cv2.bitwise_not(upright_image))
    ]
    return bool(np.percentile(np.maximum(*foreground_maps).max(axis=2), 99.6) > 24)


def measure_sharpness(upright_image: ImageArray) -> float:
    """Return the fraction by which additional blur reduces the strongest gradients.

    It is low for an image that is already blurred.
    """
    float_image = upright_image.astype(np.float32)
    peak_gradients = []
    for variant in (float_image, cv2.GaussianBlur(float_image, (0, 0), 1.5)):
        gradient = np.hypot(cv2.Sobel(variant, -1, 1, 0), cv2.Sobel(variant, -1, 0, 1)).max(axis=2)
        peak_gradients.append(np.percentile(gradient[8:-8, 7:-7], 99.5))
    return float(1 - peak_gradients[1] / (peak_gradients[0] + 1e-6))


def _has_glare(upright_image: ImageArray) -> bool:
    """Return whether part of the paper is much brighter than the rest. On light paper only saturated pixels count."""
    min_channel = get_min_channel(upright_image)
    if has_dark_paper(upright_image):
        paper_levels = cv2.bitwise_not(estimate_background(cv2.bitwise_not(min_channel), WIDTH / 3))[FACE_MASK > 0]
        return bool(np.percentile(paper_levels, 98) > np.percentile(paper_levels, 30) + 70)
    paper_level = np.percentile(estimate_background(min_channel, WIDTH / 3)[FACE_MASK > 0], 30)
    is_saturated = cv2.erode(min_channel, np.ones((7, 7), np.uint8))[FACE_MASK > 0] >= 250
    return bool(paper_level < 236 and is_saturated.mean() > 0.01)
