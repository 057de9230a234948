"""Track one continuous frame sequence of one table: schedule full-image captures, and dispatch them to the trackers."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from functools import cache

import numpy as np

from vision.detections import ImageArray
from vision.events import Activity, ArrowStarted, CropKey, DiceRolled, Observation, PieceAdded, VisionEvent
from vision.geometry.calibration import Calibration
from vision.geometry.camera_model import Points
from vision.geometry.markers import estimate_tilt_degrees
from vision.geometry.plane import TablePlane
from vision.geometry.regions import Rect, count_pixels, dilate_mask
from vision.motion.detector import MotionDetector
from vision.motion.stabiliser import Stabiliser
from vision.tracking.background_model import BackgroundModel
from vision.tracking.config import TrackingConfig
from vision.tracking.detectors import Detectors, Readers
from vision.tracking.pieces import PieceTracker
from vision.tracking.spins import SpinTracker
from vision.tracking.throws import DiceTracker
from vision.tracking.track import TrackState
from vision.tracking.track_store import TrackStore

_CROP_MARGIN_PIXELS = 24  # of the plane, around a piece whose image goes with an event

GetImage = Callable[[], ImageArray]


class SceneTracker:
    def __init__(
        self,
        timestamp: float,
        preview: ImageArray,
        image: ImageArray,
        calibration: Calibration,
        readers: Readers,
        card_executor: Executor,
        config: TrackingConfig,
    ) -> None:
        self._config = config
        self._calibration = calibration
        self._plane = plane = TablePlane(calibration)
        self._motion = motion = MotionDetector(timestamp, plane.rectify_preview(preview))
        self._stabiliser = Stabiliser(plane, preview)
        self._background = background = BackgroundModel(plane, motion, image, config.background)
        self._store = store = TrackStore(plane, motion, background, config)
        self._detectors = detectors = Detectors(readers, plane)
        self._pieces = PieceTracker(store, detectors, card_executor)
        self._dice = DiceTracker(store, detectors) if readers.dice else None
        self._spins: SpinTracker | None = None
        self._capture_time = self._shake_time = -math.inf
        self._marker_check_time = self._maintenance_time = self._idle_time = self._marker_detection_time = timestamp
        self._gain = 1.0  # that restores the first frame's illumination
        self._is_dark = self._has_dark_preview(preview)
        self._last_observation: Observation | None = None
        self._update_boards(None, None)

    @property
    def is_outdated(self) -> bool:
        """Whether the table outline has changed, or the illumination gain is at most 1 / `max_gain`.

        The tracks can then no longer be compared with new frames.
        """
        is_table_replaced = self._plane.table_outline is not self._calibration.table_outline
        return is_table_replaced or self._gain <= 1 / self._config.background.max_gain

    @property
    def has_marker_timeout(self) -> bool:
        undetected_seconds = self._maintenance_time - self._marker_detection_time
        return self._calibration.is_calibrated and undetected_seconds > self._config.schedule.mat_timeout_seconds

    @property
    def _is_underexposed(self) -> bool:
        return self._gain >= self._config.background.max_gain

    def process_frame(self, timestamp: float, preview: ImageArray, get_full_image: GetImage) -> Observation | None:
        motion, schedule = self._motion, self._config.schedule
        get_full_image = cache(get_full_image)
        has_result = self._pieces.poll()
        is_idle = timestamp - motion.last_motion_time > schedule.idle_delay_seconds and not has_result
        if self._last_observation and is_idle and timestamp - motion.timestamp < schedule.idle_frame_interval_seconds:
            return None
        if self._stabiliser.update(preview):
            self._shake_time = timestamp
        motion.update(timestamp, self._plane.rectify_preview(preview), self._plane.valid_mask)
        # An event that is ready does not wait for a capture.
        piece_events = self._pieces.collect_events(is_urgent=False) if has_result else []
        events: list[VisionEvent] = (
            [roll] if self._dice and not self._is_underexposed and (roll := self._dice.poll()) else []
        )
        if is_capturing := not (events or piece_events) and self._needs_capture():
            if self._shake_time > self._capture_time and self._calibration.is_calibrated:  # optical flow is inexact
                self._check_markers(preview, get_full_image, list(self._calibration.marker_positions))
            events += self._analyse_image(get_full_image())
        # Maintenance yields to a capture, but a slow machine may capture every frame.
        maintenance_interval = schedule.maintenance_interval_seconds * (3 if is_capturing else 1)
        if timestamp - self._maintenance_time > maintenance_interval and not (self._is_underexposed or events):
            self._run_maintenance(preview, get_full_image)
        if self._spins and not self._is_underexposed:
            events += self._spins.update(get_full_image)
        # Chips that came to rest before the dice, or before the arrow started, are in time.
        is_urgent = any(isinstance(event, DiceRolled | ArrowStarted) for event in events)
        events[:0] = piece_events + self._pieces.collect_events(is_urgent)
        return self._build_observation(events, is_capturing or has_result or bool(events), get_full_image)

    def _needs_capture(self) -> bool:
        motion, dice, schedule, timestamp = self._motion, self._dice, self._config.schedule, self._motion.timestamp
        if self._is_underexposed:
            return timestamp - self._capture_time > schedule.maintenance_interval_seconds
        dirty_mask = motion.dirty_mask & ~self._background.ignored_mask
        if timestamp >= self._pieces.due_time or (dice and dice.needs_capture(dirty_mask)):
            return True
        if not dirty_mask.any():
            self._idle_time = timestamp
            return False
        if not (motion.motion_mask & dirty_mask).any():
            return True
        if timestamp - self._capture_time < schedule.capture_interval_seconds:
            return False
        urgent_mask = motion.get_settled_mask() & motion.get_new_detail_mask()
        urgent_mask |= motion.get_sustained_motion_mask(schedule.settle_timeout_seconds)
        is_overdue = timestamp - max(self._capture_time, self._idle_time) > schedule.settle_timeout_seconds
        return is_overdue or count_pixels(urgent_mask & dirty_mask) >= schedule.min_cell_count

    def _analyse_image(self, image: ImageArray) -> list[VisionEvent]:
        motion, dice = self._motion, self._dice
        self._capture_time = motion.timestamp
        self._gain = self._background.update(image, motion.dirty_mask)
        if self._is_underexposed or self.is_outdated:
            return []
        self._update_hand_mask()
        dirty_mask = motion.dirty_mask.copy()
        settled_mask = motion.get_settled_mask() | motion.get_sustained_motion_mask(
            self._config.schedule.settle_timeout_seconds
        )
        motion.mark_examined(settled_mask)
        roll = dice.update(dirty_mask) if dice else None
        self._pieces.update(dirty_mask, dilate_mask(settled_mask, 2) & ~motion.motion_mask | settled_mask)
        self._update_hand_mask()
        return [roll] if roll else []

    def _update_hand_mask(self) -> None:
        tracks = (track for track in self._store.tracks if track.is_showing or track.state is TrackState.MISSING)
        self._background.update_hand_mask(dilate_mask(self._store.get_mask(tracks), 1))

    def _run_maintenance(self, preview: ImageArray, get_full_image: GetImage) -> None:
        motion, calibration, schedule = self._motion, self._calibration, self._config.schedule
        timestamp = self._maintenance_time = motion.timestamp
        self._is_dark = self._has_dark_preview(preview)
        if self._is_dark or len(calibration.missing_corners) < 4:
            self._marker_detection_time = timestamp
        if self._background.needs_absorbing:
            tracks = (track for track in self._store.tracks if track.state is not TrackState.VISIBLE)
            self._background.absorb(self._store.get_mask(tracks) | self._pieces.unreconciled_mask)
            previous_hand_mask = self._background.hand_mask
            self._update_hand_mask()
            hidden_mask = self._store.get_mask(t for t in self._store.tracks if t.state is TrackState.COVERED)
            motion.mark_dirty(hidden_mask & dilate_mask(previous_hand_mask & ~self._background.hand_mask, 2))
        is_unchecked = max(motion.last_motion_time, self._shake_time) >= self._marker_check_time
        is_settled = timestamp - motion.last_motion_time > schedule.marker_delay_seconds
        if is_unchecked and (is_settled or timestamp - self._marker_check_time > schedule.marker_timeout_seconds):
            has_shaken = self._shake_time >= self._marker_check_time
            moved_mask = motion.motion_times >= (-math.inf if has_shaken else self._marker_check_time)
            marker_ids = [
                marker_id
                for marker_id, corners in calibration.marker_positions.items()
                if (moved_mask & self._plane.get_board_mask(corners)).any()
            ]
            self._marker_check_time = math.nextafter(timestamp, math.inf)
            self._check_markers(preview, get_full_image, marker_ids)

    def _check_markers(self, preview: ImageArray, get_full_image: GetImage, marker_ids: list[int]) -> None:
        calibration = self._calibration
        transform, tray_outline, dial_outline = (
            calibration.transform,
            calibration.tray_outline,
            calibration.dial_outline,
        )
        if self._is_board_missing():
            calibration.search_markers(get_full_image())
        elif marker_ids:
            calibration.check_markers(get_full_image(), marker_ids)
        if calibration.transform is not transform:
            self._stabiliser.set_key_frame(preview)
        self._update_boards(tray_outline, dial_outline)

    def _is_board_missing(self) -> bool:
        calibration, readers = self._calibration, self._detectors.readers
        if calibration.missing_corners or not calibration.is_on_mat:
            return bool(calibration.missing_corners) or not calibration.is_calibrated
        is_tray_missing = readers.dice and calibration.tray_outline is None
        return bool(is_tray_missing or (readers.arrow and calibration.dial_outline is None))

    def _update_boards(self, previous_tray: Points | None, previous_dial: Points | None) -> None:
        """Update the dice and spin trackers with the current outlines of the tray and the dial."""
        plane, calibration = self._plane, self._calibration
        tray, dial = calibration.tray_outline, calibration.dial_outline
        min_shift_mm = self._config.dice.min_tray_shift_mm
        has_moved = tray is not None and (previous_tray is None or np.abs(tray - previous_tray).max() > min_shift_mm)
        if has_moved and self._last_observation:
            self._background.store(dilate_mask(plane.get_board_mask(tray), 8) & ~self._motion.dirty_mask)
        self._markers = {
            marker_id: tuple(map(tuple, corners.round(1).tolist()))
            for marker_id, corners in calibration.visible_markers.items()
        }
        if self._dice:
            self._dice.marker_tilt_degrees = estimate_tilt_degrees(calibration.visible_markers)
            self._dice.set_tray(plane.get_board_mask(tray), has_moved)
        if dial is not previous_dial:
            read_arrow = self._detectors.readers.arrow
            if not read_arrow or dial is None:
                self._spins = None
            elif self._spins:
                self._spins.set_dial(dial)
            else:
                self._spins = SpinTracker(plane, self._motion, read_arrow, dial)
            self._background.ignored_mask = plane.get_board_mask(dial)

    def _get_activity(self) -> Activity:
        table_mask, background = self._plane.table_mask, self._background
        moving_mask = self._motion.motion_mask & table_mask
        if self._is_underexposed or self._pieces.is_loading:
            return "unsure"
        is_arm = (
            count_pixels(moving_mask & ~background.ignored_mask) > self._config.background.min_moving_arm_cell_count
        )
        if is_arm or (background.hand_mask & table_mask).any():
            return "hand"
        return "moving" if moving_mask.any() else "still"

    def _has_dark_preview(self, preview: ImageArray) -> bool:
        return bool(np.percentile(preview[::8, ::8], 99) < self._config.background.min_white_level)

    def _build_observation(
        self, events: list[VisionEvent], have_tracks_changed: bool, get_full_image: GetImage
    ) -> Observation | None:
        """Return the current observation, or None if it equals the last one."""
        previous, calibration = self._last_observation, self._calibration
        if previous and not have_tracks_changed:
            pieces, dice = previous.pieces, previous.dice
        else:
            pieces, dice = self._pieces.get_pieces(), self._dice.get_dice() if self._dice else ()
        self._last_observation = observation = Observation(
            self._motion.timestamp,
            self._get_activity(),
            pieces=pieces,
            dice=dice,
            arrow_degrees=self._spins.degrees if self._spins else None,
            is_calibrated=calibration.is_calibrated,
            loose_marker_centres=calibration.loose_marker_centres,
            missing_markers=calibration.missing_corners,
            markers=self._markers,
            image_size=calibration.transform.size,
            is_too_dark=self._is_underexposed or self._is_dark,
            is_too_slanted=self._dice is not None and self._dice.is_too_slanted,
        )
        if previous and not events and replace(previous, timestamp=observation.timestamp) == observation:
            return None
        crops = self._extract_event_crops(events, get_full_image)
        return replace(observation, events=tuple(events), is_reset=previous is None, crops=crops)

    def _extract_event_crops(self, events: list[VisionEvent], get_full_image: GetImage) -> dict[CropKey, ImageArray]:
        added_ids = {event.piece.id for event in events if isinstance(event, PieceAdded)}
        outlines: dict[CropKey, list[Points]] = {
            t.id: [t.detection.outline] for t in self._store.tracks if t.id in added_ids
        }
        if any(isinstance(event, DiceRolled) for event in events):
            outlines["dice"] = [track.detection.outline for track in self._store.get_tracks("die")]
        rects = {
            key: Rect.from_points(points, _CROP_MARGIN_PIXELS, self._plane.size)
            for key, points in outlines.items()
            if points
        }
        return {
            key: self._plane.get_image_rect(rect).crop_image(get_full_image()).copy() for key, rect in rects.items()
        }
