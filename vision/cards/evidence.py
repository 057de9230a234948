"""Measure the evidence for one face against another, in the visible patches where their references differ most.

Each patch is fitted to both references with its own shift, contrast and brightness, so neither the lighting nor the
alignment favours one of them. A hidden or washed-out patch fits both equally and gives no evidence.
"""

import math

import cv2
import numpy as np

from vision.cards.alignment import AlignedCard, get_warp_maps
from vision.cards.normalisation import (
    HEIGHT,
    WIDTH,
    Array,
    estimate_background,
    estimate_white_point,
    halve_image,
)
from vision.cards.verifier import BlurKernels
from vision.channels import get_min_channel
from vision.detections import ImageArray

_PATCH_SIZE_PX = 16
_MAX_SHIFT_PX = 2
_SHIFT_COUNT = 2 * _MAX_SHIFT_PX + 1  # Per axis.
_PATCH_WEIGHTS = np.array([1.6, 1.1, 0.8, 0.5])  # By descending difference between the references.
_PATCH_SPACING_PX = 14
_PADDING_PX = _PATCH_SIZE_PX // 2 + _MAX_SHIFT_PX
_PADDED_WIDTH = WIDTH + 2 * _PADDING_PX
_OPPONENT_MATRIX = np.array([[0.35, 0.4, 0.25], [0, -0.9, 0.9], [-0.9, 0.45, 0.45]])  # Grey and two colour channels.
_OFFSET_FRACTIONS = np.array([1, 0.8, 0.8], np.float32)  # Of each channel's local mean, attributed to the lighting.
_OFFSET_ENERGY_FRACTIONS = 1 - (1 - _OFFSET_FRACTIONS) ** 2
_MAX_CONTRAST_RATIO = 3.0
_MIN_INTERPOLATION_RATIO = 0.4
_NOISE_ENERGY = 0.015  # Added to each patch's error.
_NOISE_FRACTION = 0.01  # Of a patch's energy, also added to its error.
_SMOOTHING_KERNEL = cv2.getGaussianKernel(5, 0.85, cv2.CV_32F).ravel()
_SOLID_INK_FRACTION = 0.6  # Of the darkest ink.
_TINT_DARKNESS_RANGE = 0.07, 0.25
_MIN_TINT_AREA_PX = 25  # At half size.
_MAX_TINT_WIDTH_PX = 25  # At half size.
_EROSION_KERNEL = np.ones((3, 3), np.uint8)


def _build_offsets(size: int) -> Array:
    """Return the flat indices of a `size` x `size` square in a padded image, relative to its top left pixel."""
    return np.asarray(np.arange(size)[:, None] * _PADDED_WIDTH + np.arange(size)).ravel()


