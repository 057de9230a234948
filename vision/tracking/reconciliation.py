"""Schedule the reads that correct tracking errors. They depend on neither the background model nor the tracks."""

import math
from itertools import cycle

import cv2
import numpy as np

from vision.geometry.plane import CELL_SIZE, TablePlane
from vision.geometry.regions import Mask, Rect, dilate_mask
from vision.motion.detector import MotionDetector
from vision.tracking.background_model import BackgroundModel, expand_to_pixels
from vision.tracking.capture import Capture
from vision.tracking.config import ScheduleConfig

_TILE_CELLS = 82  # the side of one read, which limits its memory
_MIN_TILE_SIDE = 5  # in piece sizes, so that little is read twice in the margins


class ReconciliationSchedule:
    """For one reader, when each cell was last reconciled, and its image at that time.

    A cell that has moved since is stale. It is read again if its image differs, since otherwise the result would not.
    """

    def __init__(
        self, plane: TablePlane, motion: MotionDetector, background: BackgroundModel, config: ScheduleConfig
    ) -> None:
        self._plane = plane
        self._motion = motion
        self._background = background
        self._config = config
        self._reconciled_times = np.full(plane.empty_mask.shape, motion.timestamp)
        self._reconciled_overview = background.capture.compensated_overview.copy()
        self._audit_tiles = cycle(self._split_into_tiles(plane.table_mask, _TILE_CELLS))
        self._audit_time = motion.timestamp + config.audit_interval_seconds

    @property
    def stale_mask(self) -> Mask:
        stale_mask = (self._motion.motion_times > self._reconciled_times) & self._plane.table_mask
        return np.asarray(stale_mask & ~self._background.ignored_mask)

    @property
    def due_time(self) -> float:
        """The timestamp, in seconds, from which `pop_stale_cells` should be called."""
        oldest_time = float(self._motion.motion_times[self.stale_mask].min(initial=math.inf))
        return min(self._audit_time, oldest_time + self._config.reconcile_delay_seconds)

    def invalidate(self, mask: Mask) -> None:
        """Have `mask` read again, whether or not its image differs."""
        self._reconciled_times[mask] = -np.inf

    def record_read(self, mask: Mask, capture: Capture) -> None:
        """Record that `mask` was read conclusively in `capture`, so that it is read again only if its image changes."""
        cv2.copyTo(capture.compensated_overview, expand_to_pixels(mask), self._reconciled_overview)

    def pop_stale_cells(self) -> tuple[Mask, Mask]:
        """Return the stale cells that are at rest, and those of them that must be read, and mark all as reconciled.

        Taking them together bounds the rate of reads on a busy table.
        """
        motion, config = self._motion, self._config
        if self._audit_time <= motion.timestamp:
            self._audit_time = motion.timestamp + config.audit_interval_seconds
            self.invalidate(next(self._audit_tiles))
        stale_mask = self.stale_mask & (motion.motion_times + config.handled_delay_seconds <= motion.timestamp)
        changed_mask = self._background.exchange_cells(dilate_mask(stale_mask, 1), self._reconciled_overview)
        changed_mask |= stale_mask & np.isinf(self._reconciled_times)
        self._reconciled_times[stale_mask] = motion.timestamp - config.handled_delay_seconds
        return stale_mask, changed_mask

    def split_for_reading(self, mask: Mask, piece_size: float) -> list[Mask]:
        return self._split_into_tiles(mask, max(_TILE_CELLS, round(_MIN_TILE_SIDE * piece_size / CELL_SIZE)))

    def _split_into_tiles(self, mask: Mask, max_side_cells: int) -> list[Mask]:
        tiles = Rect.from_mask(mask, 0, self._plane.grid_size).split_into_tiles(max_side_cells)
        return [tile_mask for tile in tiles if (tile_mask := tile.to_mask(self._plane.grid_size) & mask).any()]
