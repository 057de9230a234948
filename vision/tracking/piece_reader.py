"""Run the reader of one kind of piece on the regions that are due, and pass its detections to the reconciler."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from typing import override

import numpy as np

from vision.geometry.regions import MAJORITY, Mask, dilate_mask, get_coverage
from vision.tracking.capture import Capture
from vision.tracking.detectors import Detectors, KnownCards, ReaderNotReadyError
from vision.tracking.read_scheduler import ReadScheduler, Region
from vision.tracking.reconciler import Reconciler
from vision.tracking.reconciliation import ReconciliationSchedule
from vision.tracking.track import Detection, Kind, Track
from vision.tracking.track_store import TrackStore


class InlineExecutor(Executor):
    """Runs each task synchronously on the calling thread, so that a recording gives the same events on any machine."""

    @override
    def submit[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future = Future[T]()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@dataclass(frozen=True)
class _Read:
    capture: Capture
    region: Region
    future: Future[list[Detection]]


class PieceReader:
    """Reads pieces of `kind` on `executor`, one region at a time, starting with the whole table in the first frame."""

    def __init__(self, kind: Kind, store: TrackStore, detectors: Detectors, executor: Executor) -> None:
        self._kind = kind
        self._store = store
        self._plane, self._motion, self._background = store.plane, store.motion, store.background
        self._config = store.config.schedule
        self._detectors = detectors
        self._executor = executor
        self._reconciler = Reconciler(store, detectors)
        self._first_capture: Capture | None = store.background.capture  # until it has been read
        self._active_read: _Read | None = None
        self._resume_time = -math.inf  # before which nothing is due, because the reader is loading
        self.scheduler = ReadScheduler(self._plane, self._motion, self._background, self._config)
        self.reconciliation = ReconciliationSchedule(self._plane, self._motion, self._background, self._config)
        self.is_loading = False

    @property
    def due_time(self) -> float:
        """The earliest timestamp, in seconds, at which this reader needs a capture."""
        if self._active_read:
            return math.inf
        return self._resume_time if self._first_capture else min(self.scheduler.due_time, self.reconciliation.due_time)

    @property
    def is_busy(self) -> bool:
        """Whether a read that may find a piece is running or has been deferred."""
        return bool(self._active_read) or self.scheduler.has_deferred_marks

    @property
    def unread_mask(self) -> Mask:
        """The cells that are queued or are being read."""
        active_mask = self._active_read.region.cell_mask if self._active_read else self._plane.empty_mask
        return np.asarray(self.scheduler.unread_mask | active_mask)

    @property
    def _piece_size(self) -> float:
        return self._detectors.get_typical_size(self._kind) or max(self._plane.size) / 5

    def read_due_regions(self) -> None:
        """Read the regions of the latest capture that are due, until one is left running on another thread."""
        self.poll()
        if not (self._first_capture or self._active_read) and self.reconciliation.due_time <= self._motion.timestamp:
            self._start_reconciliation()
        while not self._active_read and self._start_read() and self._finish_read():
            pass

    def poll(self) -> bool:
        """Reconcile the read that another thread has finished, and return whether there was one."""
        has_result = self._finish_read()
        if has_result and self.scheduler.pending_mask.any():
            self.scheduler.deferred_time = -math.inf
        return has_result

    def review(self, tracks: list[Track]) -> None:
        """Classify the presence of `tracks`, and queue a read of each position that may hold another piece."""
        for track in self._store.review(tracks):
            self.scheduler.request_forced(track.cell_mask)

    def _start_reconciliation(self) -> None:
        """Classify the tracks in the stale cells again, and queue a read of whatever has changed in those cells."""
        stale_mask, changed_mask = self.reconciliation.pop_stale_cells()
        tracks = [track for track in self._store.get_tracks(self._kind) if (track.cell_mask & stale_mask).any()]
        changed_mask |= self._store.get_mask(t for t in tracks if t.is_showing and self._store.has_changed_artwork(t))
        # Noise can hide a pale chip from the motion detector and from every pixel comparison, but not from its reader.
        if self._kind == "chip" and self._background.is_noisy:
            changed_mask |= self._plane.table_mask
        changed_mask = self.scheduler.select_plausible(changed_mask, self._piece_size)
        self.scheduler.cancel(dilate_mask(stale_mask, 2) & ~self.reconciliation.stale_mask)
        self.review([track for track in tracks if not track.is_showing or (track.cell_mask & changed_mask).any()])
        for tile_mask in self.reconciliation.split_for_reading(changed_mask, self._piece_size):
            self.scheduler.request_region(tile_mask, self._piece_size)

    def _start_read(self) -> bool:
        """Submit the next region that is due, and return whether there was one."""
        region: Region | None = Region(self._plane.get_bounding_rect(self._plane.table_mask), self._plane.empty_mask)
        cards = [track for track in self._store.get_tracks("card") if self._kind == "card" and track.is_showing]
        if not self._first_capture:
            known_mask = dilate_mask(self._store.get_mask(cards), 1)
            region = self.scheduler.pop_region(known_mask, self._piece_size)
        if region:
            capture = self._first_capture or self._background.capture
            read_mask = dilate_mask(region.cell_mask, 2)
            known_cards = self._select_known_cards(cards, read_mask)
            sigma = self._background.get_smoothing_sigma()
            read = partial(self._detectors.detect, self._kind, capture, region.rect, sigma, known_cards)
            self._active_read = _Read(capture, region, self._executor.submit(read))
        return region is not None

    def _select_known_cards(self, cards: list[Track], read_mask: Mask) -> KnownCards:
        """Return the `cards` outside `read_mask` that lie under no card in it, and the unchanged ones in it."""
        masked_cards, unchanged_cards = [], []
        upper_mask = read_mask
        for track in reversed(cards):
            if (track.cell_mask & read_mask).any():
                upper_mask = upper_mask | track.cell_mask
                if track.detection.is_clear and not (track.is_tentative or self._store.has_changed_artwork(track)):
                    unchanged_cards.append(track.detection)
            elif not (track.cell_mask & upper_mask).any():
                masked_cards.append(track.detection)
        return KnownCards(masked_cards, unchanged_cards)

    def _finish_read(self) -> bool:
        """Reconcile the active read if it is done, and return whether it had a result."""
        read = self._active_read
        if not (read and read.future.done()):
            return False
        self._active_read = None
        self.is_loading = isinstance(read.future.exception(), ReaderNotReadyError)
        if self.is_loading:
            self._resume_time = self._motion.timestamp + self._config.retry_delay_seconds
            return False
        detections = [
            detection
            for detection in read.future.result()
            if get_coverage(self.scheduler.allowed_mask, self._plane.get_cell_mask(detection.outline)) > MAJORITY
        ]
        whole_detections = [detection for detection in detections if not detection.is_truncated]
        if self._first_capture:
            self._first_capture = None
            detected_tracks = self._reconciler.add_initial_tracks(whole_detections, read.capture)
        else:
            detected_tracks = self._reconciler.reconcile(whole_detections, read.capture)
        clear_outlines = [detection.outline for detection in whole_detections if detection.is_clear]
        self.reconciliation.record_read(dilate_mask(self._plane.get_cell_mask(*clear_outlines), 2), read.capture)
        self._schedule_retries(read, detected_tracks, [detection for detection in detections if detection.is_truncated])
        # A detection is outdated if its cells have moved since the capture.
        moved_mask = self._motion.motion_times > read.capture.timestamp
        self.review([t for t in detected_tracks if t in self._store.tracks and (t.cell_mask & moved_mask).any()])
        return True

    def _schedule_retries(self, read: _Read, tracks: list[Track], truncated_detections: list[Detection]) -> None:
        """Read again each unconfident arrival in `tracks`, and the untracked foreground of `truncated_detections`.

        If `tracks` is empty, the region's foreground that is neither a hand nor a tracked piece gets a second read.
        """
        store, scheduler, max_attempts = self._store, self.scheduler, self._config.max_attempts
        unchanged_mask = self._motion.motion_times <= read.capture.timestamp
        scheduler.cancel(store.get_mask(t for t in tracks if t.detection.is_complete) & unchanged_mask)
        for track in tracks:
            if track.is_tentative and not track.detection.is_confident and track.read_count < max_attempts:
                scheduler.request_retry(track.cell_mask, max_attempts)
        unexplained_mask = self._background.foreground_mask & ~dilate_mask(store.get_mask(store.tracks), 1)
        truncated_mask = self._plane.get_cell_mask(*(detection.outline for detection in truncated_detections))
        scheduler.request_retry(truncated_mask & unexplained_mask, max_attempts)
        if not tracks:
            scheduler.request_retry(read.region.cell_mask & unexplained_mask & ~self._background.hand_mask, 2)
