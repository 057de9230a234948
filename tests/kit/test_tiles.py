"""Home-printer tiles: their flaps, their seams, and their match with the reference artwork after assembly."""

from itertools import permutations

import cv2
import numpy as np
import pytest
from geometry import has_overlap, is_within

from firmware.games.high_stakes import layout as high_stakes
from firmware.games.rock_n_roll_dice.overlay import clip_zone_to_page
from firmware.games.roulette import layout as roulette
from firmware.kit import sprites
from firmware.kit.art import mat_strips
from firmware.kit.games import OVERLAYS
from firmware.kit.tiles import FLAP_WIDTH_MM, build_tile_sheets, split_into_tiles
from firmware.layouts import floor
from firmware.layouts.registry import LAYOUTS
from firmware.layouts.zones import Box
from firmware.rules.seats import SEATS
from tools.evaluation.camera_simulation import RENDER_PX_PER_MM
from tools.evaluation.print_simulation import SimulatedPrinter

TILES_BY_NAME = {
    "mat": mat_strips.MAT_TILES,
    **{game: overlay.tiled_overlay.tiles for game, overlay in OVERLAYS.items()},
}
MAT_FEATURE_BOXES = [*(marker.box.grown(7) for marker in floor.MAT_MARKERS), *(slot.box for slot in floor.SLOT_ZONES)]


@pytest.mark.parametrize("name", TILES_BY_NAME)
def test_tiles_do_not_overlap_and_every_seam_has_flap(name):
    for first_tile, other_tile in permutations(TILES_BY_NAME[name], 2):
        assert not has_overlap(first_tile.box.grown(-0.01), other_tile.box)
        if _get_flap_points(first_tile, other_tile):
            assert any(
                any(map(a.outer_box.contains, _get_flap_points(a, b)))
                for a, b in ((first_tile, other_tile), (other_tile, first_tile))
            )


def _get_flap_points(tile, other_tile):
    """Return the points, one flap width minus 1 mm outside the edge midpoints of `tile`, that are
    inside `other_tile`.
    """
    (x, y) = tile.box.centre
    outer_box = tile.box.grown(FLAP_WIDTH_MM - 1)
    return [
        *filter(
            other_tile.box.contains,
            ((outer_box.left, y), (outer_box.right, y), (x, outer_box.top), (x, outer_box.bottom)),
        )
    ]


def test_seams_cross_no_marker_slot_or_led():
    for box in (
        *MAT_FEATURE_BOXES,
        *(Box.from_centre(seat_geometry.led, 28, 28) for seat_geometry in floor.SEAT_GEOMETRIES.values()),
    ):
        assert any(is_within(box, tile.box) for tile in mat_strips.MAT_TILES), box


@pytest.mark.parametrize("game", OVERLAYS)
def test_overlay_covers_no_marker_or_slot(game):
    assert not any(has_overlap(tile.box, box) for tile in TILES_BY_NAME[game] for box in MAT_FEATURE_BOXES)


@pytest.fixture(scope="module")
def printer():
    return SimulatedPrinter(seed=2, page_size="Letter")


@pytest.mark.parametrize(
    ("game", "regions"),
    [(None, MAT_FEATURE_BOXES), ("roulette", [roulette.FIELD.box]), ("high-stakes", [high_stakes.BOARD_BOX])],
    ids=["mat", "roulette", "high-stakes"],
)
def test_assembled_pdf_tiles_match_version_1_positions(printer, game, regions):
    assembled_image = cv2.cvtColor(printer.assemble_tiles([f"overlay-{game}" if game else "mat"]), cv2.COLOR_BGR2GRAY)
    reference_image = cv2.cvtColor(sprites.render_mat(game, RENDER_PX_PER_MM), cv2.COLOR_BGRA2GRAY)
    intersections = [
        intersection
        for region in regions
        for tile in TILES_BY_NAME[game or "mat"]
        if (intersection := _intersect_boxes(region, tile.box))
    ]
    assert len(intersections) >= 6
    for intersection in intersections:
        left, top, right, bottom = (round(edge * RENDER_PX_PER_MM) for edge in intersection.grown(-3))
        crops = (np.float32(image[top:bottom, left:right]) for image in (assembled_image, reference_image))
        shift_px, correlation = cv2.phaseCorrelate(
            *crops, cv2.createHanningWindow((right - left, bottom - top), cv2.CV_32F)
        )
        assert np.hypot(*shift_px) / RENDER_PX_PER_MM < 1.5, intersection
        assert correlation > 0.2, intersection


def _intersect_boxes(first_box, second_box):
    return (
        Box(*map(max, first_box[:2], second_box[:2]), *map(min, first_box[2:], second_box[2:]))
        if has_overlap(first_box.grown(-9), second_box)
        else None
    )


def test_reduced_bet_areas_are_inside_version_1_zones():
    for zone in LAYOUTS["rock-n-roll-dice"].zones:
        if zone.name not in ("tray", "slot"):
            assert is_within(clip_zone_to_page(zone.name), zone.box)
            assert (
                min(clip_zone_to_page(zone.name).width, clip_zone_to_page(zone.name).height)
                > 2 * floor.CHIP_DIAMETER_MM
            )
    for seat in SEATS:
        assert is_within(
            mat_strips.get_middle_seat_box(seat), LAYOUTS["croupier-and-his-players"].zone("aside", seat).box
        )


def test_tile_larger_than_page_raises_value_error():
    with pytest.raises(ValueError, match="Add a seam"):
        build_tile_sheets(split_into_tiles(Box(0, 0, 200, 200)), mat_strips.draw_strips, "")
