import cv2
import numpy as np
import pytest

from firmware.kit import sprites
from firmware.kit.art.chips import CHIP_LABELS
from tools.evaluation.camera_simulation import (
    CAMERA_PX_PER_MM,
    RENDER_PX_PER_MM,
    create_cloth,
    place_piece,
    simulate_camera,
)
from vision.chips import ChipReader
from vision.chips.rings import ANGLE_COUNT, RingDetector

FELT_COLOUR = (205, 228, 196)


@pytest.fixture(scope="module")
def reader():
    return ChipReader(sprites.render_chip_faces(), 25)


def render_chips(*chips):
    table_image = create_cloth(80, 50, FELT_COLOUR)
    for label, x, degrees in chips:
        place_piece(table_image, sprites.render_chip(label, RENDER_PX_PER_MM), (x, 25), degrees)
    return table_image


@pytest.mark.parametrize("px_per_mm", [1.4, 1.9, RENDER_PX_PER_MM])
def test_read_returns_chip_label_and_position_at_any_scale(reader, px_per_mm):
    scale = px_per_mm / RENDER_PX_PER_MM
    image = cv2.resize(render_chips(("owl-50", 31.3, 200)), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    [chip] = reader.read(image, px_per_mm)
    assert chip.label == "owl-50"
    assert chip.is_confident is True
    assert chip.visible == pytest.approx(1)
    assert (np.array(chip.centre) + 0.5) / px_per_mm == pytest.approx((31.3, 25), abs=0.3)


@pytest.mark.parametrize("error_mm", [(1.2, 0), (-0.8, 0.9), (0, -1.3)])
def test_read_corrects_inexact_ring_centre(reader, monkeypatch, error_mm):
    centre = (np.array([40, 25]) + error_mm) * CAMERA_PX_PER_MM - 0.5
    monkeypatch.setattr(RingDetector, "find_centres", lambda _: [centre])
    monkeypatch.setattr(RingDetector, "measure_support", lambda *_: np.full(ANGLE_COUNT, 0.6))
    image = simulate_camera(render_chips(("owl-1", 40, 170)), np.random.default_rng(0))
    [chip] = reader.read(image, CAMERA_PX_PER_MM)
    assert (chip.label, chip.is_confident) == ("owl-1", True)
    assert (np.array(chip.centre) + 0.5) / CAMERA_PX_PER_MM == pytest.approx((40, 25), abs=0.6)


def test_read_orders_chips_top_first_with_visible_fraction(reader):
    top_chip, lower_chip = reader.read(render_chips(("fox-5", 30, 10), ("cat-10", 45, 77)), RENDER_PX_PER_MM)
    assert [(chip.label, chip.is_confident) for chip in (top_chip, lower_chip)] == [("cat-10", True), ("fox-5", True)]
    assert 0.55 < lower_chip.visible < 0.8


def test_mostly_occluded_chip_is_detected_but_not_confident(reader):
    top_chip, lower_chip = reader.read(render_chips(("fox-5", 35, 10), ("fox-1", 41, 77)), RENDER_PX_PER_MM)
    assert top_chip.is_confident is True
    assert lower_chip.is_confident is False


@pytest.mark.parametrize("label", ["duck-5", "whale-10", "marker-6"])
def test_unenrolled_chip_is_not_confident(label):
    reader = ChipReader({name: face for name, face in sprites.render_chip_faces().items() if name != label}, 25)
    assert [chip.is_confident for chip in reader.read(render_chips((label, 40, 123)), RENDER_PX_PER_MM)] == [False]


@pytest.mark.parametrize("occluder_colour", [(255, 255, 255), (130, 160, 215)], ids=["glare", "a finger"])
def test_partly_occluded_chip_is_never_confidently_wrong(reader, occluder_colour):
    rng = np.random.default_rng(0)
    confident_pairs = []
    for label in CHIP_LABELS * 2:
        table_image = render_chips((label, 40, rng.uniform(0, 360)))
        cv2.circle(
            table_image,
            np.int32(rng.uniform((30, 15), (50, 35)) * RENDER_PX_PER_MM),
            rng.integers(6, 30),
            occluder_colour,
            -1,
        )
        confident_pairs += [
            (chip.label, label)
            for chip in reader.read(simulate_camera(table_image, rng), CAMERA_PX_PER_MM)
            if chip.is_confident
        ]
    assert confident_pairs
    assert all(detected_label == expected_label for detected_label, expected_label in confident_pairs)


def test_read_finds_no_chips_in_printed_artwork(reader):
    printed_images = [
        sprites.render_mat("roulette", 1.8),
        sprites.render_mat("high-stakes", 1.8),
        sprites.render_dial(1.8),
        sprites.render_card_back(1.8),
    ]
    printed_images += [sprites.card(str(label), 1.8) for label in range(1, 66, 4)]
    assert [chip for image in printed_images for chip in reader.read(image[..., :3].copy(), 1.8)] == []


@pytest.mark.parametrize("shape", [(0, 0, 3), (3, 200, 3), (60, 60, 3)])
def test_read_finds_no_chips_in_empty_or_tiny_image(reader, shape):
    assert reader.read(np.zeros(shape, np.uint8), 1.8) == []
