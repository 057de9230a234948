"""Verify an aligned card against a reference.

A network distinguishes different artwork from glare, shadow, blur and occlusion.
"""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vision.cards.alignment import AlignedCard
from vision.cards.normalisation import (
    BALANCED_WHITE,
    HEIGHT,
    WIDTH,
    Array,
    apply_white_balance,
    compute_ink_features,
    estimate_white_point,
    halve_image,
)
from vision.cards.preprocessing import build_input_planes
from vision.channels import get_min_channel
from vision.detections import ImageArray
from vision.onnx_model import OnnxModel

type BlurKernels = tuple[Array, Array]  # For x and for y.

CELL_SIZE_PX = 8
CERTAIN_MISMATCH_LOGIT = 6.0
WEIGHTS_PATH = Path(__file__).with_name("weights") / "verifier.onnx"
# Channels and gains of the network input.
_ERROR_CHANNELS = np.s_[11:14]
_ERROR_GAIN = 8
_REFERENCE_CHANNELS = np.s_[14:17]
_REFERENCE_GAIN = 3
_COLOUR_ERROR_TOLERANCE = 0.2
_COLOUR_ERROR_WEIGHT = 20
_IDENTITY_KERNEL = np.eye(9, dtype=np.float32)[4]
_BLUR_DELTA_KERNEL = cv2.getGaussianKernel(9, 1.7, cv2.CV_32F).ravel() - _IDENTITY_KERNEL
# Faint ink is lost where the paper is this bright.
_SATURATION_LUT = np.clip(np.arange(256, dtype=np.float32) / 20 - 11, 0, None)
_EROSION_KERNEL = np.ones((5, 5), np.uint8)


class VerificationResult(NamedTuple):
    mismatch_logit: float  # Log odds that the artwork differs anywhere.
    colour_error: float  # Of all the ink, relative to its colour energy.
    occlusion_mask: Array  # At half size.
    blur_kernels: BlurKernels  # They give the reference the blur of the observed image.


