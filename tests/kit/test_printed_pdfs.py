"""The kit's PDF pages, degraded by a simulated printer and camera, and read at 1.8 px/mm."""

import numpy as np
import pytest

from firmware.kit import sprites
from firmware.kit.art.chips import CHIP_LABELS
from firmware.kit.built_in_deck import render_card_images
from firmware.kit.deck import CARD_FACES
from firmware.layouts import dial
from tools.evaluation import evaluate_kit
from tools.evaluation.camera_simulation import CAMERA_PX_PER_MM, create_cloth, place_piece, simulate_camera
from tools.evaluation.print_simulation import SimulatedPrinter
from vision.arrow import read_arrow
from vision.cards import CardReader, Gallery
from vision.chips import ChipReader
from vision.dice import DiceReader


@pytest.fixture(scope="module")
def shared_printer():
    return SimulatedPrinter(seed=1)


@pytest.fixture
def printer(shared_printer):
    """The shared printer with a reseeded generator, so that results do not depend on test order."""
    shared_printer.rng = np.random.default_rng(1)
    return shared_printer


@pytest.fixture(scope="module")
def card_reader():
    return CardReader(Gallery.learn(render_card_images()))


@pytest.fixture(scope="module")
def chip_reader():
    return ChipReader(sprites.render_chip_faces(), 25)


def test_card_reader_without_enrolment_classifies_every_card(printer, card_reader):
    assert evaluate_kit.score_cards(printer, card_reader, is_fanned=False) == {"right": len(CARD_FACES)}


def test_card_reader_classifies_cards_overlapped_to_20_mm(printer, card_reader):
    counts = evaluate_kit.score_cards(printer, card_reader, is_fanned=True)
    assert counts["wrong"] == 0
    assert counts["right"] >= 0.95 * len(CARD_FACES)  # one missed card can occlude the five beneath it


def test_markers_are_detected_at_expected_positions(printer):
    counts = evaluate_kit.score_markers(printer)
    assert counts["right"] == 16
    assert counts["wrong"] == 0


def test_chip_reader_classifies_touching_chips_on_lines_and_cards(printer, chip_reader):
    assert evaluate_kit.score_chips(printer, chip_reader, spacing_mm=25) == {"right": 4 * len(CHIP_LABELS)}


def test_chip_reader_classifies_square_cut_chips(printer, chip_reader):
    counts = evaluate_kit.score_chips(printer, chip_reader, spacing_mm=38, is_square=True)
    assert counts["right"] == 4 * len(CHIP_LABELS)
    assert counts["wrong"] == 0


def test_chip_quarter_occluded_is_classified_or_uncertain(printer, chip_reader):
    counts = evaluate_kit.score_chips(printer, chip_reader, spacing_mm=16, is_square=True)
    assert counts["wrong"] == 0
    assert counts["missed"] == 0
    assert counts["right"] >= 0.9 * 4 * len(CHIP_LABELS)


def test_chip_half_occluded_is_classified_or_uncertain(printer, chip_reader):
    counts = evaluate_kit.score_chips(printer, chip_reader, spacing_mm=10)
    assert counts["wrong"] == 0
    assert counts["missed"] == 0
    assert counts["right"] > 3 * len(CHIP_LABELS)


def test_arrow_reader_at_any_mounting_angle_reads_all_pockets(printer):
    counts, angle_errors = evaluate_kit.score_arrow(printer)
    assert counts == {"right": 37}
    assert max(angle_errors) < dial.LINE_TOLERANCE_DEGREES


@pytest.mark.parametrize("pocket_offset", [0.5, 11.5, 30.5])
def test_arrow_on_pocket_boundary_returns_no_pocket(printer, pocket_offset):
    degrees = read_arrow(
        evaluate_kit.render_spinner_scene(printer, pocket_offset * dial.POCKET_DEGREES), CAMERA_PX_PER_MM
    )
    assert degrees is not None
    assert dial.find_pocket_at(degrees) is None


def test_dice_reader_ignores_die_printed_on_card(printer):
    table_image = create_cloth(300, 220, (200, 225, 195))
    positions = [(50 + 100 * (index % 3), 55 + 110 * (index // 3)) for index in range(6)]
    for index, position in enumerate(positions):
        place_piece(table_image, printer.cut_card(str(index + 2)), position)
    dice = DiceReader().read(simulate_camera(table_image, printer.rng))
    assert [die for die in dice if die.is_confident] == []
