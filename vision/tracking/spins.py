"""Track the spinner's arrow: started, stopped or only pushed."""

from collections.abc import Callable

import numpy as np

from vision.detections import ImageArray
from vision.events import ArrowStarted, ArrowStopped, VisionEvent
from vision.geometry.camera_model import Points
from vision.geometry.plane import TablePlane
from vision.geometry.regions import MAJORITY, create_circle
from vision.motion.detector import MotionDetector
from vision.tracking.detectors import ArrowReadFunction

_SECTOR_COUNT = 12
_MIN_SWEPT_SECTORS = 9  # that the arrow must sweep within _SWEEP_WINDOW_SECONDS
_SWEEP_WINDOW_SECONDS = 1.0
_SETTLE_SECONDS = 0.2  # without motion, and between the two readings that must then agree
_MAX_READING_DIFFERENCE_DEGREES = 0.25
_MIN_PUSH_DEGREES = 2.0
_OCCLUSION_TIMEOUT_SECONDS = 5.0
_MAX_FRAME_GAP_SECONDS = 0.4


class SpinTracker:
    def __init__(
        self, plane: TablePlane, motion: MotionDetector, read_arrow: ArrowReadFunction, dial_outline: Points
    ) -> None:
        self._plane = plane
        self._motion = motion
        self._read_arrow = read_arrow
        self._sweep_times = np.full(_SECTOR_COUNT, -np.inf)
        self._motion_time = motion.timestamp - _SETTLE_SECONDS
        self._read_time = self._start_time = -np.inf
        self._update_time = motion.timestamp
        self._has_frame_gap = False  # since the arrow began to move
        self._has_rested = False  # it has been read at rest, or found unreadable
        self._may_be_stationary = False
        self._last_angle: float | None = None
        self.degrees: float | None = None
        self.is_spinning = False
        self.set_dial(dial_outline)

    def set_dial(self, dial_outline: Points) -> None:
        """Follow the dial to `dial_outline`. The state is kept, because a knock can move the dial during a spin."""
        self._dial_outline = dial_outline
        centre = dial_outline.mean(axis=0)
        radius = float(np.linalg.norm(dial_outline[1] - dial_outline[0])) / 2
        dial_mask, disc_mask, hub_mask = (
            self._plane.get_board_mask(create_circle(centre, radius * fraction)) for fraction in (1.0, 0.85, 0.2)
        )
        self._ring_cells = np.nonzero(disc_mask & ~hub_mask)
        self._rim_cells = np.nonzero(dial_mask & ~disc_mask)
        ys, xs = (axis - axis.mean() for axis in self._ring_cells)
        self._sector_indices = ((np.arctan2(ys, xs) / (2 * np.pi) + 0.5) * _SECTOR_COUNT).astype(int) % _SECTOR_COUNT
        self._needs_reading = True

    def update(self, get_full_image: Callable[[], ImageArray]) -> list[VisionEvent]:
        motion = self._motion
        timestamp = motion.timestamp
        frame_gap = motion.timestamp - self._update_time
        self._update_time = motion.timestamp
        if (
            motion.last_motion_time == timestamp
            and (moved_mask := motion.motion_times[self._ring_cells] == timestamp).any()
        ):
            self._needs_reading = True
            self._motion_time = timestamp
            self._last_angle = None
            if np.count_nonzero(motion.motion_times[self._rim_cells] == timestamp) < 3:  # an arm would cross the rim
                self._sweep_times[self._sector_indices[moved_mask]] = timestamp
            sweep_times = self._sweep_times[self._sweep_times > timestamp - _SWEEP_WINDOW_SECONDS]
            # An unreadable arrow can be spun again before its stop has been reported.
            was_at_rest = not self.is_spinning or self._read_time > self._start_time
            if was_at_rest and len(sweep_times) >= _MIN_SWEPT_SECTORS and len(set(sweep_times)) >= 3:
                self.is_spinning, self._start_time = True, timestamp
                start_angle = self._measure_angle(get_full_image())
                self._may_be_stationary = start_angle is None or self._is_near_rest_angle(
                    _MIN_PUSH_DEGREES, start_angle
                )
                return [ArrowStarted()]
        self._has_frame_gap |= self._needs_reading and frame_gap > _MAX_FRAME_GAP_SECONDS
        if self._needs_reading and timestamp - max(self._motion_time, self._read_time) >= _SETTLE_SECONDS:
            return self._read_until_stable(timestamp, get_full_image())
        return []

    def _read_until_stable(self, timestamp: float, image: ImageArray) -> list[VisionEvent]:
        """Read the angle until two readings agree. The end of a spin is too slow for the motion detector."""
        previous_angle, angle = self._last_angle, self._measure_angle(image)
        self._read_time, self._last_angle = timestamp, angle
        if angle is None:
            is_final = timestamp - self._motion_time >= _OCCLUSION_TIMEOUT_SECONDS
        elif not self.is_spinning and (not self._has_rested or self._is_near_rest_angle(_MIN_PUSH_DEGREES, angle)):
            self._finish_reading(angle)
            return []
        else:
            is_final = (
                previous_angle is not None
                and _get_angle_difference(angle, previous_angle) <= _MAX_READING_DIFFERENCE_DEGREES
            )
        if not is_final:
            return []
        events = self._build_stop_events(angle)
        self._finish_reading(angle if events or angle is not None else self.degrees)
        return events

    def _build_stop_events(self, angle: float | None) -> list[VisionEvent]:
        """Return the events for an arrow that rests at a new `angle`, or is unreadable if that is None."""
        if self.is_spinning:
            # An object that is carried over the dial can cause the same motion as a spin.
            is_near = self._is_near_rest_angle(2 * _MAX_READING_DIFFERENCE_DEGREES, angle)
            return [ArrowStopped(angle, is_valid_spin=not (self._may_be_stationary and is_near))]
        # With too few frames to tell a spin from a push, the angle is reported as unknown, so that the table asks.
        is_comparable = None not in (angle, self.degrees)
        has_swept = np.isfinite(self._sweep_times).mean() > MAJORITY
        if (has_swept and not is_comparable) or (self._has_frame_gap and angle != self.degrees):
            return [ArrowStarted(), ArrowStopped(None, is_valid_spin=True)]
        return [ArrowStopped(angle, is_valid_spin=False)] if is_comparable else []

    def _finish_reading(self, degrees: float | None) -> None:
        self.degrees, self._has_rested = degrees, True
        self.is_spinning = self._needs_reading = self._has_frame_gap = False
        self._sweep_times[:] = -np.inf

    def _measure_angle(self, image: ImageArray) -> float | None:
        transform = self._plane.calibration.transform
        return self._read_arrow(transform.warp_top_down(image, self._dial_outline, transform.scale), transform.scale)

    def _is_near_rest_angle(self, degrees: float, angle: float | None) -> bool:
        """Return whether `angle` is within `degrees` of the last rest angle."""
        return angle is not None and self.degrees is not None and _get_angle_difference(angle, self.degrees) < degrees


def _get_angle_difference(first_degrees: float, second_degrees: float) -> float:
    return abs((first_degrees - second_degrees + 180) % 360 - 180)
