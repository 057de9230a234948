"""Tests of roll detection on the simulator and on videos composed from real photographs."""

from dataclasses import replace
from itertools import count

import cv2
import numpy as np
import pytest
from pipeline_harness import PipelineHarness, describe_frame_events
from synthetic_videos import (
    SKIN_COLOUR,
    create_frames,
    draw_arm,
    estimate_empty_tray,
    load_two_dice_photos,
    splice_images,
)

from firmware.rules.seats import Seat
from firmware.sim.animations import create_arm
from firmware.sim.rendering.effects import apply_effects
from firmware.sim.scene import Scene
from firmware.sim.scene_state import SceneDie
from firmware.table.vision_factory import MARKER_LAYOUT, create_readers
from vision.pipeline import VisionPipeline
from vision.tracking.track import TrackState


@pytest.fixture
def harness():
    """A harness whose first frame has two dice in the tray."""
    harness = PipelineHarness("rock-n-roll-dice", dice=True)
    harness.scene_state.dice = [SceneDie(3, (420, 280), 20), SceneDie(4, (480, 330), 50)]
    assert harness.collect_event_descriptions() == []
    assert sorted(die.pips for die in harness.observation.dice) == [3, 4]
    return harness


def test_repeated_roll_and_lifted_cup_are_reported(harness):
    harness.actions.throw((3, 4))
    harness.actions.throw((3, 4))
    harness.actions.throw((2, 5), cup=True)
    assert harness.collect_event_descriptions() == ["DiceRolled 3 4", "DiceRolled 3 4", "DiceRolled 2 5"]


def test_nudge_hand_lighting_and_pickup_are_not_rolls(harness):
    harness.actions.nudge_die()
    harness.actions.wave_arm()
    harness.actions.wave_arm(pause_seconds=3)
    harness.actions.change_lighting()
    harness.actions.bump_table()
    assert harness.collect_event_descriptions() == []
    assert len(harness.observation.dice) == 2
    assert harness.reset_count == 1
    harness.actions.pick_up_dice()
    assert harness.collect_event_descriptions() == []
    assert harness.observation.dice == ()


def test_single_flipped_die_is_unconfident_roll(harness):
    harness.scene_state.dice[0] = SceneDie(5, (432, 290), 40)
    assert harness.collect_event_descriptions() == ["DiceRolled 4 5?"]


@pytest.mark.parametrize(("degrees", "expected_events"), [(20, []), (65, ["DiceRolled 3 4?"])])
def test_one_moved_die_is_roll_only_if_other_rotated(harness, degrees, expected_events):
    harness.scene_state.dice = [SceneDie(3, (420, 280), degrees), SceneDie(4, (490, 270), 10)]
    assert harness.collect_event_descriptions() == expected_events


def test_dice_returning_near_previous_positions_are_unconfident_roll(harness):
    harness.scene_state.dice = [SceneDie(3, (440, 300), 20), SceneDie(4, (465, 300), 50)]
    harness.collect_event_descriptions()
    harness.scene_state.dice = []
    harness.scene_state.arms["pig"] = replace(create_arm(Seat.PIG), tip=(452, 345))
    assert harness.collect_event_descriptions(1) == []
    harness.scene_state.dice = [SceneDie(3, (432, 290), 70), SceneDie(4, (470, 286), 10)]
    del harness.scene_state.arms["pig"]
    assert harness.collect_event_descriptions(1) == ["DiceRolled 3 4?"]


def test_motion_outside_tray_does_not_delay_roll(harness):
    harness.actions.rest_idle_arm(duration_seconds=0, seat=Seat.FOX)
    assert harness.collect_event_descriptions(extra_seconds=0.8) == []
    harness.scene_state.dice = [SceneDie(1, (400, 340)), SceneDie(2, (490, 260))]
    assert harness.collect_event_descriptions(extra_seconds=0.25) == ["DiceRolled 1 2"]
    assert "idle" in harness.scene_state.arms


