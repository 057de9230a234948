"""Evaluate the readers on simulated prints of the kit's PDFs: `python -m tools.evaluation.evaluate_kit [PRINTERS
[FIRST_SEED]]`.

The scenes are rendered. They test the artwork and the readers together, and not a real lens or real lighting.
"""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Protocol

import cv2
import numpy as np

from firmware.games.roulette import layout as roulette
from firmware.kit import documents, sprites
from firmware.kit.art.chips import CHIP_LABELS
from firmware.kit.built_in_deck import render_card_images
from firmware.kit.deck import CARD_FACES
from firmware.layouts import dial, floor
from firmware.layouts.zones import Box, Point
from tools.evaluation.camera_simulation import CAMERA_PX_PER_MM, create_cloth, place_piece, simulate_camera
from tools.evaluation.print_simulation import SimulatedPrinter
from vision.arrow import read_arrow
from vision.cards import CardReader, Gallery
from vision.chips import ChipReader
from vision.detections import ImageArray
from vision.geometry.markers import find_markers

# Keys: "right" and "wrong" (both confident), "unsure", "missed" and "extra" (ignored by the table).
Counts = Counter[str]
Placements = list[tuple[str, Point]]
CHIP_SCENES = {"apart": 31.0, "touching": 25.0, "a quarter covered": 16.0, "half covered": 10.0, "nearly hidden": 4.0}
# Squares have any rotation, so a corner may overlap the other chip.
SQUARE_SCENES = {**CHIP_SCENES, "apart": 38.0, "touching": 27.0}


