"""Camera alignment guidance: a problem is announced within 5 s, and following the instructions resolves it."""

import random
from dataclasses import replace

import numpy as np
import pytest
from game_helpers import create_setup, get_typical_player_count
from message_matching import Expected
from scene_harness import open_scene_harness
from skip_conditions import require_game
from table_harness import TableHarness

from firmware.layouts.floor import CORNER_NAMES, MAT_MARKERS, START_MARKER_IDS
from firmware.layouts.zones import Box
from firmware.rules.games import GAMES
from firmware.rules.roster import Roster
from firmware.sim.rendering.camera_model import CameraModel
from firmware.sim.scene_state import Lighting
from firmware.table.camera_alignment import find_camera_problem
from firmware.table.commands import ChangeSettings, StartGame
from firmware.web.serializers import serialize_table
from hal.reconnect import DeviceReport

DIRECTION_BY_NAME = {"Fox": (-1, -1), "Duck": (0, -1), "Whale": (1, -1), "Owl": (1, 1), "Pig": (0, 1), "Cat": (-1, 1)}
DIRECTION_BY_NAME |= {"the end between Whale and Owl": (1, 0), "the end between Cat and Fox": (-1, 0)}
ALIGNED_CAMERA = CameraModel()


def project_mat_markers(camera_model=ALIGNED_CAMERA, offset_mm=(0, 0), occluded_ids=()):
    """Return the image corners of the fully visible mat markers by ID, for a camera displaced by `offset_mm`.

    Markers in `occluded_ids` are omitted.
    """
    marker_corners = {
        marker.id: camera_model.project_to_image(np.array(marker.box.grown(2).corners) - offset_mm)
        for marker in MAT_MARKERS
    }
    visible_ids = {
        marker_id
        for marker_id, image_corners in marker_corners.items()
        if ((image_corners > 0) & (image_corners < camera_model.size)).all()
    } - set(occluded_ids)
    return {
        marker.id: camera_model.project_to_image(np.array(marker.corners) - offset_mm)
        for marker in MAT_MARKERS
        if marker.id in visible_ids
    }


def build_cloth_markers(*corner_names):
    marker_corners = dict(zip(START_MARKER_IDS, Box(300, 200, 1500, 1000).corners, strict=True))
    return {
        START_MARKER_IDS[corner_name]: Box.from_centre(marker_corners[corner_name], 100, 100).corners
        for corner_name in corner_names
    }


def observe_markers(harness, markers, duration_seconds=3, **observation_fields):
    """Send an observation of `markers`, advance the clock by `duration_seconds` and return the speech from that
    interval.
    """
    harness.consume_spoken_text()
    missing_corners = [
        corner_name
        for corner_index, corner_name in enumerate(CORNER_NAMES)
        if markers and not markers.keys() & {corner_index, corner_index + 4}
    ]
    harness.send_observation(
        markers=markers,
        missing_markers=missing_corners,
        image_size=ALIGNED_CAMERA.size,
        **{"is_calibrated": len(markers) > 2} | observation_fields,
    )
    for _ in range(2 * duration_seconds):
        harness.advance_time(0.5)
    return harness.consume_messages()


@pytest.fixture
def harness(data_directory):
    return TableHarness(data_directory, device_names=("camera",))


@pytest.fixture
def card_game_harness(harness):
    harness.send_lines(f"game {require_game('mind-robber')}", "players Ann Bob")
    return harness


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_following_instructions_aligns_camera_from_any_pose(is_mirrored):
    rng = random.Random(0)
    for _ in range(40):
        aligned_degrees = rng.choice((0, 180))
        camera_model = CameraModel(px_per_mm=rng.uniform(1.5, 2.4), degrees=aligned_degrees + rng.uniform(-10, 10))
        offset_mm = np.array([rng.uniform(-300, 300), rng.uniform(-200, 200)])
        instructions = []
        while len(instructions) < 40:
            markers = project_mat_markers(camera_model, offset_mm)
            markers = (
                {
                    marker_id: abs(image_corners - (camera_model.size[0], 0))
                    for marker_id, image_corners in markers.items()
                }
                if is_mirrored
                else markers
            )
            if not (camera_problem := find_camera_problem(markers, camera_model.size, 0.75)):
                break
            instructions.append(instruction := Roster().substitute_names(camera_problem.message))
            if "towards" in instruction:
                offset_mm += 20 * np.array(DIRECTION_BY_NAME[instruction.partition("towards ")[2][:-1]])
            elif "Turn" in instruction:
                camera_model = replace(camera_model, degrees=aligned_degrees)
            elif "raise" in instruction.lower():
                camera_model = replace(camera_model, px_per_mm=0.93 * camera_model.px_per_mm)
        assert camera_problem is None, instructions
        assert not any(instruction.endswith("Uncover it.") for instruction in instructions), instructions


def test_first_start_announces_alignment_instructions(harness):
    harness.execute_command(ChangeSettings({"language": "en"}))  # otherwise the languages are offered meanwhile
    assert "table.camera.dice_only" in observe_markers(harness, {})
    assert observe_markers(harness, project_mat_markers(offset_mm=(-220, -120))) == [
        "table.camera.mat_cropped",
        Expected("table.camera.move", direction="Owl"),
    ]
    assert serialize_table(harness.controller.snapshot)["faults"]["markers"].endswith("towards Owl.")
    assert observe_markers(harness, project_mat_markers(offset_mm=(0, -120))) == [
        ...,
        Expected("table.camera.move", direction="Pig"),
    ]
    assert observe_markers(harness, project_mat_markers(offset_mm=(0, -110)), 30) == []
    assert observe_markers(harness, project_mat_markers()) == ["table.camera.recovered"]
    assert not harness.controller.snapshot.state.faults


