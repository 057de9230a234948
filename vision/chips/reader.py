"""Detect and classify round chips in a top-down image. A chip is a bright face inside a dark ring of known radius.

Each face is sampled in polar coordinates, where rotation is a shift, and compared with the templates where no upper
chip occludes it. Faces that fit well are on top, so they are accepted first and the rest are retried. A chip may be
punched round or cut square, which is not observable, so a chip under it is fitted with both occlusion masks.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from vision.chips.rings import ANGLE_COUNT, RADIAL_DIRECTIONS, Array, RingDetector, measure_face_radius, sample_image
from vision.detections import ImageArray, Point

_MAX_PX_PER_MM = 2.0  # An image of higher resolution is downscaled.
_RADIUS_COUNT = 9
_DENOISE_SIGMA_MM = 0.4  # Suppresses noise and JPEG artefacts.
_CAMERA_SIGMAS_MM = (0.5, 1.0)  # A face is fitted as a blend of a sharp and a blurred template.
_RING_INSET_MM = 0.35  # Just inside a ring, its inner edge is not blurred together with its outer edge.
_ROUND_MARGIN_MM = 1.2  # Extent of a chip's edge and shadow beyond its ring.
_SQUARE_MARGIN_MM = 1.8
_MIN_FIT_UNDER_SQUARE = 0.85  # The square mask is a hypothesis and hides more, so a false match is more likely.
_SHORTLIST_LENGTH = 8
_MAX_REFIT_COUNT = 2
_MIN_RING_FRACTION = 0.25
_MIN_RING_SUPPORT = 0.4  # The unoccluded fraction of a ring, and its mean edge support.
# The fraction of a face's variance that the template explains.
_MIN_FIT_WITH_STRONG_RING = 0.7
_MIN_FIT = 0.82
_MIN_CONFIDENT_FIT = 0.89
# So small a fraction matches almost any template, so its ring must be continuous.
_MIN_VISIBLE_FRACTION = 0.06
_NARROW_VISIBLE_FRACTION = 0.22
_MIN_CONTINUOUS_SUPPORT = 0.55  # The 10th percentile of the support along a ring.
_MAJORITY_VISIBLE_FRACTION = 0.7
_STRONG_RING_SUPPORT = 0.72  # Such a ring is a chip even if glare hides its face.
_MIN_CONFIDENT_VISIBLE_FRACTION = 0.35
_MAX_ALTERNATIVE_PROJECTION = 0.25  # Towards any alternative: 0 is the best template and 1 the alternative's.
# Between the best template and any alternative, relative to the best template's residual.
_MIN_TEMPLATE_SEPARATION = 0.5


@dataclass(frozen=True)
class ChipDetection:
    label: str
    is_confident: bool
    centre: Point  # In image pixels.
    rivals: tuple[str, ...] = ()  # The next most likely labels.
    visible: float = 1.0  # The unoccluded fraction of the face.
    rotation: float = 0.0  # Of the artwork, in radians.
    diameter: float | None = None  # In image pixels. None for a printed chip, whose size is fixed.
    has_rim_marks: bool = False  # Set for an unknown poker chip. Printed artwork that is merely round has none.
    may_be_artwork: bool = False  # An unknown disc that has no rim marks, and is not plain either.


class _FaceFit(NamedTuple):
    labels: list[str]  # By rank. The other fields describe the first.
    fit: float
    is_distinct: bool  # From every other label.
    offset_mm: Array
    rotation: float


class ChipReader:
    def __init__(self, faces: Mapping[str, ImageArray], diameter_mm: float) -> None:
        """Build templates from `faces`, square images in which a chip of `diameter_mm` is inscribed."""
        self._labels = tuple(faces)
        self._radius_mm = diameter_mm / 2
        self._face_radius_mm = self._radius_mm * measure_face_radius(faces.values())
        radii = (np.arange(_RADIUS_COUNT, dtype=np.float32) + 1) / _RADIUS_COUNT * (self._face_radius_mm - 0.6)
        self._polar_offsets_mm = radii[:, None, None] * RADIAL_DIRECTIONS  # Relative to the centre.
        self._area_weights = np.repeat(radii[:, None] / radii.sum() / ANGLE_COUNT, ANGLE_COUNT, axis=1)
        self._bases = np.array([self._build_basis(face) for face in faces.values()])
        template = self._bases[:, 0]
        self._spectra = np.fft.rfft(template, axis=2).conj().astype(np.complex64)
        self._square_spectra = np.fft.rfft((template**2).sum(axis=3), axis=2).conj().astype(np.complex64)

    def read(self, image: ImageArray, px_per_mm: float) -> list[ChipDetection]:
        """Return the chips in `image`. A chip precedes every chip that it occludes."""
        if min(image.shape[:2]) < self._radius_mm * px_per_mm:
            return []
        resize_factor = min(1.0, _MAX_PX_PER_MM / px_per_mm)
        if resize_factor < 1:
            image = cv2.resize(image, None, fx=resize_factor, fy=resize_factor, interpolation=cv2.INTER_AREA)
        return [
            replace(
                chip,
                centre=((chip.centre[0] + 0.5) / resize_factor - 0.5, (chip.centre[1] + 0.5) / resize_factor - 0.5),
            )
            for chip in self._detect_top_down(image, px_per_mm * resize_factor)
        ]

    def _detect_top_down(self, image: ImageArray, scale: float) -> list[ChipDetection]:
        blurred_image = cv2.GaussianBlur(image, (0, 0), _DENOISE_SIGMA_MM * scale)
        ring_detector = RingDetector(image, scale, self._face_radius_mm - _RING_INSET_MM)
        pending_centres = dict(enumerate(ring_detector.find_centres()))
        result_cache: dict[tuple[int, int], tuple[ChipDetection, float] | None] = {}
        chips: list[ChipDetection] = []
        for min_fit in (_MIN_CONFIDENT_FIT, _MIN_CONFIDENT_FIT, _MIN_FIT, _MIN_FIT):
            for centre_index, centre in list(pending_centres.items()):
                upper_chips = [chip for chip in chips if math.dist(chip.centre, centre) < 2.4 * self._radius_mm * scale]
                if (centre_index, len(upper_chips)) not in result_cache:
                    result_cache[centre_index, len(upper_chips)] = self._classify_ring(
                        blurred_image, ring_detector, centre, upper_chips, scale
                    )
                result = result_cache[centre_index, len(upper_chips)]
                if result and result[1] >= min_fit:
                    chips.append(result[0])
                    del pending_centres[centre_index]
        return chips

    def _classify_ring(
        self,
        blurred_image: ImageArray,
        ring_detector: RingDetector,
        centre: Array,
        upper_chips: list[ChipDetection],
        scale: float,
    ) -> tuple[ChipDetection, float] | None:
        round_result = self._fit_chip(blurred_image, ring_detector, centre, upper_chips, scale, is_square=False)
        if not upper_chips or (round_result and round_result[0].is_confident):
            return round_result
        square_result = self._fit_chip(blurred_image, ring_detector, centre, upper_chips, scale, is_square=True)
        min_fit = max(_MIN_FIT_UNDER_SQUARE, round_result[1] if round_result else 0)
        is_better = (
            square_result and square_result[1] >= min_fit and square_result[0].visible >= _NARROW_VISIBLE_FRACTION
        )
        return square_result if is_better else round_result

    def _get_occlusion_mask(self, chip: ChipDetection, positions: Array, scale: float, is_square: bool) -> Array:
        offsets = (positions - chip.centre) / scale
        if not is_square:
            return np.asarray(np.square(offsets).sum(axis=-1) <= (self._radius_mm + _ROUND_MARGIN_MM) ** 2)
        cos, sin = math.cos(chip.rotation), math.sin(chip.rotation)
        return np.asarray(abs(offsets @ [[cos, -sin], [sin, cos]]).max(axis=-1) <= self._radius_mm + _SQUARE_MARGIN_MM)

    def _fit_chip(
        self,
        blurred_image: ImageArray,
        ring_detector: RingDetector,
        centre: Array,
        upper_chips: list[ChipDetection],
        scale: float,
        is_square: bool,
    ) -> tuple[ChipDetection, float] | None:
        """Return the most likely chip at `centre` and its fit, or None."""

        def get_visibility(positions: Array) -> Array:
            visibility_mask = ((positions >= 0) & (positions <= np.array(blurred_image.shape[1::-1]) - 1)).all(axis=-1)
            for upper_chip in upper_chips:
                visibility_mask &= ~self._get_occlusion_mask(upper_chip, positions, scale, is_square)
            return np.asarray(visibility_mask)

        support = ring_detector.measure_support(centre)[get_visibility(ring_detector.get_ring_points(centre))]
        if len(support) < _MIN_RING_FRACTION * ANGLE_COUNT or support.mean() < _MIN_RING_SUPPORT:
            return None
        positions = centre + self._polar_offsets_mm * scale
        weights = self._area_weights * get_visibility(positions)
        visible_fraction = min(1.0, float(weights.sum()))
        is_continuous = np.percentile(support, 10) >= _MIN_CONTINUOUS_SUPPORT
        if visible_fraction < _MIN_VISIBLE_FRACTION or (
            visible_fraction < _NARROW_VISIBLE_FRACTION and not is_continuous
        ):
            return None
        labels, fit, is_distinct, (offset_x, offset_y), rotation = self._fit_face(
            blurred_image, positions, weights, scale
        )
        is_confident = is_distinct and fit >= _MIN_CONFIDENT_FIT and visible_fraction >= _MIN_CONFIDENT_VISIBLE_FRACTION
        point = float(centre[0] + offset_x * scale), float(centre[1] + offset_y * scale)
        has_strong_ring = support.mean() >= _STRONG_RING_SUPPORT and (
            visible_fraction >= _MAJORITY_VISIBLE_FRACTION or (is_continuous and fit >= _MIN_FIT_WITH_STRONG_RING)
        )
        if has_strong_ring and fit < _MIN_FIT:
            point = (float(centre[0]), float(centre[1]))
            fit = _MIN_FIT
        return ChipDetection(labels[0], is_confident, point, tuple(labels[1:4]), visible_fraction, rotation), fit

    def _fit_face(self, blurred_image: ImageArray, positions: Array, weights: Array, scale: float) -> _FaceFit:
        """Classify the face at `positions`, and again at the fitted offset if only that gives a confident fit.

        A fit is linear in the offset, so it fails if the ring's centre is inexact. An occluded face is not moved,
        because a small part of a face matches some template at some offset.
        """
        first_result = result = self._classify_face(sample_image(blurred_image, positions), weights)
        for _ in range(_MAX_REFIT_COUNT if weights.all() else 0):
            if not _MIN_FIT_WITH_STRONG_RING <= result.fit < _MIN_CONFIDENT_FIT:
                break
            refit = self._classify_face(sample_image(blurred_image, positions + result.offset_mm * scale), weights)
            result = refit._replace(offset_mm=result.offset_mm + refit.offset_mm)
        return result if result.fit >= _MIN_CONFIDENT_FIT else first_result

    def _classify_face(self, face: Array, weights: Array) -> _FaceFit:
        face, visibility_mask = face.astype(np.float32), weights > 0
        # White balance.
        face = face / np.maximum(np.percentile(face[visibility_mask], 96, axis=0), 1).astype(np.float32)
        shortlist, rotation_indices = self._select_shortlist(face, weights)
        bases = np.array(
            [
                np.roll(self._bases[label], rotation, axis=2)
                for label, rotation in zip(shortlist, rotation_indices, strict=True)
            ]
        )
        root_weights = np.repeat(np.sqrt(weights / 3), 3)
        observed_values = face.ravel() * root_weights
        predictions, coefficients = _fit_templates(
            bases.reshape(*bases.shape[:2], -1) * root_weights, observed_values, float(weights.sum())
        )
        errors = np.square(predictions - observed_values).sum(axis=1)
        best_index, *alternative_indices = order = np.argsort(errors)
        differences = np.square(predictions[alternative_indices] - predictions[best_index]).sum(axis=1) + 1e-9
        projections = (1 - (errors[alternative_indices] - errors[best_index]) / differences) / 2
        is_distinct = bool(
            (projections < _MAX_ALTERNATIVE_PROJECTION).all()
            and (differences > _MIN_TEMPLATE_SEPARATION * errors[best_index]).all()
        )
        variance = (
            np.square(
                observed_values - root_weights * (observed_values @ root_weights) / (root_weights @ root_weights)
            ).sum()
            + 1e-9
        )
        cos, sin = RADIAL_DIRECTIONS[rotation_indices[best_index]]
        shift = np.array([[cos, -sin], [sin, cos]]) @ coefficients[best_index, :2]
        labels = [self._labels[label] for label in shortlist[order]]
        return _FaceFit(labels, float(1 - errors[best_index] / variance), is_distinct, shift, math.atan2(sin, cos))

    def _select_shortlist(self, face: Array, weights: Array) -> tuple[Array, Array]:
        """Return the indices of the labels nearest to `face`, and the best rotation index of each."""
        cross_spectra = np.einsum("lrfc,rfc->lf", self._spectra, np.fft.rfft(face * weights[..., None], axis=1))
        energy_spectra = np.einsum("lrf,rf->lf", self._square_spectra, np.fft.rfft(weights, axis=1))
        errors = np.fft.irfft(energy_spectra - 2 * cross_spectra, ANGLE_COUNT)
        shortlist = np.argsort(errors.min(axis=1))[:_SHORTLIST_LENGTH]
        return shortlist, errors[shortlist].argmin(axis=1)

    def _build_basis(self, face: ImageArray) -> Array:
        """Return the polar template of `face`, followed by its printer and camera perturbations."""
        scale = len(face) / (2 * self._radius_mm)
        colours = face[..., :3].astype(np.float32) / 255
        sharp_image, blurred_image = (
            cv2.GaussianBlur(colours, (0, 0), sigma_mm * scale) for sigma_mm in _CAMERA_SIGMAS_MM
        )
        blended_image = (sharp_image + blurred_image) / 2

        def sample_polar(image: Array, displacement: Array | float = 0.0) -> Array:
            return sample_image(image, (len(face) - 1) / 2 + (self._polar_offsets_mm - displacement) * scale)

        template = sample_polar(blended_image)
        radial_offsets = self._polar_offsets_mm / self._face_radius_mm
        displacements = (np.array([1, 0]), np.array([0, 1]), radial_offsets, radial_offsets[..., ::-1] * (-1, 1))
        return np.array(
            [
                template,
                *(
                    sample_polar(blended_image, displacement / 2) - sample_polar(blended_image, -displacement / 2)
                    for displacement in displacements
                ),
                sample_polar(sharp_image) - sample_polar(blurred_image),
                1 - template,
                template - template.mean(axis=2, keepdims=True),
                *(template * channel for channel in np.eye(3)),
                *(template * radial_offsets[..., [axis]] for axis in range(2)),
            ],
            np.float32,
        )


# Penalty per perturbation, in the order of `_build_basis`: x, y, scale, rotation; blur, ink density, saturation; three
# white balance gains; two illumination gradients.
_REGULARISATION = np.diag([*[0.0004] * 4, 0.0005, 0.004, 0.004, *[0.01] * 3, *[0.01] * 2])


def _fit_templates(bases: Array, observed_values: Array, visible_fraction: float) -> tuple[Array, Array]:
    """Fit each template to `observed_values` by regularised least squares.

    Return the predictions and the coefficients.
    """
    template = bases[:, 0]
    perturbations = bases[:, 1:]
    gram_matrix = perturbations @ perturbations.transpose(0, 2, 1) + _REGULARISATION * visible_fraction
    coefficients = np.linalg.solve(gram_matrix, perturbations @ (observed_values - template)[..., None])[..., 0].astype(
        np.float32
    )
    return template + (coefficients[:, None] @ perturbations)[:, 0], coefficients
