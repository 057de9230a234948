"""Decide which regions a reader must read, and when. Reading is the pipeline's largest cost.

Foreground with marks is read as soon as it settles, for a low latency. Whatever that misses is left to reconciliation.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vision.geometry.plane import CELL_SIZE, TablePlane
from vision.geometry.regions import ConnectedComponents, Mask, Rect, count_pixels, dilate_mask
from vision.motion.detector import MotionDetector
from vision.tracking.background_model import BackgroundModel
from vision.tracking.config import ScheduleConfig

# Fractions of a piece's size.
_MARK_SIZE = 0.14
_MIN_EXTENT = 0.5  # of a change that could be a piece
_MIN_MARGIN = 0.35  # around a region
_MAX_LENGTH = 1.45  # of a piece along either axis


@dataclass(frozen=True)
class Region:
    rect: Rect  # to read, in plane pixels
    cell_mask: Mask  # the cells for which it is read


class ReadScheduler:
    """The queue of one reader: for each cell, whether it is pending and how often it has been read."""

    def __init__(
        self, plane: TablePlane, motion: MotionDetector, background: BackgroundModel, config: ScheduleConfig
    ) -> None:
        self._plane = plane
        self._motion = motion
        self._background = background
        self._config = config
        self.allowed_mask = plane.table_mask
        self.pending_mask = plane.empty_mask.copy()
        self._forced_mask = plane.empty_mask.copy()  # pending even without foreground
        self._attempt_counts = np.zeros(plane.empty_mask.shape, np.uint8)
        self._retry_times = np.full(plane.empty_mask.shape, -np.inf)
        self._moving_read_time = -math.inf  # most such reads find only a hand, so their rate is limited
        self._queued_regions: list[Region] = []
        self.deferred_time = math.inf  # when the earliest of the pending regions is due
        self.has_deferred_marks = False  # a deferred, unread region has marks, so it probably holds a piece

    @property
    def due_time(self) -> float:
        """The earliest timestamp, in seconds, at which `pop_region` may return a region."""
        return -math.inf if self._queued_regions else self.deferred_time

    @property
    def unread_mask(self) -> Mask:
        return np.asarray(np.logical_or.reduce([self.pending_mask, *(r.cell_mask for r in self._queued_regions)]))

    def select_plausible(self, mask: Mask, piece_size: float) -> Mask:
        """Return the allowed components of `mask` that are large enough to be part of a piece."""
        components = ConnectedComponents(dilate_mask(mask & self.allowed_mask, 2)).get_masks()
        masks = [component & mask for component in components if self._could_hold_piece(component & mask, piece_size)]
        return np.asarray(np.logical_or.reduce([self._plane.empty_mask, *masks]))

    def request_region(self, mask: Mask, piece_size: float) -> None:
        """Queue one read of `mask`, which follows those of the foreground."""
        self._queued_regions.append(Region(self._get_rect(mask, piece_size), mask))

    def request_settled(self, settled_mask: Mask) -> None:
        """Queue the foreground in `settled_mask`, and dequeue the moving cells until they have settled again."""
        self.pending_mask = self.pending_mask & ~self._motion.motion_mask | settled_mask
        self._attempt_counts[settled_mask] = 0
        self._retry_times[settled_mask] = -np.inf

    def request_forced(self, mask: Mask) -> None:
        """Queue `mask`, whether or not it is foreground."""
        self._forced_mask |= mask
        self.pending_mask |= mask & ~self._motion.motion_mask

    def request_retry(self, mask: Mask, max_attempts: int) -> None:
        """Queue the cells of `mask` with fewer than `max_attempts` reads. Noise may have corrupted the last one."""
        mask = mask & (self._attempt_counts < max_attempts)
        if mask.any():
            self._retry_times[mask] = retry_time = self._motion.timestamp + self._config.retry_delay_seconds
            self.deferred_time = min(self.deferred_time, retry_time)
            self.request_forced(mask)

    def cancel(self, mask: Mask) -> None:
        self.pending_mask &= ~mask
        self._forced_mask &= ~mask

    def pop_region(self, known_mask: Mask, piece_size: float) -> Region | None:
        """Return a region that is due, or None. `known_mask` covers the pieces that are known to be present."""
        self.pending_mask &= (self._background.foreground_mask & ~known_mask | self._forced_mask) & self.allowed_mask
        if region := self._pop_pending_region(piece_size):
            self._record_attempt(region.cell_mask)
        elif self._queued_regions:
            region = self._queued_regions.pop()
            # A retry needs a later frame than the one that failed.
            self._record_attempt(region.cell_mask & (self._retry_times <= self._motion.timestamp))
        return region

    def _record_attempt(self, mask: Mask) -> None:
        self._attempt_counts += mask & self.pending_mask
        self.cancel(mask)

    def _pop_pending_region(self, size: float) -> Region | None:
        motion = self._motion
        self.deferred_time, self.has_deferred_marks = math.inf, False
        radius = round(_MIN_MARGIN * size / CELL_SIZE)
        for group_mask in self._find_groups(size, radius):
            due_time = float(np.median(self._retry_times[group_mask]))
            if is_moving := (group_mask & motion.motion_mask).any():  # it was queued because it does not settle
                due_time = max(due_time, self._moving_read_time + self._config.settle_timeout_seconds)
            else:
                delay = self._config.handled_delay_seconds * (dilate_mask(group_mask, 5) & motion.motion_mask).any()
                due_time = max(due_time, motion.get_still_time(group_mask) + delay)
            if due_time <= motion.timestamp:
                self._moving_read_time = motion.timestamp if is_moving else self._moving_read_time
                cell_mask = dilate_mask(group_mask, radius + 1) & self.pending_mask
                return Region(self._get_rect(group_mask, size), cell_mask)
            self.deferred_time = min(self.deferred_time, due_time)
            self.has_deferred_marks |= not (is_moving or np.median(self._attempt_counts[group_mask]))
        return None

    def _find_groups(self, size: float, radius: int) -> Iterator[Mask]:
        """Yield each group of pending cells with marks, at most 2 * `radius` apart, that could be a piece of `size`."""
        if not self.pending_mask.any():
            return
        changed_mask = self._background.foreground_mask | self._forced_mask
        mark_mask = self._background.find_marks(self.pending_mask, _MARK_SIZE * size)
        mark_mask |= self.pending_mask & np.isfinite(self._retry_times)
        for component in ConnectedComponents(dilate_mask(mark_mask, radius)).get_masks():
            group_mask = component & mark_mask
            if count_pixels(group_mask) >= radius and self._could_hold_piece(component & changed_mask, size):
                yield group_mask

    def _could_hold_piece(self, mask: Mask, size: float) -> bool:
        return max(self._plane.get_bounding_rect(mask).size) >= _MIN_EXTENT * size

    def _get_rect(self, group_mask: Mask, size: float) -> Rect:
        """Return the smallest rectangle that contains any piece of `size` to which the cells could belong."""
        rect = self._plane.get_bounding_rect(group_mask)
        margins = np.maximum(_MAX_LENGTH * size - np.array(rect.size), _MIN_MARGIN * size)
        return Rect.from_points([rect.corners[0] - margins, rect.corners[2] + margins], 0, self._plane.size)