def test_aligned_camera_is_confirmed_only_before_first_game(harness):
    assert observe_markers(harness, project_mat_markers()) == ["table.camera.ready"]
    harness.execute_command(
        StartGame(create_setup(game_name := next(iter(GAMES)), get_typical_player_count(game_name)))
    )
    harness.restart_controller()
    assert observe_markers(harness, project_mat_markers()) == []


@pytest.mark.parametrize("game_name", GAMES)
def test_missing_markers_are_announced_again_for_each_game(harness, game_name):
    observe_markers(harness, {})
    harness.execute_command(StartGame(create_setup(game_name, get_typical_player_count(game_name))))
    messages = observe_markers(harness, {})
    has_dice = "dice" in harness.controller.snapshot.game.host.sought
    assert messages == ["table.camera.dice_only" if has_dice else "table.camera.no_markers", ...]
    assert ("table.camera.dice_only" in messages) == has_dice
    assert observe_markers(harness, {}, 30) == []
    assert ("markers" in harness.controller.snapshot.state.faults) != has_dice


def test_dice_game_repeats_marker_warning_when_card_is_expected(harness):
    harness.send_lines(
        f"game {require_game('high-stakes')}", "players Ann Bob", "roll 6 6", "roll 1 2", "roll 3 3", "Ann stake 150"
    )
    observe_markers(harness, {})
    harness.send_lines("Ann play blackjack")
    assert "table.camera.no_markers" in observe_markers(harness, {})
    harness.send_lines("undo")
    assert observe_markers(harness, {}) == []
    assert not harness.controller.snapshot.state.faults


@pytest.mark.parametrize(
    ("markers", "observation_fields", "expected_message"),
    [
        ({}, {"is_too_dark": True}, "table.camera.too_dark"),
        (project_mat_markers(), {"is_too_slanted": True}, "table.camera.too_slanted"),
        (
            project_mat_markers(occluded_ids=(0, 2)),
            {"is_calibrated": True},
            Expected("table.camera.mat_markers_covered", seats=["Ann", "Owl"]),
        ),
        (project_mat_markers(CameraModel(px_per_mm=2.4), (0, 40)), {}, "table.camera.raise"),
        (project_mat_markers(CameraModel(degrees=25)), {}, "table.camera.turn"),
        (project_mat_markers(CameraModel(px_per_mm=0.6)), {}, "table.camera.low_resolution"),
        (
            build_cloth_markers("top left", "bottom left"),
            {},
            Expected(
                "table.camera.loose_markers_missing", corners=["table.corner.top_right", "table.corner.bottom_right"]
            ),
        ),
    ],
)
def test_each_camera_problem_has_specific_hint_that_ok_repeats(
    card_game_harness, markers, observation_fields, expected_message
):
    assert expected_message in observe_markers(card_game_harness, markers, **observation_fields)
    for button_action in (card_game_harness.press_buttons, card_game_harness.hold_button):
        button_action("ok")
        assert expected_message in card_game_harness.consume_messages()


@pytest.mark.parametrize(
    "markers", [project_mat_markers(occluded_ids=(1,)), build_cloth_markers(*list(START_MARKER_IDS)[:3]), {}]
)
def test_calibrated_camera_tolerates_missing_markers(card_game_harness, markers):
    assert observe_markers(card_game_harness, markers, 15, is_calibrated=True) == []


def test_marker_warning_is_delayed_while_hand_is_in_view(card_game_harness):
    occlusion_fields = {"is_calibrated": True, "activity": "hand"}
    assert observe_markers(card_game_harness, project_mat_markers(occluded_ids=(0, 1)), 8, **occlusion_fields) == []
    messages = observe_markers(card_game_harness, project_mat_markers(occluded_ids=(0, 1)), 3, **occlusion_fields)
    assert "table.camera.mat_markers_covered" in messages


def test_camera_fault_suppresses_alignment_fault(card_game_harness):
    observe_markers(card_game_harness, {})
    card_game_harness.dispatch_event(DeviceReport("camera", None, "The camera has stopped."))
    assert list(card_game_harness.controller.snapshot.state.faults) == ["camera"]


@pytest.mark.slow
def test_displaced_camera_and_darkness_are_announced_within_5_seconds(data_directory):
    with open_scene_harness(data_directory) as harness:
        harness.scene.rate = 5
        harness.start_game(create_setup(require_game("mind-robber"), 3))
        scene_state = harness.scene.tabletop
        static_scene = scene_state.static_scene
        lighting = scene_state.lighting

        def collect_speech(duration_seconds):
            harness.peripherals.utterances.clear()
            harness.run_for(duration_seconds)
            return " ".join(utterance.text for utterance in harness.peripherals.utterances)

        scene_state.static_scene = replace(static_scene, table_offset=(0, 130, 0))
        assert collect_speech(5) == "I cannot see all of the mat. Move the camera towards Pig."
        scene_state.static_scene = static_scene
        assert collect_speech(2) == "Now I can see the table."
        scene_state.lighting = Lighting(0.05)
        assert "too dark" in collect_speech(5)
        scene_state.lighting = lighting
        assert collect_speech(2) == "Now I can see the table."