class LabelledDetection(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def is_confident(self) -> bool: ...


def score_detections(
    placements: Placements, detections: Iterable[tuple[LabelledDetection, Sequence[float]]], max_distance_mm: float
) -> Counts:
    """Match each of `detections`, whose centres are in camera pixels, to the nearest placement within
    `max_distance_mm`.
    """
    counts = Counts()
    unmatched_placements = list(placements)
    for detection, centre in detections:
        position_mm = [(value + 0.5) / CAMERA_PX_PER_MM for value in centre]
        candidates = [
            placement for placement in unmatched_placements if math.dist(placement[1], position_mm) < max_distance_mm
        ]
        if not candidates:
            counts["wrong" if detection.is_confident else "extra"] += 1
            continue
        placement = min(candidates, key=lambda placement: math.dist(placement[1], position_mm))
        unmatched_placements.remove(placement)
        counts["unsure" if not detection.is_confident else "right" if detection.label == placement[0] else "wrong"] += 1
    return counts + Counts(missed=len(unmatched_placements))


def render_card_scene(
    printer: SimulatedPrinter, labels: Sequence[str], is_fanned: bool
) -> tuple[ImageArray, Placements]:
    """Render up to twelve cards: overlapped to 20 mm at 0 or 180 degrees if `is_fanned`, otherwise separate at any
    angle.
    """
    rng = printer.rng
    placements = []
    left, top = int(rng.choice([0, 300, 600])), int(rng.choice([73, 300]))
    canvas = printer.assemble_tiles(["overlay-croupier-and-his-players"], Box(left, top, left + 300, top + 227))
    direction = rng.choice([-1, 1])
    for label_index, label in enumerate(labels):
        if is_fanned:
            row, index = divmod(label_index, 6)
            centre = 150 + direction * (index - 2.5) * floor.FAN_STEP_MM, 58 + 110 * row + rng.uniform(-2, 2)
            degrees = rng.choice([0, 180]) + rng.uniform(-1, 1)
        else:
            centre = (85 + 130 * (label_index % 2), 57 + 113 * (label_index // 2))
            degrees = rng.uniform(0, 360)
        place_piece(canvas, printer.cut_card(label), centre, degrees)
        placements.append((label, centre))
    return simulate_camera(canvas, rng), placements


def score_cards(printer: SimulatedPrinter, reader: CardReader, is_fanned: bool) -> Counts:
    counts = Counts()
    labels = printer.rng.permutation(list(CARD_FACES)).tolist()
    cards_per_scene = 12 if is_fanned else 4
    for start_index in range(0, len(labels), cards_per_scene):
        image, placements = render_card_scene(printer, labels[start_index : start_index + cards_per_scene], is_fanned)
        cards = reader.read(image, (floor.CARD_WIDTH_MM * CAMERA_PX_PER_MM, floor.CARD_HEIGHT_MM * CAMERA_PX_PER_MM))
        counts += score_detections(
            placements, ((card, np.mean(card.corners, axis=0).tolist()) for card in cards), max_distance_mm=8
        )
    return counts


def render_chip_scene(
    printer: SimulatedPrinter, labels: Sequence[str], spacing_mm: float, is_on_cards: bool, is_square: bool = False
) -> tuple[ImageArray, Placements, Placements]:
    """Render up to fifteen pairs of chips on the roulette field.

    Return the image, the lower chips and the upper chips.
    """
    rng = printer.rng
    left = rng.uniform(0, roulette.OVERLAY.right - 370)
    canvas = printer.assemble_tiles(["overlay-roulette"], Box(left, 130, left + 370, 360))
    for index in range(12 * is_on_cards):
        card = printer.cut_card(rng.choice(list(CARD_FACES)))
        place_piece(canvas, card, (50 + 90 * (index % 4), 40 + 75 * (index // 4)), rng.uniform(0, 360))
    lower_chips: Placements = []
    upper_chips: Placements = []
    for label_index, label in enumerate(labels):
        pair_centre = np.array([45 + 70 * (label_index % 5), 45 + 70 * (label_index // 5)]) + rng.uniform(-4, 4, 2)
        rotation_degrees = rng.uniform(0, 360)
        for pile, name, side in ((lower_chips, label, -1), (upper_chips, str(rng.choice(CHIP_LABELS)), 1)):
            centre = floor.transform_to_table(
                (side * spacing_mm / 2, 0), (pair_centre[0], pair_centre[1]), rotation_degrees
            )
            place_piece(canvas, printer.cut_chip(name, is_square), centre, rng.uniform(0, 360), shadow_mm=0.8)
            pile.append((name, centre))
    return simulate_camera(canvas, rng), lower_chips, upper_chips


def score_chips(printer: SimulatedPrinter, reader: ChipReader, spacing_mm: float, is_square: bool = False) -> Counts:
    """Score every label under or beside another chip, once on printed lines and once on cards."""
    counts = Counts()
    for is_on_cards in (False, True):
        for labels in (CHIP_LABELS[::2], CHIP_LABELS[1::2]):
            image, lower_chips, upper_chips = render_chip_scene(printer, labels, spacing_mm, is_on_cards, is_square)
            counts += score_detections(
                lower_chips + upper_chips,
                ((chip, chip.centre) for chip in reader.read(image, CAMERA_PX_PER_MM)),
                max_distance_mm=2.5,
            )
    return counts


def render_spinner_scene(printer: SimulatedPrinter, degrees: float) -> ImageArray:
    """Render the dial at a random angle with arrow parallax, and rectify the image by the dial's markers."""
    rng = printer.rng
    canvas = create_cloth(260, 260, (120, 150, 110))
    dial_degrees = rng.uniform(0, 360)
    place_piece(canvas, printer.cut_dial(), (130, 130), dial_degrees)
    x, y = 130 + rng.uniform(-4, 4, 2)
    place_piece(canvas, printer.cut_arrow(), (x, y), dial_degrees + degrees - 90, shadow_mm=2.5)
    image = simulate_camera(canvas, rng)
    marker_corners = find_markers(image)
    visible_markers = [marker for marker in floor.DIAL.markers if marker.id in marker_corners]
    size_px = round(floor.DIAL.base.width * CAMERA_PX_PER_MM)
    target_points = (
        np.array([marker.corners for marker in visible_markers]).reshape(-1, 2) * CAMERA_PX_PER_MM + (size_px - 1) / 2
    )
    transform, _ = cv2.estimateAffinePartial2D(
        np.concatenate([marker_corners[marker.id] for marker in visible_markers]), target_points
    )
    return cv2.warpAffine(image, transform, (size_px, size_px))


def score_arrow(printer: SimulatedPrinter) -> tuple[Counts, list[float]]:
    """Score each pocket once, at least 1 degree from its boundaries. Also return each reading's error in degrees."""
    counts = Counts()
    errors = []
    for pocket in dial.POCKET_ORDER:
        degrees = dial.get_pocket_degrees(pocket) + printer.rng.uniform(-1, 1) * (dial.POCKET_DEGREES / 2 - 1)
        measured_degrees = read_arrow(render_spinner_scene(printer, degrees), CAMERA_PX_PER_MM)
        if measured_degrees is None:
            counts["missed"] += 1
            continue
        errors.append(abs((measured_degrees - degrees + 180) % 360 - 180))
        counts[{pocket: "right", None: "unsure"}.get(dial.find_pocket_at(measured_degrees), "wrong")] += 1
    return counts, errors


def score_markers(printer: SimulatedPrinter) -> Counts:
    """Score the markers of the mat, the tray, the dial and the start page, with a position tolerance of 2 mm."""
    start_canvas = create_cloth(400, 300, (90, 60, 50))
    start_positions = {}
    for cell, corner in zip(documents.START_CELLS, (0, 1, 3, 2), strict=True):
        centre = start_positions[4 + corner] = Box(70, 70, 330, 230).corners[corner]
        place_piece(start_canvas, printer.cut_piece("start", 0, cell), centre, printer.rng.uniform(0, 360))
    scenes = [
        (start_canvas, start_positions),
        (printer.assemble_tiles(["mat"]), {marker.id: marker.box.centre for marker in floor.MAT_MARKERS}),
    ]
    for piece, movable in (
        (printer.cut_dial(), floor.DIAL),
        (printer.cut_piece("tray", 0, floor.TRAY.base), floor.TRAY),
    ):
        canvas = create_cloth(320, 320, (90, 60, 50))
        rotation_degrees = printer.rng.uniform(0, 360)
        place_piece(canvas, piece, (160, 160), rotation_degrees)
        scenes.append(
            (
                canvas,
                {
                    marker.id: floor.transform_to_table(marker.box.centre, (160, 160), rotation_degrees)
                    for marker in movable.markers
                },
            )
        )
    counts = Counts()
    for canvas, expected_positions in scenes:
        marker_corners = find_markers(simulate_camera(canvas, printer.rng))
        for marker, corners in marker_corners.items():
            is_near = (
                marker in expected_positions
                and math.dist((corners.mean(axis=0) + 0.5) / CAMERA_PX_PER_MM, expected_positions[marker]) < 2
            )
            counts["right" if is_near else "wrong" if marker <= floor.DIAL.markers[-1].id else "extra"] += 1
        counts["missed"] += len(expected_positions.keys() - marker_corners.keys())
    return +counts


def main(printer_count: int = 10, first_seed: int = 1000) -> None:
    cv2.setNumThreads(1)
    card_reader = CardReader(Gallery.learn(render_card_images()))
    chip_reader = ChipReader(sprites.render_chip_faces(), floor.CHIP_DIAMETER_MM)
    totals: dict[str, Counts] = {}
    errors: list[float] = []
    for seed in range(first_seed, first_seed + printer_count):
        printer = SimulatedPrinter(seed, ("A4", "Letter")[seed % 2])
        pocket_counts, printer_errors = score_arrow(printer)
        errors += printer_errors
        for category, counts in {
            "cards, whole": score_cards(printer, card_reader, is_fanned=False),
            "cards, overlapped to 20 mm": score_cards(printer, card_reader, is_fanned=True),
            **{
                f"chips, {name}": score_chips(printer, chip_reader, spacing_mm)
                for name, spacing_mm in CHIP_SCENES.items()
            },
            **{
                f"squares, {name}": score_chips(printer, chip_reader, spacing_mm, True)
                for name, spacing_mm in SQUARE_SCENES.items()
            },
            "markers": score_markers(printer),
            "pockets": pocket_counts,
        }.items():
            totals[category] = totals.get(category, Counts()) + counts
    for category, counts in totals.items():
        print(
            f"{category:30}",
            *(f"{counts[outcome]:5} {outcome}" for outcome in ("right", "unsure", "missed", "wrong", "extra")),
        )
    print(f"The arrow's error: median {np.median(errors):.2f} degrees, worst {max(errors):.2f}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