class Verifier:
    """Runs the network, whose outputs per cell are the logits of different artwork and of occlusion."""

    def __init__(self) -> None:
        self._model = OnnxModel(WEIGHTS_PATH)

    def __call__(self, aligned_card: AlignedCard, reference: ImageArray) -> VerificationResult:
        # No warp aligns stripes near the Nyquist frequency, so they are compared as a tint.
        observed_image, reference = (cv2.GaussianBlur(image, (3, 3), 0) for image in (aligned_card.image, reference))
        network_input, blur_kernels = build_verifier_input(observed_image, reference, aligned_card.visibility_mask)
        difference_logits, occlusion_logits = self._model(network_input[None])[0]
        colour_error = _measure_colour_error(network_input)
        colour_penalty = _COLOUR_ERROR_WEIGHT * max(0, colour_error - _COLOUR_ERROR_TOLERANCE)
        mismatch_logit = float(np.logaddexp.reduce(difference_logits.ravel())) + colour_penalty
        occlusion_mask = cv2.resize(occlusion_logits, (WIDTH // 2, HEIGHT // 2)) > 0
        return VerificationResult(mismatch_logit, colour_error, occlusion_mask, blur_kernels)


def build_verifier_input(
    observed_image: ImageArray, reference: ImageArray, visibility_mask: Array
) -> tuple[Array, BlurKernels]:
    """Return the difference and reference planes, zeroed where the half-size `visibility_mask` is 0, and the kernels
    that blurred `reference`.

    A network learns products slowly, so blur, contrast and saturation are matched first, and hue differences are
    precomputed.
    """
    saturation_maps = [
        cv2.LUT(get_min_channel(halve_image(image)), _SATURATION_LUT) for image in (observed_image, reference)
    ]
    observed_image, reference = (
        apply_white_balance(image, estimate_white_point(halve_image(image), visibility_mask))
        for image in (observed_image, reference)
    )
    blur_kernels = estimate_blur_kernels(reference, observed_image, visibility_mask)
    reference = cv2.sepFilter2D(reference, -1, *blur_kernels)
    observed_values = build_input_planes(observed_image, block_size=2)
    reference_values = build_input_planes(reference, block_size=2)
    observed_features, reference_features = (
        compute_ink_features(halve_image(image), BALANCED_WHITE).transpose(2, 0, 1) * visibility_mask
        for image in (observed_image, reference)
    )
    contrast = _estimate_gain(observed_features[0], reference_features[0], 1, max_ratio=3)
    saturation = _estimate_gain(
        _compute_chroma(observed_features), _compute_chroma(reference_features), contrast, max_ratio=2
    )
    observed_features /= np.array([contrast, saturation, saturation], np.float32)[:, None, None]
    feature_planes = (
        _ERROR_GAIN * (observed_features - reference_features),
        _REFERENCE_GAIN * reference_features,
        _compute_hue_differences(observed_features, reference_features),
    )
    network_input: Array = np.concatenate(
        [
            2 * (observed_values - reference_values),
            reference_values[:4],
            *feature_planes,
            [*saturation_maps, visibility_mask],
        ]
    )
    network_input *= visibility_mask
    return network_input.transpose(1, 2, 0), blur_kernels


def _measure_colour_error(network_input: Array) -> float:
    """Return the global colour error relative to the colour energy.

    The network is local and confuses blue with black.
    """
    planes = network_input.transpose(2, 0, 1)
    reference_features = planes[_REFERENCE_CHANNELS] / _REFERENCE_GAIN
    error = planes[_ERROR_CHANNELS] / _ERROR_GAIN
    reference_features, error = (
        np.array([halve_image(plane) for plane in image]) for image in (reference_features, error)
    )
    colour_energy = (
        np.maximum(_compute_chroma(reference_features), _compute_chroma(reference_features + error)) ** 2
        + 0.03 * reference_features[0] ** 2
        + 1e-4
    )
    weights = (reference_features * reference_features).sum(axis=0)
    return float(np.vdot(weights, _compute_chroma(error) ** 2) / (np.vdot(weights, colour_energy) + 1e-9))


def estimate_blur_kernels(reference: ImageArray, observed_image: ImageArray, visibility_mask: Array) -> BlurKernels:
    """Return the x and y kernels that blur `reference` like `observed_image`. They differ in an oblique view."""
    observed_values, reference_grey = (
        cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32) for image in (observed_image, reference)
    )
    blur_deltas = (
        cv2.sepFilter2D(reference_grey, -1, _BLUR_DELTA_KERNEL, _IDENTITY_KERNEL),
        cv2.sepFilter2D(reference_grey, -1, _IDENTITY_KERNEL, _BLUR_DELTA_KERNEL),
    )
    interior_mask = cv2.resize(cv2.erode(visibility_mask, _EROSION_KERNEL), (WIDTH, HEIGHT))
    high_pass_rows = np.array(
        [
            ((image - cv2.blur(image, (9, 9))) * interior_mask).ravel()
            for image in (observed_values, reference_grey, *blur_deltas)
        ]
    )
    products = high_pass_rows[1:] @ high_pass_rows.T
    gain, *blur_amounts = cv2.solve(products[:, 1:] + np.eye(3, dtype=np.float32), products[:, :1].copy())[1].ravel()
    x_kernel, y_kernel = (
        _IDENTITY_KERNEL + np.clip(blur_amount / max(gain, 0.1), -0.6, 1) * _BLUR_DELTA_KERNEL
        for blur_amount in blur_amounts
    )
    return x_kernel, y_kernel


def _estimate_gain(observed_values: Array, reference_values: Array, prior_gain: float, max_ratio: float) -> float:
    ratio = math.sqrt(
        (float(np.vdot(observed_values, observed_values)) + 2 * prior_gain**2)
        / (float(np.vdot(reference_values, reference_values)) + 2)
    )
    return min(max(ratio, prior_gain / max_ratio), prior_gain * max_ratio)


def _compute_chroma(features: Array) -> Array:
    chroma: Array = np.sqrt(features[1] * features[1] + features[2] * features[2])
    return chroma


def _compute_hue_differences(observed_features: Array, reference_features: Array) -> Array:
    """Return the sine and versine of the hue difference, and the relative chroma difference."""
    observed_values = _compute_chroma(observed_features)
    reference_values = _compute_chroma(reference_features)
    chroma_product = observed_values * reference_values
    hue_terms = (
        observed_features[1] * reference_features[2] - observed_features[2] * reference_features[1],
        chroma_product - observed_features[1] * reference_features[1] - observed_features[2] * reference_features[2],
    )
    return np.array(
        [
            *(3 * hue_term / (chroma_product + 0.002) for hue_term in hue_terms),
            3 * (observed_values - reference_values) / (observed_values + reference_values + 0.08),
        ]
    )
