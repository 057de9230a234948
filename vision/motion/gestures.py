"""Segment motion into gestures, to tell a carried piece from one that left the table and came back."""

import numpy as np

from vision.geometry.regions import ConnectedComponents, Mask, dilate_mask

_GAP_CELLS = 4  # between two parts of one gesture in one frame
_SPEED_CELLS_PER_SECOND = 150  # of a hand: 0.6 m/s on the mat
_MAX_FRAME_INTERVAL_SECONDS = 0.5  # a longer one counts as this


class GestureMap:
    """For each cell, the start time of the last gesture over it. A gesture is activity connected in space and time."""

    def __init__(self, empty_mask: Mask) -> None:
        self._timestamp = -np.inf
        self._active_mask = empty_mask
        self._start_times = np.full(empty_mask.shape, -np.inf)

    def update(self, timestamp: float, active_mask: Mask) -> None:
        """Continue the gestures that can have reached `active_mask`, and start one in each other component."""
        interval_seconds, self._timestamp = min(timestamp - self._timestamp, _MAX_FRAME_INTERVAL_SECONDS), timestamp
        previous_mask, self._active_mask = self._active_mask, dilate_mask(active_mask, _GAP_CELLS)
        if active_mask.any():
            reach_cells = max(0, round(_SPEED_CELLS_PER_SECOND * interval_seconds) - 2 * _GAP_CELLS)
            previous_times = np.where(previous_mask, self._start_times, timestamp)
            for component in ConnectedComponents(self._active_mask).get_masks():
                self._start_times[component] = previous_times[dilate_mask(component, reach_cells)].min()

    def get_start_time(self, mask: Mask) -> float:
        return float(np.median(self._start_times[mask]))
