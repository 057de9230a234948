"""Regenerate the images in docs/kit.md: `python -m tools.hardware.kit_images`."""

from functools import partial
from pathlib import Path

import cv2

from firmware.games.high_stakes import layout as high_stakes
from firmware.kit import documents, sprites
from firmware.kit.art import chips
from firmware.kit.colours import WHITE
from firmware.kit.games import OVERLAYS
from firmware.kit.pen import Pen
from firmware.layouts import floor
from firmware.rules.seats import SEATS
from tools.evaluation.camera_simulation import RENDER_PX_PER_MM, create_cloth, place_piece
from vision.detections import ImageArray

OUTPUT_DIRECTORY = Path(__file__).resolve().parents[1] / "docs" / "pictures"


def _draw_square_chip(pen: Pen, label: str) -> None:
    pen.draw_box(chips.SQUARE_BOX, WHITE)
    chips.draw_square_chip(pen, label)


def render_deck_and_chips() -> ImageArray:
    canvas = create_cloth(400, 150, (205, 228, 196))
    for index, label in enumerate(("1", "18", "42", "47", "8")):
        place_piece(canvas, sprites.card(label, RENDER_PX_PER_MM), (42 + floor.FAN_STEP_MM * index, 56))
    for x, label, degrees in ((204, "24", -4), (280, "52", 3)):
        place_piece(canvas, sprites.card(label, RENDER_PX_PER_MM), (x, 56), degrees)
    place_piece(canvas, sprites.render_card_back(RENDER_PX_PER_MM), (356, 56), -2)
    labels = [f"{seat.animal}-{value}" for seat, value in zip(SEATS * 2, (1, 5, 10, 50) * 3, strict=True)]
    for index, label in enumerate(labels):
        square_sprite = sprites.rasterise_artwork(
            chips.SQUARE_BOX, partial(_draw_square_chip, label=label), RENDER_PX_PER_MM
        )
        place_piece(
            canvas,
            square_sprite if index < 6 else sprites.render_chip(label, RENDER_PX_PER_MM),
            (24 + 32 * index, 126),
            shadow_mm=0.8,
        )
    return canvas


def render_high_stakes_table() -> ImageArray:
    canvas = sprites.rasterise_artwork(
        floor.MAT, partial(documents.draw_table, overlay=OVERLAYS["high-stakes"]), RENDER_PX_PER_MM
    )[..., :3].copy()
    place_piece(canvas, sprites.render_tray(RENDER_PX_PER_MM), high_stakes.LAYOUT.zone("tray").centre)
    place_piece(canvas, sprites.render_dial(RENDER_PX_PER_MM), high_stakes.LAYOUT.zone("dial").centre)
    place_piece(
        canvas, sprites.render_arrow(RENDER_PX_PER_MM), high_stakes.LAYOUT.zone("dial").centre, 78, shadow_mm=1.5
    )
    for label, position in zip(("2", "14"), high_stakes.get_card_positions("player"), strict=False):
        place_piece(canvas, sprites.card(label, RENDER_PX_PER_MM), position)
    return canvas


def main() -> None:
    for name, image in (("kit-deck", render_deck_and_chips()), ("kit-table", render_high_stakes_table())):
        scale = 1200 / image.shape[1]
        resized_image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(OUTPUT_DIRECTORY / f"{name}.webp"), resized_image, [cv2.IMWRITE_WEBP_QUALITY, 85])


if __name__ == "__main__":
    main()
