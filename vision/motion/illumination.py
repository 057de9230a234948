"""Distinguish illumination changes from changes on the table."""

import cv2
import numpy as np

from vision.channels import get_max_channel
from vision.detections import ImageArray
from vision.geometry.regions import Mask, get_size

_GRID_SIZE = 32, 24
_X, _Y = (
    axis.ravel()
    for axis in np.meshgrid(*(np.linspace(-1, 1, point_count, dtype=np.float32) for point_count in _GRID_SIZE))
)
_TERMS = np.stack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y], axis=1)
_REGULARISATION = np.diag([1e-3, 0.5, 0.5, 2, 2, 2]).astype(np.float32)
_UNIT_GAIN = 64  # a gain of 1 in 8-bit fixed point

_SHADOW_GAINS = 0.55, 1.2  # the range of gains that a soft shadow or its removal can explain
_MIN_DIFFERENCE = 5
_BRIGHTNESS_TOLERANCE = 0.07
_CONTRAST_TOLERANCE = 0.35
_NOISE_SIGMAS = 3.0

Noise = tuple[float, ...]  # a standard deviation for each of B, G and R


class IlluminationModel:
    """The illumination gain between two images. It is a quadratic surface, so that it cannot fit an arm or a card."""

    def __init__(self, reference_image: ImageArray, current_image: ImageArray) -> None:
        reference_samples, current_samples = (
            cv2.resize(image, _GRID_SIZE).reshape(len(_TERMS), -1) + np.float32(4)
            for image in (reference_image, current_image)
        )
        ratios = np.log(reference_samples / current_samples)
        fitted_ratios = np.sort(ratios, axis=0)[len(ratios) // 2]
        # Outliers of the current fit are objects or shadows, and are excluded from the next iteration.
        for min_error in (0.12, 0.08, 0.05):
            errors = np.abs(ratios - fitted_ratios).max(axis=1)
            median_error = np.partition(errors, len(errors) // 2)[len(errors) // 2]
            inlier_terms = _TERMS * (errors < max(min_error, 2.2 * median_error))[:, None]
            fitted_ratios = _TERMS @ np.linalg.solve(inlier_terms.T @ _TERMS + _REGULARISATION, inlier_terms.T @ ratios)
        self.dimming = float(np.exp(fitted_ratios.mean()))
        self._gain = np.clip(np.exp(fitted_ratios).reshape(*_GRID_SIZE[::-1], -1) * _UNIT_GAIN + 0.5, 0, 255).astype(
            np.uint8
        )

    def compensate_image(self, image: ImageArray) -> ImageArray:
        """Return `image` under the reference illumination."""
        return cv2.multiply(image, cv2.resize(self._gain, get_size(image)), scale=1 / _UNIT_GAIN)


def estimate_noise(first_image: ImageArray, second_image: ImageArray) -> Noise:
    """Estimate the noise from the gradient of the images' difference, which added or removed objects barely affect."""
    difference = first_image[::16, ::4].astype(np.int16) - second_image[::16, ::4]
    steps = np.abs(np.diff(difference, axis=1)).reshape(-1, 3)
    return tuple(np.median(steps, axis=0).tolist()) if len(steps) else (0.0, 0.0, 0.0)


def get_difference_mask(current_image: ImageArray, reference: ImageArray, noise: Noise) -> Mask:
    """Return the pixels that differ from `reference` beyond `noise`, a soft shadow and a subpixel shift."""
    current_grey, reference_grey = (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in (current_image, reference))
    ratio = cv2.divide(cv2.blur(current_grey, (7, 7)), cv2.blur(reference_grey, (7, 7)), scale=128)
    shadow_gain = cv2.cvtColor(
        ratio.clip(round(128 * _SHADOW_GAINS[0]), round(128 * _SHADOW_GAINS[1])), cv2.COLOR_GRAY2BGR
    )
    difference = cv2.absdiff(current_image, cv2.multiply(reference, shadow_gain, scale=1 / 128))
    shift_tolerance = cv2.convertScaleAbs(
        cv2.min(get_local_contrast(current_image), get_local_contrast(reference)), alpha=_CONTRAST_TOLERANCE
    )
    noise_tolerance = (np.array([*noise, 0]) * _NOISE_SIGMAS - _MIN_DIFFERENCE).clip(0)
    difference = get_max_channel(cv2.subtract(cv2.subtract(difference, shift_tolerance), noise_tolerance))
    return np.asarray(
        difference
        > cv2.convertScaleAbs(get_max_channel(current_image), alpha=_BRIGHTNESS_TOLERANCE, beta=_MIN_DIFFERENCE)
    )


def get_colour_distance(first_image: ImageArray, second_image: ImageArray) -> ImageArray:
    """Return each pixel's largest channel difference after a 3 x 3 blur."""
    return get_max_channel(cv2.absdiff(cv2.blur(first_image, (3, 3)), cv2.blur(second_image, (3, 3))))


def get_local_contrast(image: ImageArray) -> ImageArray:
    """Return the 3 x 3 morphological gradient: the change that a shift of 1 or 2 pixels could cause."""
    return cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
