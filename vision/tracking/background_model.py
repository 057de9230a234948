"""Foreground and hand masks. They determine the regions and times of reads, never the presence of a piece."""

import cv2
import numpy as np

from vision.channels import get_min_channel
from vision.detections import ImageArray
from vision.geometry.plane import CELL_SIZE, OVERVIEW_SCALE, TablePlane
from vision.geometry.regions import (
    ConnectedComponents,
    Mask,
    Rect,
    count_pixels,
    dilate_mask,
    erode_mask,
    get_coverage,
    remove_specks,
)
from vision.motion.detector import MotionDetector
from vision.motion.illumination import IlluminationModel, Noise, estimate_noise, get_difference_mask
from vision.tracking.capture import Capture, extract_overview_crops
from vision.tracking.config import BackgroundConfig
from vision.tracking.track import Detection

_PIXELS_PER_CELL = CELL_SIZE // OVERVIEW_SCALE
_MARK_CONTRAST = 0.2  # of a mark, as a fraction of the brightness around it
_MIN_MARK_LEVELS = 8
_SMOOTHING_PIXELS = 0.7  # of the plane


class BackgroundModel:
    """Holds two background images of the table with its tracked pieces, in the illumination of the first frame.

    Stationary foreground is merged into the recent one after `absorb_seconds`, and into the stable one after
    `stable_seconds`. Foreground must differ from both, so removing a stationary object leaves no false foreground.
    """

    def __init__(self, plane: TablePlane, motion: MotionDetector, image: ImageArray, config: BackgroundConfig) -> None:
        self._plane = plane
        self._motion = motion
        self._config = config
        overview = plane.rectify_overview(image)
        self.capture = Capture(motion.timestamp, plane.freeze(), image, overview, overview)  # the latest
        self._recent = overview.copy()
        self._stable = overview.copy()
        self._bare = overview.copy()  # without the pieces that have arrived since the first frame
        self._white_level = float(np.percentile(overview[::4, ::4], 99)) + 1
        self._noise: Noise = (0, 0, 0)
        self._unseen_mask = ~plane.valid_mask  # until a swaying camera shows it
        self._absorbed_mask = plane.empty_mask  # where the two overviews differ
        self.initial_mask = plane.valid_mask.copy()  # where the background is still that of the first frame
        self.foreground_mask = plane.empty_mask.copy()
        self.hand_mask = plane.empty_mask
        self.ignored_mask = plane.empty_mask  # the dial, whose arrow turns

    @property
    def needs_absorbing(self) -> bool:
        return bool(self.foreground_mask.any() or self._absorbed_mask.any())

    @property
    def is_noisy(self) -> bool:
        """Whether the noise of the latest capture exceeds `max_noise_fraction`."""
        return max(self._noise) / self._white_level > self._config.max_noise_fraction

    def update(self, image: ImageArray, changed_mask: Mask) -> float:
        """Capture `image`, update the foreground in `changed_mask`, and return the gain of the illumination.

        If the gain is outside the range of `max_gain`, the model is left unchanged.
        """
        plane, motion = self._plane, self._motion
        overview = plane.rectify_overview(image)
        illumination = IlluminationModel(self._recent, overview)
        if 1 / self._config.max_gain < illumination.dimming < self._config.max_gain:
            compensated_overview = illumination.compensate_image(overview)
            self.capture = Capture(motion.timestamp, plane.freeze(), image, overview, compensated_overview)
            self._noise = estimate_noise(compensated_overview, self._recent)
            revealed_mask = self._unseen_mask & plane.valid_mask & ~motion.motion_mask
            self._unseen_mask &= ~revealed_mask
            self.store(revealed_mask)
            previous_mask = self.foreground_mask.copy()
            self._subtract(changed_mask | previous_mask)
            motion.mark_dirty(self.foreground_mask & ~dilate_mask(previous_mask, 2))
        return illumination.dimming

    def store(self, mask: Mask, capture: Capture | None = None) -> None:
        """Make the cells of `mask` in `capture`, by default the latest, part of both backgrounds."""
        self._copy_cells(mask, [(capture or self.capture).compensated_overview] * 2)

    def copy_backgrounds(self) -> list[ImageArray]:
        return [self._recent.copy(), self._stable.copy()]

    def restore(self, mask: Mask, backgrounds: list[ImageArray]) -> None:
        """Reset the cells of `mask` to `backgrounds`, a result of `copy_backgrounds`."""
        self._copy_cells(mask, backgrounds)

    def record_bare(self, mask: Mask) -> None:
        """Remember the background in `mask`, which has no tracked piece, as the bare table."""
        cv2.copyTo(self._recent, expand_to_pixels(mask), self._bare)

    def exchange_cells(self, mask: Mask, overview: ImageArray) -> Mask:
        """Copy the cells of `mask` from the latest capture into `overview`, and return those that differed."""
        changed_mask = self._compare_cells(mask, overview)
        cv2.copyTo(self.capture.compensated_overview, expand_to_pixels(mask), overview)
        return changed_mask

    def absorb(self, protected_mask: Mask) -> None:
        """Merge foreground outside `protected_mask` into the background after `absorb_seconds` without motion."""
        motion = self._motion
        still_seconds = motion.timestamp - motion.motion_times
        busy_mask = dilate_mask((still_seconds < self._config.absorb_seconds) | motion.dirty_mask, 2) | protected_mask
        absorbed_mask = dilate_mask(self.foreground_mask, 1) & ~busy_mask
        self._copy_cells(absorbed_mask, [self.capture.compensated_overview, self._stable])
        stable_mask = self._absorbed_mask & ~busy_mask & (still_seconds > self._config.stable_seconds)
        self.store(stable_mask)
        self._absorbed_mask = (self._absorbed_mask | absorbed_mask) & ~stable_mask

    def update_hand_mask(self, piece_mask: Mask) -> None:
        """Set `hand_mask` to the foreground outside `piece_mask` that is larger than a card or touches the border."""
        plane, min_count = self._plane, self._config.min_hand_cell_count
        self.hand_mask = plane.empty_mask
        candidate_mask = dilate_mask(self.foreground_mask & ~piece_mask, 2)
        if count_pixels(candidate_mask) < min_count // 3:
            return
        active_mask = self._motion.motion_times > self._motion.timestamp - self._config.absorb_seconds
        border_mask = ~erode_mask(plane.table_mask & plane.valid_mask, 1)
        for component in ConnectedComponents(candidate_mask).get_masks(min_count // 3):
            min_body_count = min_count / (8 if (component & border_mask).any() else 1)
            if count_pixels(component & active_mask) > 8 and count_pixels(erode_mask(component, 3)) > min_body_count:
                self.hand_mask = self.hand_mask | component

    def is_touched(self, mask: Mask) -> bool:
        return bool(self.hand_mask.any() and (dilate_mask(mask, 2) & self.hand_mask).any())

    def is_surrounded(self, detection: Detection) -> bool:
        """Return whether foreground covers more than `min_surrounded_fraction` of the ring around `detection`.

        That indicates a die in a hand or a pattern on a sleeve.
        """
        mask = self._plane.get_cell_mask(detection.outline)
        radius = round(detection.size / CELL_SIZE) if detection.kind == "die" else 2
        ring_mask = dilate_mask(mask, radius + 2) & ~dilate_mask(mask, radius) & self._plane.valid_mask
        return get_coverage(self.foreground_mask, ring_mask) > self._config.min_surrounded_fraction

    def find_marks(self, mask: Mask, mark_size: float) -> Mask:
        """Return the cells of `mask` with high-contrast features of up to `mark_size` pixels.

        Pieces have many such features, and arms have few.
        """
        if not mask.any():
            return mask
        cell_rect, rect = self._get_rects(mask, mark_size)
        darkest = get_min_channel(rect.crop_image(self.capture.compensated_overview))
        kernel = np.ones((max(round(mark_size / OVERVIEW_SCALE), 5) | 1,) * 2, np.uint8)
        closed, opened = (cv2.morphologyEx(darkest, mode, kernel) for mode in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
        threshold = cv2.convertScaleAbs(closed, alpha=_MARK_CONTRAST, beta=_MIN_MARK_LEVELS + 2 * max(self._noise))
        mark_mask = self._plane.empty_mask.copy()
        cell_rect.crop_image(mark_mask)[:] = _reduce_to_cells(cv2.max(closed - darkest, darkest - opened) > threshold)
        return np.asarray(mark_mask & mask)

    def extract_crops(self, detection: Detection) -> ImageArray:
        """Return the (detail, context) crops of the recent background at the position of `detection`."""
        return extract_overview_crops(self._recent, detection)

    def extract_bare_crops(self, detection: Detection) -> ImageArray:
        """Return the (detail, context) crops of the bare table at the position of `detection`."""
        return extract_overview_crops(self._bare, detection)

    def get_smoothing_sigma(self) -> float:
        """Return the blur sigma for the readers' input in image pixels, or 0 unless `is_noisy`.

        Noise degrades pip detection more than blur does.
        """
        return self.is_noisy * _SMOOTHING_PIXELS * self._plane.calibration.transform.scale / self._plane.px_per_mm

    def _compare_cells(self, mask: Mask, overview: ImageArray) -> Mask:
        """Return the cells of `mask` in which the latest capture differs from `overview`."""
        changed_mask = self._plane.empty_mask.copy()
        cell_rect, rect = self._get_rects(mask, CELL_SIZE)
        images = rect.crop_image(self.capture.compensated_overview), rect.crop_image(overview)
        cell_rect.crop_image(changed_mask)[:] = _reduce_to_cells(get_difference_mask(*images, self._noise))
        return np.asarray(remove_specks(changed_mask, 3) & mask & self._plane.valid_mask)

    def _copy_cells(self, mask: Mask, sources: list[ImageArray]) -> None:
        """Copy the cells of `mask` from `sources` into the recent and the stable background, in that order."""
        if not mask.any():
            return
        cell_rect, rect = self._get_rects(mask)
        pixel_mask = expand_to_pixels(cell_rect.crop_image(mask))
        for source, background in zip(sources, (self._recent, self._stable), strict=True):
            cv2.copyTo(rect.crop_image(source), pixel_mask, rect.crop_image(background))
        self.initial_mask &= ~mask
        self._subtract(mask)

    def _subtract(self, mask: Mask) -> None:
        """Recompute the foreground in the bounding rectangle of `mask`."""
        if not mask.any():
            return
        cell_rect, rect = self._get_rects(mask, 3 * CELL_SIZE)
        overview = rect.crop_image(self.capture.compensated_overview)
        difference_mask = get_difference_mask(overview, rect.crop_image(self._recent), self._noise)
        if cell_rect.crop_image(self._absorbed_mask).any():
            difference_mask &= get_difference_mask(overview, rect.crop_image(self._stable), self._noise)
        valid_mask = cell_rect.crop_image(self._plane.valid_mask) & ~cell_rect.crop_image(self.ignored_mask)
        cell_rect.crop_image(self.foreground_mask)[:] = remove_specks(_reduce_to_cells(difference_mask), 3) & valid_mask

    def _get_rects(self, mask: Mask, margin: float = 0) -> tuple[Rect, Rect]:
        """Return the bounding rectangle of `mask` plus `margin` plane pixels, in cells and in overview pixels."""
        cell_rect = Rect.from_mask(mask, margin / CELL_SIZE, self._plane.grid_size)
        return cell_rect, Rect(*(_PIXELS_PER_CELL * edge for edge in cell_rect))


def expand_to_pixels(cell_mask: Mask) -> ImageArray:
    return cell_mask.view(np.uint8).repeat(_PIXELS_PER_CELL, axis=0).repeat(_PIXELS_PER_CELL, axis=1)


def _reduce_to_cells(pixel_mask: Mask) -> Mask:
    """Return the cells that contain any pixel of `pixel_mask`."""
    kernel = np.ones((_PIXELS_PER_CELL, _PIXELS_PER_CELL), np.uint8)
    dilated_mask = cv2.dilate(pixel_mask.view(np.uint8), kernel, anchor=(0, 0))
    return np.asarray(dilated_mask[::_PIXELS_PER_CELL, ::_PIXELS_PER_CELL] > 0)
