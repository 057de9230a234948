"""Detect moving and settled cells in the greyscale preview stream."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import ImageArray
from vision.geometry.regions import Mask, count_pixels, dilate_mask, remove_specks

SETTLE_SECONDS = 0.12  # four frames at 30 fps
_MIN_LOG_CHANGE = 0.07  # in log brightness
_CONTRAST_TOLERANCE = 0.2  # fraction of the local contrast that camera shake or compression can change
_NOISE_SIGMAS = 4.5
_BLACK_OFFSET = 12  # added to every level, so that noise in dark areas does not give large ratios


def _get_detail(grey_image: ImageArray) -> NDArray[Any]:
    """Return log brightness minus its local mean, which is nearly invariant to exposure, mains flicker and soft
    shadows.
    """
    log_image = cv2.log(grey_image.astype(np.float32) + _BLACK_OFFSET)
    return np.asarray(log_image - cv2.blur(log_image, (5, 5)))


class MotionDetector:
    """Compares each cell with its value when it last moved, so that slow movement is also detected."""

    def __init__(self, timestamp: float, cells: ImageArray) -> None:
        self.timestamp = self.last_motion_time = timestamp
        self._current_detail = _get_detail(cells)
        self._reference_detail, self._examined_detail, self._thresholds = (
            self._current_detail.copy(),
            self._current_detail.copy(),
            np.zeros_like(self._current_detail),
        )
        self.motion_times = np.full(cells.shape, timestamp - SETTLE_SECONDS)
        self._motion_start_times = self.motion_times.copy()
        self.change_times = self.motion_times.copy()  # like `motion_times`, but not set by `mark_dirty`
        self.motion_mask: Mask = np.zeros(cells.shape, bool)
        self.dirty_mask = self.motion_mask.copy()  # cells that have moved since they were last examined

    def update(self, timestamp: float, cells: ImageArray, valid_mask: Mask) -> None:
        self.timestamp = timestamp
        self._current_detail = _get_detail(cells)
        changed_mask = self._detect_changes(cells) & valid_mask
        if changed_mask.any():
            self._motion_start_times[changed_mask & ~self.motion_mask] = self.last_motion_time = timestamp
            self.motion_times[changed_mask] = self.change_times[changed_mask] = timestamp
            self.dirty_mask |= changed_mask
        elif not self.motion_mask.any():
            return
        np.copyto(self._reference_detail, self._current_detail, where=dilate_mask(self.motion_mask | changed_mask, 1))
        self.motion_mask = self.motion_times > timestamp - SETTLE_SECONDS
        # otherwise noise would trigger cells that a shadow left just below the threshold
        if not self.motion_mask.any():
            self._reference_detail = self._current_detail.copy()

    def _detect_changes(self, cells: ImageArray) -> Mask:
        difference = cv2.absdiff(self._current_detail, self._reference_detail)
        if cv2.minMaxLoc(difference)[1] < _MIN_LOG_CHANGE:
            return np.zeros_like(self.motion_mask)
        brightness = cv2.blur(cells, (3, 3)).astype(np.float32) + _BLACK_OFFSET
        levels = (difference[::5, ::5] * brightness[::5, ::5]).ravel()
        noise = 1.5 * np.partition(levels, levels.size // 2)[levels.size // 2]
        contrast = cv2.morphologyEx(self._reference_detail, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self._thresholds = (
            np.maximum(_NOISE_SIGMAS * noise / brightness, _MIN_LOG_CHANGE) + _CONTRAST_TOLERANCE * contrast
        )
        return remove_specks(difference > self._thresholds)

    def mark_dirty(self, mask: Mask) -> None:
        """Mark `mask` as dirty, for changes that are visible in the full image but not in the preview."""
        mask = mask & ~dilate_mask(self.dirty_mask, 1)
        self.motion_times[mask] = self.timestamp - SETTLE_SECONDS
        self.dirty_mask |= mask

    def get_settled_mask(self) -> Mask:
        """Return the cells of `dirty_mask` that are more than 3 cells from any cell of `motion_mask`."""
        return np.asarray(self.dirty_mask & ~dilate_mask(self.motion_mask, 3))

    def get_sustained_motion_mask(self, seconds: float) -> Mask:
        return np.asarray(self.motion_mask & (self._motion_start_times < self.timestamp - seconds))

    def get_new_detail_mask(self) -> Mask:
        """Return the cells whose detail has increased since they were last examined.

        A sleeve that moves along its own axis causes no increase.
        """
        changed_mask = cv2.absdiff(self._current_detail, self._examined_detail) > self._thresholds
        return remove_specks(changed_mask & (np.abs(self._current_detail) > _MIN_LOG_CHANGE + self._thresholds))

    def mark_examined(self, mask: Mask) -> None:
        self.dirty_mask &= ~mask | self.motion_mask
        self._motion_start_times[mask] = self.timestamp
        np.copyto(self._examined_detail, self._current_detail, where=dilate_mask(mask, 1))

    def get_still_time(self, mask: Mask, quantile: float = 0.6) -> float:
        """Return the time since which `quantile` of the textured cells of `mask` have been still.

        A finger may be moving over the others.
        """
        textured_mask = mask & (np.abs(self._current_detail) > 2 * _MIN_LOG_CHANGE)
        times = np.sort(self.motion_times[textured_mask if count_pixels(textured_mask) >= 4 else mask])
        return float(times[int(quantile * len(times))]) if len(times) else self.timestamp
