"""Games played through rendered frames of the printed kit: strips on hardboard, tiled overlays and square chips."""

from functools import cache

import cv2
import pytest
from scene_harness import create_scene_setup, play_rendered_game

from firmware.kit import sprites
from firmware.kit.games import OVERLAYS
from firmware.sim.rendering import layers, renderer
from firmware.sim.rendering.camera_model import CameraModel
from firmware.sim.scene import Scene
from tools.evaluation.camera_simulation import RENDER_PX_PER_MM
from tools.evaluation.print_simulation import HARDBOARD_COLOUR, SimulatedPrinter


@pytest.fixture(scope="module")
def shared_data_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module", autouse=True)
def printed_kit():
    """Printed sprites patched into the simulator only. The readers still use the original artwork as references."""
    printer = SimulatedPrinter(seed=3)

    def resize_image(image, px_per_mm):
        scale = px_per_mm / RENDER_PX_PER_MM
        return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    class PrintedSprites:
        def __getattr__(self, name):
            return getattr(sprites, name)

        @staticmethod
        @cache
        def render_mat(game, px_per_mm, board_colour=()):
            document_names = ["mat", *([f"overlay-{game}"] if game and not OVERLAYS[game].optional else [])]
            return cv2.cvtColor(resize_image(printer.assemble_tiles(document_names), px_per_mm), cv2.COLOR_BGR2BGRA)

        @staticmethod
        def render_chip(label, px_per_mm):
            return resize_image(printer.cut_chip(label, is_square=True), px_per_mm)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(renderer, "sprites", PrintedSprites())
        patch.setattr(layers, "sprites", PrintedSprites())
        clear_render_caches()
        yield
    clear_render_caches()


def clear_render_caches():
    for module_attribute in [*vars(layers).values(), *vars(renderer).values()]:
        getattr(module_attribute, "cache_clear", bool)()


def assert_game_plays(data_directory, game, action_count):
    position, statistics = play_rendered_game(data_directory, create_scene_setup(game, 4), action_count, seed=1)
    assert statistics.faults == []
    assert len(statistics.questions) <= statistics.physical_event_counts[game] / 50
    assert position.standing.over or statistics.physical_event_counts[game] > action_count / 3


@pytest.mark.parametrize("game", ["roulette", "croupier-and-his-players"])
def test_printed_kit_first_moves_are_detected(shared_data_directory, game):
    assert_game_plays(shared_data_directory, game, action_count=8)


@pytest.mark.slow
@pytest.mark.parametrize("game", [game for game in OVERLAYS if game != "chip-counter"])
def test_printed_kit_long_game_is_detected(shared_data_directory, game):
    assert_game_plays(shared_data_directory, game, action_count=150)


def test_renderer_when_patched_uses_printed_sprites():
    scene = Scene()
    scene.set_game("roulette")
    aligned_camera = CameraModel((900, 600), 1, degrees=0, perspective=(0, 0), barrel_distortion=0)
    board_colour = renderer._render_background(scene.tabletop.static_scene, aligned_camera, is_preview=False)[
        90, 450, :3
    ]
    assert board_colour == pytest.approx(HARDBOARD_COLOUR, abs=2)
    assert layers.sprites.render_chip("fox-1", 2)[0, 0, 3] == 255
