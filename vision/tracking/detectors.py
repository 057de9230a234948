"""Run the readers on one region of a capture, and convert their results to plane coordinates."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import median
from typing import override

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vision.chips import POKER_CHIP_DIAMETER_MM, ChipDetection, merge_chips
from vision.detections import CardDetection, CardHints, DieDetection, ImageArray
from vision.dice import DiceReader
from vision.dice.acceptance import is_possible_die, select_dice
from vision.geometry.camera_model import Points, to_points
from vision.geometry.plane import TablePlane
from vision.geometry.regions import Rect, create_circle, get_size, is_inside
from vision.tracking.capture import Capture
from vision.tracking.track import Detection, Kind

# The dice reader takes a die's edge in pixels, and the others take pixels per millimetre. None means unknown.
DiceReadFunction = Callable[[ImageArray, float | None], Sequence[DieDetection]]
CardReadFunction = Callable[[ImageArray, float | None, CardHints], Sequence[CardDetection]]
ChipReadFunction = Callable[[ImageArray, float], Sequence[ChipDetection]]
ArrowReadFunction = Callable[[ImageArray, float], float | None]  # takes a top-down image of the dial and its scale

_NOMINAL_SIZES_MM: dict[Kind, float] = {"die": 16.0, "card": 75.0}  # the square root of the area
_MIN_DIE_EDGE_MM = 7.0
_MAX_DIE_EDGE_MM = 32.0
_MAX_TILE_MM = 330  # reading the whole mat at once would take 80 MB
_MIN_FRACTION_IN_CROP = 0.97  # of a piece; a truncated one has an inexact outline, and may be misread
_MAX_MIRROR_ATTEMPTS = 12  # reads with a clear card, after which the orientation is final
_MAX_CARD_SIZE_RATIO = 1.1  # to the typical size; a card that is held in the air appears larger
_SAME_PIECE_DISTANCE = 0.12  # between two readings in overlapping tiles, as a fraction of the size
_SAME_OUTLINE_DISTANCE = 0.08  # between the corners of a candidate and of a tracked card, as a fraction of the size
_MAX_PLAUSIBLE_SIZE_RATIO = 1.5  # to the typical size, either way
_SIZE_HISTORY_LENGTH = 9


class ReaderNotReadyError(Exception):
    """A reader is still loading. The read is retried after `retry_delay_seconds`."""


@dataclass(frozen=True)
class Readers:
    """The read function for each kind of object. None disables that kind."""

    dice: DiceReadFunction | None = None
    cards: CardReadFunction | None = None
    chips: ChipReadFunction | None = None
    arrow: ArrowReadFunction | None = None
    poker_chips: ChipReadFunction | None = None  # runs only together with `chips`, and gives the same kind


@dataclass(frozen=True)
class KnownCards:
    """The tracked cards that a read need not classify again."""

    masked: Sequence[Detection] = ()  # away from the changed cells, so they are masked out before the search
    unchanged: Sequence[Detection] = ()  # they may touch a new card, so they are masked out once they are located


class FallbackDiceReader(DiceReader):
    """If no die is accepted, returns each possible die with a confidence of 0, for the tracker to evaluate."""

    @override
    def read(self, image: ImageArray, die_size: float | None = None) -> list[DieDetection]:
        predictions = self._predict(image, die_size)
        return select_dice(predictions, image.shape, is_size_known=die_size is not None) or [
            DieDetection(prediction.pips, False, prediction.box[:2], prediction.box.size, confidence=0)
            for prediction in filter(is_possible_die, predictions)
        ]


class Detectors:
    """Runs `readers` and returns detections in `plane` coordinates. Cards may be detected on one other thread."""

    def __init__(self, readers: Readers, plane: TablePlane) -> None:
        self.readers = readers
        self._plane = plane
        self._calibration = plane.calibration
        self._sizes = {kind: deque[float](maxlen=_SIZE_HISTORY_LENGTH) for kind in _NOMINAL_SIZES_MM}
        self._is_mirrored = self._calibration.transform.is_mirrored
        self._mirror_attempt_count = 0
        self._mirror_score = 0  # the cards that were clear only when flipped, minus those clear only when not

    def has_reader(self, kind: Kind) -> bool:
        return {"die": self.readers.dice, "card": self.readers.cards, "chip": self.readers.chips}[kind] is not None

    def get_typical_size(self, kind: Kind) -> float | None:
        """Return the size of `kind` in plane pixels. Without a calibration it is None until a piece has been read."""
        if kind == "chip":
            diameter_mm = self._calibration.marker_layout.chip_diameter
            mean_diameter_mm = (diameter_mm + POKER_CHIP_DIAMETER_MM) / 2 if self.readers.poker_chips else diameter_mm
            return mean_diameter_mm * self._plane.px_per_mm
        if sizes := list(self._sizes[kind]):
            return median(sizes)
        px_per_mm = self._estimate_plane_scale()
        return None if px_per_mm is None else _NOMINAL_SIZES_MM[kind] * px_per_mm

    def record_size(self, detection: Detection) -> None:
        if detection.is_clear and detection.kind in self._sizes:
            self._sizes[detection.kind].append(detection.size)

    def has_plausible_size(self, detection: Detection) -> bool:
        typical_size = self.get_typical_size(detection.kind) or detection.size
        return 1 / _MAX_PLAUSIBLE_SIZE_RATIO < detection.size / typical_size < _MAX_PLAUSIBLE_SIZE_RATIO

    def is_in_air(self, detection: Detection) -> bool:
        sizes = self._sizes["card"]
        return detection.kind == "card" and bool(sizes) and detection.size > _MAX_CARD_SIZE_RATIO * median(sizes)

    def detect(
        self, kind: Kind, capture: Capture, rect: Rect, sigma: float, known_cards: KnownCards | None = None
    ) -> list[Detection]:
        """Return the pieces in `rect` from the top of a pile down, without `known_cards`.

        The image is first blurred by `sigma` pixels.
        """
        readers: dict[Kind, Callable[[Capture, Rect, float], list[Detection]]] = {
            "die": self._detect_dice,
            "card": partial(self._detect_cards_and_mirroring, known_cards or KnownCards()),
            "chip": self._detect_chips,
        }
        read = readers[kind]
        plane = capture.plane
        margin = 0.8 * (self.get_typical_size(kind) or 0)
        tile_side = round(_MAX_TILE_MM * plane.px_per_mm)
        if kind == "die" or not plane.calibration.is_calibrated or max(rect.size) < tile_side + 2 * margin:
            return read(capture, rect, sigma)
        detections: list[Detection] = []
        for tile in rect.split_into_tiles(tile_side):  # they overlap, so each piece is whole in at least one
            tile_rect = Rect.from_points(tile.corners, margin, plane.size)
            inner_corners = Rect.from_points(tile.corners, margin / 4, plane.size).corners
            detections += [
                detection
                for detection in read(capture, tile_rect, sigma)
                if not detection.is_truncated
                and (kind == "card" or is_inside(detection.centre, inner_corners))
                and not any(_is_same_piece(detection, other) for other in detections)
            ]
        return detections

    def _estimate_plane_scale(self) -> float | None:
        """Return plane pixels per millimetre, from the calibration or else from the size of the cards."""
        if self._calibration.is_calibrated:
            return float(self._plane.px_per_mm)
        card_sizes = list(self._sizes["card"])
        return median(card_sizes) / _NOMINAL_SIZES_MM["card"] if card_sizes else None

    def _detect_dice(self, capture: Capture, rect: Rect, sigma: float) -> list[Detection]:
        assert self.readers.dice
        plane = capture.plane
        crop_rect = plane.get_image_rect(rect)
        zoom = _get_scale(plane, crop_rect) / plane.px_per_mm  # image pixels per plane pixel
        plane_scale = self._estimate_plane_scale()
        die_size = None if plane_scale is None else _NOMINAL_SIZES_MM["die"] * plane_scale * zoom
        detections = []
        for die in self.readers.dice(_smooth(crop_rect.crop_image(capture.image), sigma), die_size):
            if plane_scale is None or _MIN_DIE_EDGE_MM < die.size / zoom / plane_scale < _MAX_DIE_EDGE_MM:
                # The circle has the area of the top face.
                outline = create_circle(plane.from_image(crop_rect.origin + die.centre), 0.567 * die.size / zoom)
                detection = Detection("die", str(die.pips), die.is_confident, outline, confidence=die.confidence)
                detections.append(replace(detection, tilt_degrees=die.tilt_degrees))
        return detections

    def _detect_cards_and_mirroring(
        self, known_cards: KnownCards, capture: Capture, rect: Rect, sigma: float
    ) -> list[Detection]:
        """Detect the cards in `rect`. Read the mirror image too, until the orientation is decided.

        A symmetric card is clear in both, so only the difference between the two reads is evidence of mirroring.
        """
        read = cache(partial(self._detect_cards, known_cards, capture, rect, sigma))
        is_decided = abs(self._mirror_score) > 1 or self._mirror_attempt_count >= _MAX_MIRROR_ATTEMPTS
        cards = read(self._is_mirrored)
        has_markers = bool(self._calibration.visible_markers)  # which give the orientation unless a card contradicts it
        # A mirrored card may not be detected at all, which only markers or a first clear card can rule out.
        may_hide_card = not (has_markers or self._sizes["card"] or cards)
        has_evidence = any(card.is_complete and not (has_markers and card.is_confident) for card in cards)
        if not is_decided and (may_hide_card or has_evidence):
            unflipped_count, flipped_count = (sum(card.is_clear for card in read(flag)) for flag in (False, True))
            self._mirror_score += flipped_count - unflipped_count
            self._is_mirrored = self._mirror_score > 0 if self._mirror_score else self._is_mirrored
        self._mirror_attempt_count += any(card.is_clear for card in read(self._is_mirrored))
        return read(self._is_mirrored)

    def _detect_cards(
        self, known_cards: KnownCards, capture: Capture, rect: Rect, sigma: float, is_mirrored: bool
    ) -> list[Detection]:
        """Classify only the cards that are neither truncated by `rect` nor among `known_cards`."""
        assert self.readers.cards
        plane = capture.plane
        crop_rect = plane.get_image_rect(rect)
        crop = _smooth(crop_rect.crop_image(capture.image), sigma)
        scale = _get_scale(plane, crop_rect)
        signs, origin = ((-1, 1), (crop_rect.right - 1, crop_rect.top)) if is_mirrored else ((1, 1), crop_rect[:2])
        image_rect = Rect(0, 0, *get_size(capture.image))

        def locate_card(crop_corners: ArrayLike) -> Detection:
            corners = to_points(crop_corners) * signs + np.array(origin)
            inside_fraction = _get_area_inside(corners, crop_rect) / (_get_area_inside(corners, image_rect) + 1)
            is_truncated = inside_fraction < _MIN_FRACTION_IN_CROP
            outline = plane.from_image(corners)
            return Detection("card", "", False, outline, is_truncated=is_truncated)

        def should_skip(crop_corners: ArrayLike) -> bool:
            card = locate_card(crop_corners)
            max_distance = _SAME_OUTLINE_DISTANCE * card.size
            return card.is_truncated or any(
                card.get_outline_distance(other) < max_distance for other in known_cards.unchanged
            )

        min_size = min(list(self._sizes["card"]), default=self.get_typical_size("card") or 0)
        known_outlines = tuple((plane.to_image(card.outline) - origin) * signs for card in known_cards.masked)
        hints = CardHints(min_size * scale / plane.px_per_mm, should_skip, known_outlines)
        px_per_mm = scale if plane.calibration.is_calibrated else None
        detections = [
            replace(
                locate_card(card.corners),
                label=card.label,
                is_confident=card.is_confident,
                alternative_labels=card.alternative_labels,
                visible_fraction=card.visible_fraction * bool(card.label),
                is_unknown=card.is_unknown,
            )
            for card in self.readers.cards(cv2.flip(crop, 1) if is_mirrored else crop, px_per_mm, hints)
        ]
        return [detection for detection in detections if detection.label or detection.is_truncated]

    def _detect_chips(self, capture: Capture, rect: Rect, sigma: float) -> list[Detection]:
        """Detect the chips in `rect`.

        The image is rectified first, because the chip reader requires undistorted circles.
        """
        assert self.readers.chips
        plane, transform = capture.plane, capture.plane.calibration.transform
        image = _smooth(transform.warp_top_down(capture.image, plane.to_table(rect.corners), transform.scale), sigma)
        chips = self.readers.chips(image, transform.scale)
        if self.readers.poker_chips:
            chips = merge_chips(chips, self.readers.poker_chips(image, transform.scale))
        detections = []
        for chip in chips:
            centre = rect.origin + (to_points(chip.centre) + 0.5) * rect.size / get_size(image)
            diameter_mm = (
                chip.diameter / transform.scale if chip.diameter else plane.calibration.marker_layout.chip_diameter
            )
            outline = create_circle(centre, diameter_mm * plane.px_per_mm / 2)
            confidence = float(bool(chip.label or chip.has_rim_marks))  # a plain unknown disc may be printed on the mat
            fields = chip.label, chip.is_confident, outline, chip.rivals, chip.visible, confidence
            detection = Detection("chip", *fields, angle=chip.rotation, is_unknown=not chip.label)
            # A part of a disc that is printed on a card can resemble a part of a chip.
            is_cut = _get_area_inside(outline, rect) < _MIN_FRACTION_IN_CROP * detection.size**2
            detections.append(replace(detection, is_truncated=is_cut and not chip.is_confident))
        return detections


def _smooth(image: ImageArray, sigma: float) -> ImageArray:
    return cv2.GaussianBlur(image, (0, 0), sigma) if sigma else image


def _get_scale(plane: TablePlane, image_rect: Rect) -> float:
    return plane.calibration.transform.get_scale_at(image_rect.corners.mean(axis=0))


def _get_area_inside(outline: Points, rect: Rect) -> float:
    return float(cv2.intersectConvexConvex(outline.astype(np.float32), rect.corners.astype(np.float32))[0])


def _is_same_piece(detection: Detection, other: Detection) -> bool:
    return detection.get_distance(other) < _SAME_PIECE_DISTANCE * detection.size