def test_dice_outside_tray_are_reported_only_when_tray_moves_to_them(harness):
    harness.scene_state.dice = [SceneDie(6, (200, 300)), SceneDie(2, (240, 320))]
    assert harness.collect_event_descriptions() == []
    harness.scene_state.static_scene = replace(
        harness.scene_state.static_scene, tray_centre=(230, 300), tray_degrees=25
    )
    assert harness.collect_event_descriptions(2) == ["DiceRolled 2 6?"]
    harness.actions.throw((1, 5))
    assert harness.collect_event_descriptions() == ["DiceRolled 1 5"]


def test_still_table_does_not_trigger_detection(harness):
    for _ in range(45):
        frame = harness.scene.next_frame()
        assert harness.pipeline.process_frame(frame.time, frame.small, pytest.fail) is None


def test_roll_read_during_wait_for_rest_is_reported_without_capture():
    harness = PipelineHarness("rock-n-roll-dice", Scene(rate=30), dice=True)
    harness.collect_events(0.3)
    harness.scene_state.dice = [SceneDie(1, (400, 340)), SceneDie(2, (490, 260))]
    assert harness.collect_event_descriptions(3.5 / 30) == []
    capture = harness.pipeline._tracker._background.capture
    assert harness.collect_event_descriptions(2.5 / 30) == ["DiceRolled 1 2"]
    assert harness.pipeline._tracker._background.capture is capture


def test_die_that_tips_over_during_wait_for_rest_is_read_again():
    harness = PipelineHarness("rock-n-roll-dice", Scene(rate=30), dice=True)
    harness.collect_events(0.3)
    harness.scene_state.dice = [SceneDie(1, (400, 340)), SceneDie(2, (490, 260))]
    assert harness.collect_event_descriptions(3.5 / 30) == []
    harness.scene_state.dice[1] = SceneDie(6, (490, 260))
    assert harness.collect_event_descriptions() == ["DiceRolled 1 6"]


def roll_under_tilted_camera(tilt_degrees):
    scene = Scene(rate=15)
    scene.optics = replace(scene.optics, tilt_degrees=tilt_degrees, px_per_mm=1.6)
    harness = PipelineHarness("rock-n-roll-dice", scene, dice=True)
    harness.collect_events(0.2)
    harness.scene_state.dice = [SceneDie(1, (420, 320), 30), SceneDie(5, (480, 280), 50)]
    return harness


@pytest.mark.parametrize(("tilt_degrees", "expected"), [(30, True), (43, False)])
def test_roll_is_confident_only_if_markers_show_small_tilt(tilt_degrees, expected):
    harness = roll_under_tilted_camera(tilt_degrees)
    (roll,) = harness.collect_events(2)
    assert sorted(die.pips for die in roll.dice) == [1, 5]
    assert roll.is_confident is expected


@pytest.mark.parametrize(("tilt_degrees", "is_too_slanted"), [(30, False), (43, True)])
def test_tilt_is_estimated_from_dice_without_markers(tilt_degrees, is_too_slanted, monkeypatch):
    monkeypatch.setattr("vision.tracking.tracker.estimate_tilt_degrees", lambda markers: 0.0)
    harness = roll_under_tilted_camera(tilt_degrees)
    (roll,) = harness.collect_events(2)
    assert (harness.observation.is_too_slanted, roll.is_confident) == (is_too_slanted, not is_too_slanted)


@pytest.fixture(scope="module")
def photos():
    images_by_roll = load_two_dice_photos()
    return (
        estimate_empty_tray([image for images in images_by_roll.values() for image in images]),
        images_by_roll[2, 5][0],
        images_by_roll[4, 5][0],
    )


def shift_image(image, offset_x, offset_y):
    matrix = np.float32([[1, 0, offset_x], [0, 1, offset_y]])
    return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize("sleeve_colour", [SKIN_COLOUR, (30, 30, 30)])
def test_identical_image_is_new_roll_only_after_empty_tray(photos, sleeve_colour):
    empty_image, seven_image, nine_image = photos
    recording = splice_images(
        [seven_image, seven_image, nine_image, nine_image, empty_image, nine_image],
        hold_seconds=0.4,
        sweep_seconds=0.3,
        colour=sleeve_colour,
    )
    assert describe_frame_events(create_frames(recording)) == ["DiceRolled 4 5", "DiceRolled 4 5"]