_SHIFTED_OFFSETS = _build_offsets(_SHIFT_COUNT)[:, None] + _build_offsets(_PATCH_SIZE_PX)
_PATCH_OFFSETS = _SHIFTED_OFFSETS[len(_SHIFTED_OFFSETS) // 2]


class PatchComparison:
    """Compares `reference`, the face that `aligned_card` is aligned with, with any number of alternatives."""

    def __init__(self, aligned_card: AlignedCard, reference: ImageArray, blur_kernels: BlurKernels) -> None:
        self._warp = aligned_card.warp
        self._half_mask = aligned_card.visibility_mask
        self._kernels = [np.convolve(kernel, _SMOOTHING_KERNEL, "same") for kernel in blur_kernels]
        self._mask = cv2.resize(cv2.erode(self._half_mask, _EROSION_KERNEL), (WIDTH, HEIGHT))
        self._expected = self._build_planes(reference, self._kernels)
        observed = self._build_planes(aligned_card.image, [_SMOOTHING_KERNEL] * 2)
        observed_energy, expected_energy = (self._measure_detail(planes).sum() for planes in (observed, self._expected))
        observed /= math.sqrt((observed_energy + 0.2) / (expected_energy + 0.2))
        self._padded_mask = _pad_planes(self._mask[None], cv2.BORDER_CONSTANT)[0]
        self._padded_observed = _pad_planes(observed)
        self._padded_expected = _pad_planes(self._expected)

    def measure_evidence(self, aligned_alternative: AlignedCard, alternative_reference: ImageArray) -> float:
        """Return the weighted sum of the log ratios of the alternative's patch errors to the reference's.

        It is positive if the image favours the reference. `aligned_alternative` must be aligned from the same crop.
        """
        x_map, y_map = get_warp_maps(self._warp - aligned_alternative.warp, 1)
        image = cv2.remap(alternative_reference, x_map, y_map, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        alternative = self._build_planes(image, self._kernels)
        origins = _select_patches(self._measure_detail(alternative - self._expected))
        indices = origins[:, None] + _PATCH_OFFSETS
        weights = self._padded_mask[indices] ** 2
        observed = self._padded_observed.take(indices, axis=1)
        shifted_indices = origins[:, None, None] + _SHIFTED_OFFSETS
        reference_errors, alternative_errors = (
            _fit_patches(observed, planes.take(shifted_indices, axis=1), weights)
            for planes in (self._padded_expected, _pad_planes(alternative))
        )
        return float(np.log(alternative_errors / reference_errors) @ _PATCH_WEIGHTS)

    def _build_planes(self, image: ImageArray, kernels: list[Array]) -> Array:
        """Return the blurred opponent channels of `image`, in which white paper is (1, 0, 0)."""
        matrix = _OPPONENT_MATRIX / estimate_white_point(halve_image(image), self._half_mask)
        blurred_image = cv2.sepFilter2D(image, cv2.CV_32F, kernels[0], kernels[1])
        return np.stack(cv2.split(cv2.transform(blurred_image, matrix)))

    def _measure_detail(self, planes: Array) -> Array:
        """Return the energy of each visible pixel of `planes`, without the part that lighting could explain."""
        detail = planes - np.array([cv2.blur(plane, (21, 21)) for plane in planes]) * _OFFSET_FRACTIONS[:, None, None]
        return np.asarray(np.einsum("cyx,cyx->yx", detail, detail) * self._mask)


def measure_tint_ratio(aligned_card: AlignedCard, reference: ImageArray) -> float:
    """Return the contrast of the reference's tinted areas in the image, relative to the contrast of its solid ink.

    The verifier takes a missing tint for overexposure. The result is 1 if no tinted area is visible.
    """
    darkness, reference_darkness = map(_measure_darkness, (aligned_card.image, reference))
    is_visible = aligned_card.visibility_mask > 0.5
    is_solid = is_visible & (reference_darkness > _SOLID_INK_FRACTION * reference_darkness.max())
    is_tinted = is_visible & ~is_solid & (np.digitize(reference_darkness, _TINT_DARKNESS_RANGE) == 1)
    is_tinted = cv2.erode(is_tinted.view(np.uint8), _EROSION_KERNEL).view(bool)
    if min(np.count_nonzero(is_tinted), np.count_nonzero(is_solid)) < _MIN_TINT_AREA_PX:
        return 1.0
    tint_contrast, solid_contrast = (
        np.median(darkness[mask]) / np.median(reference_darkness[mask]) for mask in (is_tinted, is_solid)
    )
    return float(tint_contrast / max(solid_contrast, 1e-3))


def _measure_darkness(image: ImageArray) -> Array:
    """Return the half-size darkness of `image`. Unlike the ink features, it retains the inside of a large symbol."""
    min_channel = get_min_channel(halve_image(image))
    return np.asarray(1 - min_channel / (estimate_background(min_channel, _MAX_TINT_WIDTH_PX) + np.float32(1e-3)))


def _pad_planes(planes: Array, border_type: int = cv2.BORDER_REPLICATE) -> Array:
    """Return each of `planes` padded and flattened."""
    padding = _PADDING_PX, _PADDING_PX, _PADDING_PX, _PADDING_PX
    return np.array([cv2.copyMakeBorder(plane, *padding, border_type).ravel() for plane in planes])


def _select_patches(energy: Array) -> Array:
    """Return the padded flat index of the origin of each patch, at the highest separate peaks of `energy`."""
    energy = cv2.blur(energy, (11, 11), borderType=cv2.BORDER_CONSTANT)
    origins = []
    for _ in _PATCH_WEIGHTS:
        x, y = cv2.minMaxLoc(energy)[3]
        origins.append(y * _PADDED_WIDTH + x)
        cv2.circle(energy, (x, y), _PATCH_SPACING_PX, (0,), cv2.FILLED)
    return np.array(origins)


def _fit_patches(observed: Array, expected: Array, weights: Array) -> Array:
    """Return the weighted squared error of each observed patch at its best shift and contrast, plus the noise floor.

    `expected` is indexed by (channel, patch, shift, pixel), `observed` has no shift axis, and `weights` has no channel
    axis either. The offsets are subtracted from the sums of products, which is faster than from each pixel.
    """
    weighted_observed = observed * weights
    observed_sums = weighted_observed.sum(axis=2)[..., None]
    expected_sums = (expected @ weights[..., None])[..., 0]
    offset_factors = _OFFSET_ENERGY_FRACTIONS[:, None, None] / (weights.sum(axis=1)[:, None] + 1e-3)
    observed_energy = (weighted_observed * observed).sum(axis=2)[..., None] - offset_factors * observed_sums**2
    products = (expected @ weighted_observed[..., None])[..., 0] - offset_factors * observed_sums * expected_sums
    expected_energy = ((expected * expected) @ weights[..., None])[..., 0] - offset_factors * expected_sums**2
    observed_energy, products = observed_energy.sum(axis=0), products.sum(axis=0)
    expected_energy = expected_energy.sum(axis=0).clip(1e-6)
    contrast = (products / expected_energy).clip(1 / _MAX_CONTRAST_RATIO, _MAX_CONTRAST_RATIO)
    errors = (1 + _NOISE_FRACTION) * observed_energy - contrast * (2 * products - contrast * expected_energy)
    return np.asarray(_interpolate_minima(errors) + _NOISE_ENERGY)


def _interpolate_minima(errors: Array) -> Array:
    """Return the minimum of each row of `errors`, a square grid of shifts, refined to sub-pixel shifts by parabolas.

    A shift of half a pixel causes as much error at a thin stroke as a different glyph does.
    """
    minima = []
    for grid in errors.reshape(-1, _SHIFT_COUNT, _SHIFT_COUNT):
        row, column = divmod(int(grid.argmin()), _SHIFT_COUNT)
        minimum = grid[row, column]
        for values, index in ((grid[row], column), (grid[:, column], row)):
            if 0 < index < _SHIFT_COUNT - 1:
                before, centre, after = values[index - 1 : index + 2].tolist()
                minimum -= (after - before) ** 2 / (8 * (before + after - 2 * centre) + 1e-9)
        minima.append(max(minimum, _MIN_INTERPOLATION_RATIO * grid[row, column]))
    return np.array(minima)
