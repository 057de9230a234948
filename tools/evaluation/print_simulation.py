"""Simulate the printed kit from its PDF pages: printer defects and cutting errors."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache

import cv2
import numpy as np
import pypdfium2

from firmware.games.high_stakes.overlay import MARKER_CELLS
from firmware.kit import documents, sprites
from firmware.kit.art import chips
from firmware.kit.deck import DECK_FACES, SIXTH_SET_FACES
from firmware.kit.games import OVERLAYS
from firmware.kit.pdfs import render_document_pdf
from firmware.kit.sheets import KitDocument, build_paper_page
from firmware.kit.tiles import TileSheet
from firmware.layouts import floor
from firmware.layouts.zones import Box
from tools.evaluation.camera_simulation import RENDER_PX_PER_MM, create_cloth, place_piece
from vision.detections import ImageArray

MAX_CUT_ERROR_MM = 0.5
HARDBOARD_COLOUR = (70, 105, 150)  # blue, green, red


@cache
def _get_document(document_name: str) -> KitDocument:
    return next(
        document_part for document_part in documents.build_documents(OVERLAYS) if document_part.name == document_name
    )


@cache
def _render_pdf(document_name: str, page_size: str) -> bytes:
    return render_document_pdf(_get_document(document_name), page_size)


def _find_cell(label: str, pages: Sequence[Sequence[str]]) -> tuple[int, int]:
    return next((page_index, page.index(label)) for page_index, page in enumerate(pages) if label in page)


def _has_overlap(first_box: Box, second_box: Box) -> bool:
    return (
        first_box.left < second_box.right
        and second_box.left < first_box.right
        and first_box.top < second_box.bottom
        and second_box.top < first_box.bottom
    )


class SimulatedPrinter:
    """A printer whose defects are determined by `seed`."""

    def __init__(self, seed: int, page_size: str = "A4") -> None:
        self.page_size = page_size
        self.rng = np.random.default_rng(seed)
        saturation = self.rng.uniform(0.65, 0.95)
        self._colour_matrix = saturation * np.eye(3) + (1 - saturation) / 3 + self.rng.normal(0, 0.02, (3, 3))
        self._colour_matrix /= self._colour_matrix.sum(axis=1, keepdims=True)
        black_level = self.rng.uniform(20, 55)
        white_level = self.rng.uniform(228, 248, 3)
        gammas = self.rng.uniform(0.85, 1.35, 3)  # Ink density varies per channel.
        self._tone_curve = (
            black_level + (white_level - black_level) * np.linspace(0, 1, 256)[:, None] ** gammas
        ).astype(np.uint8)[None]
        self._page_scale = self.rng.uniform(0.99, 1.005)
        self._pages: dict[tuple[str, int], ImageArray] = {}

    def cut_piece(
        self, document_name: str, page: int, box: Box, max_cut_error_mm: float = MAX_CUT_ERROR_MM
    ) -> ImageArray:
        """Return the region `box` of page `page` as a BGRA image."""
        image = self._render_page(document_name, page)
        sheet = _get_document(document_name).sheets[page]
        page_box = build_paper_page(sheet, self.page_size, "").box
        offset = (np.array(box.centre) - page_box.centre) * self._page_scale + self.rng.uniform(
            -max_cut_error_mm, max_cut_error_mm, 2
        )
        x, y = (np.array(image.shape[1::-1]) - 1) / 2 + offset * RENDER_PX_PER_MM
        size = round(box.width * RENDER_PX_PER_MM), round(box.height * RENDER_PX_PER_MM)
        return cv2.cvtColor(cv2.getRectSubPix(image, size, (x, y)), cv2.COLOR_BGR2BGRA)

    def cut_card(self, label: str) -> ImageArray:
        if label == documents.BACKLESS_CARD_LABEL:
            return self.cut_piece("deck", len(_get_document("deck").sheets) - 1, documents.BACKLESS_CELL)
        document_name, labels = (
            ("deck", documents.BACKED_CARD_LABELS) if label in DECK_FACES else ("sixth-set", list(SIXTH_SET_FACES))
        )
        page, cell = _find_cell(label, documents.paginate_cards(labels))
        return np.ascontiguousarray(np.rot90(self.cut_piece(document_name, 2 * page, documents.CARD_CELLS[cell])))

    def cut_chip(self, label: str, is_square: bool = False) -> ImageArray:
        """Return the chip `label`, cut square if `is_square` and punched round otherwise."""
        if label in chips.MARKER_LABELS:
            document_name = "high-stakes-pieces"
            page = 0
            cell = MARKER_CELLS[chips.MARKER_LABELS.index(label)]
        else:
            page, cell_index = _find_cell(label, documents.CHIP_PAGES)
            document_name = "chips"
            cell = documents.CHIP_CELLS[cell_index]
        if is_square:
            return self.cut_piece(document_name, page, cell)
        piece = self.cut_piece(
            document_name, page, Box.from_centre(cell.centre, floor.CHIP_DIAMETER_MM, floor.CHIP_DIAMETER_MM)
        )
        piece[..., 3] = sprites.render_chip(label, RENDER_PX_PER_MM)[..., 3]
        return piece

    def cut_dial(self) -> ImageArray:
        return self.cut_piece("spinner", 0, floor.DIAL.footprint(documents.DIAL_CENTRE), max_cut_error_mm=0)

    def cut_arrow(self) -> ImageArray:
        """Return the arrow, pointing right as it does on the page."""
        outline = np.rot90(sprites.render_arrow(RENDER_PX_PER_MM)[..., 3], -1)
        piece = self.cut_piece(
            "spinner",
            0,
            Box.from_centre(documents.ARROW_CENTRE, len(outline) / RENDER_PX_PER_MM, len(outline) / RENDER_PX_PER_MM),
        )
        piece[..., 3] = outline
        return piece

    def assemble_tiles(
        self, document_names: Iterable[str], box: Box = floor.MAT, board_colour: Iterable[int] = HARDBOARD_COLOUR
    ) -> ImageArray:
        """Return the region `box` after the tiles of `document_names` are cut, joined and stacked on the board."""
        canvas = create_cloth(box.width, box.height, board_colour)
        for document_name in document_names:
            for page, sheet in enumerate(_get_document(document_name).sheets):
                assert isinstance(sheet, TileSheet)
                for placement in sheet.placements:
                    if _has_overlap(placement.tile.box, box):
                        x, y = placement.tile.box.centre
                        piece = self.cut_piece(document_name, page, placement.page_box)
                        place_piece(canvas, piece, (x - box.left, y - box.top), -placement.degrees, shadow_mm=0)
        return canvas

    def _render_page(self, document_name: str, page: int) -> ImageArray:
        if (document_name, page) not in self._pages:
            with closing(pypdfium2.PdfDocument(_render_pdf(document_name, self.page_size))) as document:
                supersampled_image = (
                    document[page].render(scale=2 * RENDER_PX_PER_MM * self._page_scale * 25.4 / 72).to_numpy()[..., :3]
                )
                # Cyan misregistration of 0.14 mm.
                supersampled_image[..., 2] = np.roll(supersampled_image[..., 2], 1, axis=0)
                image = cv2.resize(supersampled_image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            banding_gain = 1 - 0.12 * (np.arange(len(image)) % 31 < 2).astype(np.float32)  # a blocked nozzle
            ink_density = (255 - cv2.transform(image, self._colour_matrix)) * banding_gain[:, None, None]
            self._pages[document_name, page] = cv2.LUT((255 - ink_density).astype(np.uint8), self._tone_curve)
        return self._pages[document_name, page]