def test_occlusion_shift_and_darkness_are_not_rolls(photos):
    _, seven_image, _ = photos
    occluded_frames = [draw_arm(seven_image, offset_x) for offset_x in (0.1, 0.3)] + [draw_arm(seven_image, 0.55)] * 70
    shifted_image = shift_image(seven_image, 40, -25)
    still_images = (seven_image, shifted_image, shifted_image // 2, shifted_image // 25, shifted_image)
    assert (
        describe_frame_events(
            create_frames([seven_image] * 9 + occluded_frames + [image for image in still_images for _ in range(9)])
        )
        == []
    )


def test_rolls_are_reported_with_handheld_camera(photos):
    empty_image, seven_image, nine_image = photos
    drift = np.cumsum(np.random.default_rng(0).normal(0, 1.2, (200, 2)), axis=0)
    recording = splice_images([empty_image, seven_image, seven_image, nine_image], hold_seconds=0.5, sweep_seconds=0.3)
    drifting_frames = (shift_image(image, *offset) for image, offset in zip(recording, drift, strict=False))
    assert describe_frame_events(create_frames(drifting_frames)) == ["DiceRolled 2 5", "DiceRolled 4 5"]


def start_noisy_roll(readers):
    """Return a harness in which a 1 and a 4 have just landed in a dim, grainy scene."""
    scene = Scene(rate=15)
    apply_effects(scene, ["dim and grainy"])
    pipeline = VisionPipeline(readers, MARKER_LAYOUT)
    harness = PipelineHarness("rock-n-roll-dice", scene, pipeline, dice=True)
    harness.collect_events()
    harness.scene_state.dice = [SceneDie(1, (420, 280), 20), SceneDie(4, (480, 330), 50)]
    return harness


def test_die_that_noise_makes_the_reader_misread_once_is_reported_correctly():
    readers = create_readers(None)
    errors = [6]

    def read_dice(image, die_size):
        return [
            replace(die, pips=errors.pop()) if errors and die.pips == 4 and die.is_confident else die
            for die in readers.dice(image, die_size)
        ]

    harness = start_noisy_roll(replace(readers, dice=read_dice))
    assert harness.collect_event_descriptions(1) == ["DiceRolled 1 4"]
    assert errors == []


@pytest.mark.parametrize(("confident_index", "is_confident"), [(0, True), (1, True), (None, False)])
def test_agreeing_reads_in_noisy_image_need_one_confident_read(confident_index, is_confident):
    readers = create_readers(None)
    read_indices = count()

    def read_dice(image, die_size):
        return [
            replace(die, is_confident=next(read_indices) == confident_index) if die.pips == 4 else die
            for die in readers.dice(image, die_size)
        ]

    harness = start_noisy_roll(replace(readers, dice=read_dice))
    (roll,) = harness.collect_events(1)
    assert {die.pips: die.is_confident for die in roll.dice} == {1: True, 4: is_confident}


def test_unconfident_die_of_earlier_roll_is_not_in_next_roll(harness):
    harness.actions.throw((1, 2))
    assert harness.collect_event_descriptions() == ["DiceRolled 1 2"]
    store = harness.pipeline._tracker._store
    die = store.get_tracks("die")[0].detection
    pattern = replace(die, label="6", is_confident=False, outline=die.outline + np.array([0, 45]))
    store.add(pattern, store.background.capture, TrackState.VISIBLE)
    harness.scene_state.dice = [SceneDie(5, (420, 250), 20), SceneDie(3, (480, 255), 50)]
    assert harness.collect_event_descriptions(1) == ["DiceRolled 3 5"]


def test_first_roll_with_fewer_dice_than_the_first_frame_is_asked_about(harness):
    harness.actions.throw((5,))
    assert harness.collect_event_descriptions(4) == ["DiceRolled 5?"]
