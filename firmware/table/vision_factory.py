"""Builds the vision pipeline for the kit's marker layout. Each reader is loaded on first use, to save memory."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from firmware.errors import InputError
from firmware.layouts import floor
from firmware.layouts.zones import Box
from firmware.rules.chips import POKER_LABEL_PREFIX
from firmware.storage.calibration import load_calibration, save_calibration
from firmware.storage.chip_sets import EMPTY_CHIP_SET, ChipSet
from firmware.storage.decks import Deck
from vision.arrow import read_arrow
from vision.chips import ChipReader, PokerChipReader
from vision.detections import NO_CARD_HINTS, CardDetection, CardHints, ImageArray
from vision.geometry.marker_layout import MarkerBoard, MarkerLayout
from vision.pipeline import VisionPipeline
from vision.tracking.detectors import (
    CardReadFunction,
    ChipReadFunction,
    FallbackDiceReader,
    ReaderNotReadyError,
    Readers,
)

if TYPE_CHECKING:
    from vision.cards import CardReader

DeckSource = Deck | Callable[[], Deck]
_logger = logging.getLogger(__name__)


def _make_marker_board(markers: Sequence[floor.ArucoMarker], outline: Box) -> MarkerBoard:
    return MarkerBoard({marker.id: marker.corners for marker in markers}, outline.corners)


MARKER_LAYOUT = MarkerLayout(
    mat=_make_marker_board(floor.MAT_MARKERS, floor.MAT),
    tray=_make_marker_board(floor.TRAY.markers, floor.TRAY_RIM),
    dial=_make_marker_board(floor.DIAL.markers, floor.DIAL.base),
    loose_markers=tuple(floor.START_MARKER_IDS.values()),
    loose_marker_size=floor.START_MARKER_SIZE_MM,
    corner_names={
        **{marker.id: marker.corner for marker in floor.MAT_MARKERS},
        **{marker: corner for corner, marker in floor.START_MARKER_IDS.items()},
    },
    led_positions=tuple(seat_geometry.led for seat_geometry in floor.SEAT_GEOMETRIES.values()),
    chip_diameter=floor.CHIP_DIAMETER_MM,
)


def create_pipeline(
    data_directory: Path,
    deck: DeckSource | None = None,
    is_blocking: bool = False,
    card_executor: Executor | None = None,
) -> VisionPipeline:
    """Return a vision pipeline that stores its calibration in `data_directory`.

    Loading the card or chip reader takes seconds. Unless `is_blocking`, that happens in the background while dice are
    tracked. With `card_executor`, cards are read on its one worker, so that a roll never waits for them.
    """
    return VisionPipeline(
        create_readers(deck, is_blocking),
        MARKER_LAYOUT,
        load_calibration(data_directory),
        partial(save_calibration, data_directory),
        card_executor,
    )


def create_readers(deck: DeckSource | None, is_blocking: bool = True) -> Readers:
    get_dice_reader = cache(FallbackDiceReader)
    get_chip_reader = _load_chip_reader if is_blocking else _load_in_background(_load_chip_reader)
    return Readers(
        dice=lambda image, die_size: get_dice_reader().read(image, die_size),
        cards=None if deck is None else create_card_reader(deck, is_blocking),
        chips=lambda image, px_per_mm: get_chip_reader().read(image, px_per_mm),
        arrow=read_arrow,
        poker_chips=create_poker_chip_reader(EMPTY_CHIP_SET),
    )


def create_card_reader(deck_source: DeckSource, is_blocking: bool = False) -> CardReadFunction:
    """Return the function with which `VisionPipeline` reads the cards of `deck_source`."""

    @cache
    def load_reader() -> "tuple[Deck, CardReader] | None":
        from vision.cards import CardReader

        try:
            deck = deck_source if isinstance(deck_source, Deck) else deck_source()
        except InputError as error:  # the controller announces the fault, and dice and chip detection continue
            _logger.error("%s", error)
            return None
        return deck, CardReader(deck.gallery)

    get_reader = load_reader if is_blocking else _load_in_background(load_reader)

    def read_cards(
        image: ImageArray, px_per_mm: float | None, hints: CardHints = NO_CARD_HINTS
    ) -> Sequence[CardDetection]:
        if (deck_and_reader := get_reader()) is None:
            return ()
        deck, reader = deck_and_reader
        card_size_px = (
            (min(deck.card_size_mm) * px_per_mm, max(deck.card_size_mm) * px_per_mm)
            if deck.card_size_mm and px_per_mm
            else None
        )
        return reader.read(image, card_size_px, hints)

    return read_cards


def create_poker_chip_reader(chip_set: ChipSet) -> ChipReadFunction:
    """Return the function with which `VisionPipeline` reads the chips of `chip_set`, and reports others as unknown."""
    reader = PokerChipReader({POKER_LABEL_PREFIX + label: face for label, face in chip_set.faces.items()})
    return lambda image, px_per_mm: reader.read(image, chip_set.diameter_mm * px_per_mm)


def _load_in_background[ResultT](load: Callable[[], ResultT]) -> Callable[[], ResultT]:
    """Return a getter that starts `load` on a thread at its first call, and raises ReaderNotReadyError until it has
    finished.
    """
    future: Future[ResultT] = Future()

    def run_loader() -> None:
        try:
            future.set_result(load())
        except Exception as error:
            future.set_exception(error)

    start_thread = cache(threading.Thread(target=run_loader, name="learning", daemon=True).start)

    def get_result() -> ResultT:
        start_thread()
        if not future.done():
            raise ReaderNotReadyError
        return future.result()

    return get_result


@cache
def _load_chip_reader() -> ChipReader:
    # imported lazily, so that only a table with a mat loads the PDF libraries
    from firmware.kit.sprites import render_chip_faces

    return ChipReader(render_chip_faces(), floor.CHIP_DIAMETER_MM)
