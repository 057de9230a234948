"""Regression tests of the vision pipeline under lighting changes, occlusion and camera disturbances."""

from dataclasses import replace

import numpy as np
import pytest
from pipeline_harness import PipelineHarness, get_cached_deck

from firmware.layouts.floor import transform_to_table
from firmware.sim.rendering.effects import EFFECT_GROUPS, EFFECTS, apply_effects
from firmware.sim.scene import Scene
from firmware.sim.scene_state import (
    BOWL_OCCLUDER,
    HEAD_OCCLUDER,
    MUG_OCCLUDER,
    PHONE_OCCLUDER,
    Lighting,
    Occluder,
    SceneDie,
    ScenePiece,
)
from firmware.table.vision_factory import MARKER_LAYOUT, create_readers
from vision.events import ArrowStarted, ArrowStopped
from vision.pipeline import VisionPipeline

TRAY_CENTRE = (450, 300)
BET_POSITION = (220, 230)
ROW_POSITION = (400, 400)
DIAL_CENTRE = (806, 300)


def create_harness(*effects, game="rock-n-roll-dice", **targets):
    scene = Scene(rate=15)
    apply_effects(scene, effects)
    harness = PipelineHarness(game, scene, **targets or {"dice": True, "chips": True})
    assert harness.collect_event_descriptions(0.2) == []
    return harness


@pytest.fixture
def harness():
    return create_harness()


def test_uncovered_dice_are_not_a_roll(harness):
    harness.actions.throw((3, 4))
    assert harness.collect_event_descriptions() == ["DiceRolled 3 4"]
    harness.actions.occlude_with_object(TRAY_CENTRE, BOWL_OCCLUDER, duration_seconds=12)
    harness.actions.occlude_with_head(TRAY_CENTRE)
    assert harness.collect_event_descriptions(1) == []


@pytest.mark.parametrize("disturbance", ["knock_table", "bump_table", "refocus_camera"])
def test_chip_and_roll_are_reported_during_camera_shift(harness, disturbance):
    for place_pieces, expected_event in (
        (lambda: harness.scene_state.put_piece(ScenePiece(1, "chip", "fox-5", BET_POSITION)), "PieceAdded fox-5"),
        (
            lambda: harness.scene_state.dice.extend([SceneDie(2, (420, 280)), SceneDie(6, (480, 330), 30)]),
            "DiceRolled 2 6",
        ),
    ):
        getattr(harness.actions, disturbance)()
        if disturbance == "refocus_camera":
            harness.actions.wave_arm((700, 500))
            harness.collect_events(0)
        place_pieces()
        assert harness.collect_event_descriptions(1.6) == [expected_event]


@pytest.mark.parametrize("occluder", [MUG_OCCLUDER, PHONE_OCCLUDER, BOWL_OCCLUDER], ids=["mug", "phone", "bowl"])
def test_occluded_card_is_not_removed(occluder):
    harness = create_harness(game="croupier-and-his-players", cards=True)
    harness.actions.place_card("17", ROW_POSITION)
    assert harness.collect_event_descriptions() == ["PieceAdded 17"]
    harness.actions.occlude_with_object(ROW_POSITION, occluder, duration_seconds=12)
    assert harness.collect_event_descriptions(1) == []
    assert [piece.is_hidden for piece in harness.observation.pieces] == [False]


def test_overlay_change_under_arm_in_dim_light_returns_to_still(harness):
    harness.scene_state.lighting = Lighting(0.55)
    harness.actions.wave_arm(pause_seconds=0.5)
    while not harness.scene_state.arms:
        harness.scene.next_frame()
    harness.scene.tabletop.static_scene = type(harness.scene_state.static_scene)(game="roulette")
    assert harness.collect_event_descriptions(5) == []
    assert harness.observation.activity == "still"
    harness.actions.lay_chip("owl-10", BET_POSITION)
    assert harness.collect_event_descriptions() == ["PieceAdded owl-10"]


def test_overlay_change_at_low_frame_rate_does_not_reset_tracking(harness):
    harness.scene.set_game("roulette")
    for step in range(5):
        harness.scene_state.occluders["mug"] = replace(MUG_OCCLUDER, position=(100 + 30 * step, 40))
        frame = harness.scene.next_frame(8)
        harness.observation = harness.pipeline.process_frame(frame.time, frame.small, frame.full) or harness.observation
        assert not harness.observation.is_reset
    assert harness.pipeline._tracker._background.foreground_mask.mean() < 0.05


def test_low_contrast_dice_are_detected():
    harness = create_harness("yellow cloth", "turned by 90", "dim and grainy")
    harness.scene_state.lighting = Lighting(0.6)
    harness.collect_events(1)
    for first_pips, second_pips in ((1, 6), (2, 6), (5, 6)):
        harness.actions.throw((first_pips, second_pips))
        assert harness.collect_event_descriptions() == [f"DiceRolled {first_pips} {second_pips}"]


def test_dice_with_few_pips_are_detected_in_dim_tray():
    scene = Scene(rate=15)
    apply_effects(scene, ["green cloth", "tilted by 20", "dim and grainy"])
    harness = PipelineHarness("high-stakes", scene, dice=True)
    harness.scene_state.lighting = Lighting(0.55)
    harness.collect_events(1)
    for first_pips, second_pips in ((1, 2), (2, 3), (1, 3), (1, 1)):
        harness.actions.throw((first_pips, second_pips))
        assert harness.collect_event_descriptions(1.6) == [f"DiceRolled {first_pips} {second_pips}"]


def test_card_detected_2_mm_away_is_not_added_twice():
    harness = create_harness(game="high-stakes", cards=True)
    harness.scene_state.put_piece(ScenePiece(1, "card", "34", (624, 477)))
    assert harness.collect_event_descriptions() == ["PieceAdded 34"]
    tracker = harness.pipeline._tracker
    detection = tracker._store.tracks[0].detection
    tracker._store.add(replace(detection, outline=detection.outline + np.array([1, 2])), tracker._background.capture)
    assert harness.collect_event_descriptions(1) == ["PieceMoved 34"]
    assert len(harness.observation.pieces) == 1


def test_die_outside_new_tray_is_excluded_from_roll():
    harness = PipelineHarness(dice=True)
    extra_die = SceneDie(5, (820, 450))
    harness.scene_state.dice = [extra_die]
    assert harness.collect_event_descriptions() == []
    assert len(harness.observation.dice) == 1
    harness.scene_state.static_scene = replace(harness.scene_state.static_scene, tray_centre=TRAY_CENTRE)
    assert harness.collect_event_descriptions(3) == []
    harness.scene_state.dice = [extra_die, SceneDie(3, (430, 280)), SceneDie(4, (470, 320))]
    assert harness.collect_event_descriptions(2) == ["DiceRolled 3 4"]


def test_card_replaced_during_other_motion_is_reported_as_replaced():
    harness = create_harness(game="mind-robber", cards=True)
    harness.scene_state.put_piece(card := ScenePiece(1, "card", "17", ROW_POSITION))
    assert harness.collect_event_descriptions() == ["PieceAdded 17"]
    harness.actions.rest_idle_arm(duration_seconds=0.5)
    harness.collect_events(0.5)
    harness.scene_state.pieces.clear()
    assert harness.collect_events(0.8) == []
    harness.scene_state.put_piece(replace(card, at=(ROW_POSITION[0] + 1, ROW_POSITION[1]), degrees=181))
    assert [event.is_replaced for event in harness.collect_events(1)] == [True]


def test_missed_card_is_read_again():
    default_readers = create_readers(get_cached_deck)
    pending_misses = [1, 2]

    def read_cards(image, scale, hints):
        cards = default_readers.cards(image, scale, hints)
        return [] if cards and pending_misses and pending_misses.pop() else cards

    harness = PipelineHarness(
        "mind-robber", pipeline=VisionPipeline(replace(default_readers, cards=read_cards), MARKER_LAYOUT), cards=True
    )
    harness.collect_events(0.2)
    harness.scene_state.put_piece(ScenePiece(1, "card", "17", ROW_POSITION))
    assert harness.collect_event_descriptions(2.5) == ["PieceAdded 17"]


def test_coin_is_reported_as_unknown_piece(harness):
    harness.scene_state.occluders["coin"] = Occluder((24, 24), (190, 150, 70), 2, position=BET_POSITION)
    assert harness.collect_event_descriptions(2.5) == ["PieceAdded ?"]
    harness.scene_state.occluders.clear()
    assert harness.collect_event_descriptions(1) == ["PieceRemoved ?"]


def test_glare_on_arrow_gives_correct_angle_or_none():
    harness = create_harness(game="roulette", arrow=True)
    x, y = harness.scene_state.static_scene.dial_centre
    harness.scene_state.glare_position = (x + 30, y)
    harness.actions.flick_arrow(90)
    _, stop_event = harness.collect_events(6)
    assert stop_event.degrees in (None, pytest.approx(90, abs=1))


def test_mains_flicker_does_not_trigger_detection():
    harness = create_harness("mains bands", "swinging exposure")
    harness.collect_events(1)
    for _ in range(30):
        frame = harness.scene.next_frame()
        assert harness.pipeline.process_frame(frame.time, frame.small, pytest.fail) is None


# Four sets cover every effect. The single-effect cases are slow, and isolate the cause of a failure.
EFFECT_SETS = [
    pytest.param([name for group in EFFECT_GROUPS for name in list(group)[n : n + 1]], id=f"room {n}") for n in range(4)
]
EFFECT_SETS += [pytest.param([effect], id=effect, marks=pytest.mark.slow) for effect in EFFECTS]


@pytest.mark.parametrize("effects", EFFECT_SETS)
def test_each_piece_is_reported_once_under_any_effect(effects):
    harness = create_harness(*effects, dice=True, chips=True, cards=True)
    harness.actions.throw((2, 5))
    chip = harness.actions.lay_chip("duck-5", BET_POSITION)
    harness.actions.place_card("30", (700, 430))
    harness.actions.remove_piece(chip)
    assert harness.collect_event_descriptions(1.5) == [
        "DiceRolled 2 5",
        "PieceAdded duck-5",
        "PieceAdded 30",
        "PieceRemoved duck-5",
    ]
    assert harness.observation.activity == "still"


def test_motion_around_stationary_arrow_is_not_a_spin():
    harness = create_harness(game="roulette", arrow=True)
    harness.collect_events(0.6)
    events = []
    for degrees in range(0, 720, 40):
        harness.scene_state.occluders["fly"] = Occluder(
            (16, 16), (20, 20, 20), 20, position=transform_to_table((42, 0), DIAL_CENTRE, degrees)
        )
        events += harness.collect_events(0.1)
    harness.scene_state.occluders.clear()
    _, stop_event = events + harness.collect_events(1)
    assert not stop_event.is_valid_spin


def test_spin_ending_at_start_angle_is_valid():
    harness = create_harness(game="roulette", arrow=True)
    harness.collect_events(0.6)
    harness.actions.flick_arrow(harness.scene_state.arrow_degrees)
    _, stop_event = harness.collect_events(1)
    assert stop_event.is_valid_spin


def test_pale_card_is_detected_in_dim_light():
    harness = create_harness("dim and grainy", "swinging exposure", game="croupier-and-his-players", cards=True)
    harness.scene_state.lighting = Lighting(0.55)
    harness.collect_events(0.5)
    for index, label in enumerate(("33", "48")):
        harness.scene_state.put_piece(ScenePiece(index, "card", label, (560 + 90 * index, 400), 40))
        assert harness.collect_event_descriptions(2) in ([f"PieceAdded {label}"], [f"PieceAdded {label}?"])


def test_card_that_slides_after_detection_is_added_at_final_position():
    harness = create_harness(game="croupier-and-his-players", cards=True)
    harness.scene_state.put_piece(card := ScenePiece(1, "card", "17", ROW_POSITION))
    while not harness.pipeline._tracker._store.tracks:
        assert harness.collect_events(0.1) == []
    harness.scene_state.put_piece(replace(card, at=(ROW_POSITION[0] + 4, ROW_POSITION[1] + 5)))
    (arrival,) = harness.collect_events(1)
    assert arrival.piece.centre == pytest.approx((ROW_POSITION[0] + 4, ROW_POSITION[1] + 5), abs=1.5)


@pytest.mark.parametrize(
    ("position", "effects"),
    [((568, 454), ()), ((672, 403), ("tilted by 20", "blur", "mains bands")), ((582, 412), ("swinging exposure",))],
)
def test_chip_under_background_coloured_mug_is_not_removed(position, effects):
    harness = create_harness(*effects)
    harness.scene_state.put_piece(ScenePiece(1, "chip", "duck-10", position))
    assert harness.collect_event_descriptions() == ["PieceAdded duck-10"]
    harness.actions.occlude_with_object((position[0] + 5, position[1] - 3), MUG_OCCLUDER, duration_seconds=3)
    assert harness.collect_event_descriptions(1) == []
    harness.scene_state.pieces.clear()
    assert harness.collect_event_descriptions(1) == ["PieceRemoved duck-10"]


@pytest.mark.parametrize("occluder", [BOWL_OCCLUDER, HEAD_OCCLUDER], ids=["bowl", "head"])
def test_chip_under_large_plain_object_in_dim_light_is_not_removed(occluder):
    harness = create_harness("red cloth", "dim and grainy", game="roulette", chips=True)
    for index, position in enumerate([(183, 456), (81, 353)]):
        harness.scene_state.put_piece(ScenePiece(index, "chip", f"{('cat', 'fox')[index]}-10", position))
        assert len(harness.collect_events(1)) == 1
        harness.scene_state.occluders["object"] = replace(occluder, position=position)
        assert harness.collect_events(1) == []
        harness.scene_state.occluders.clear()


def test_chip_near_rim_of_pale_mug_is_not_removed():
    scene = Scene(rate=15, seed=8)
    apply_effects(scene, ["swinging exposure"])
    harness = PipelineHarness("rock-n-roll-dice", scene, chips=True)
    harness.collect_events(0.2)
    harness.scene_state.lighting = Lighting(0.55)
    harness.collect_events(1)
    harness.scene_state.put_piece(ScenePiece(1, "chip", "duck-10", (771.14, 420.73)))
    assert harness.collect_event_descriptions() == ["PieceAdded duck-10"]
    harness.actions.occlude_with_object((773.26, 419.12), MUG_OCCLUDER, duration_seconds=1.5)
    assert harness.collect_event_descriptions() == []


def test_chip_under_mug_on_print_is_removed_only_when_taken():
    harness = create_harness("dim and grainy", game="roulette", chips=True)
    harness.scene_state.put_piece(ScenePiece(1, "chip", "duck-10", (632, 275)))
    assert harness.collect_event_descriptions() == ["PieceAdded duck-10"]
    harness.actions.occlude_with_object((632, 260), MUG_OCCLUDER, duration_seconds=3)
    assert harness.collect_event_descriptions(1) == []
    harness.scene_state.pieces.clear()
    assert harness.collect_event_descriptions(1) == ["PieceRemoved duck-10"]


def create_dim_harness_with_new_overlay():
    harness = create_harness("green cloth", "seams", "tilted by 20", "blur", game="roulette", cards=True)
    harness.scene_state.static_scene = replace(harness.scene_state.static_scene, game="croupier-and-his-players")
    harness.collect_events(4)
    harness.scene_state.lighting = Lighting(0.55, 0.1)
    harness.collect_events(1)
    return harness


def test_card_removal_is_detected_after_overlay_change():
    harness = create_dim_harness_with_new_overlay()
    harness.scene_state.put_piece(ScenePiece(1, "card", "54", (461, 391)))
    assert harness.collect_event_descriptions() == ["PieceAdded 54"]
    harness.scene_state.pieces.clear()
    assert harness.collect_event_descriptions(1) == ["PieceRemoved 54"]


def test_card_position_is_correct_after_large_camera_shift():
    harness = create_dim_harness_with_new_overlay()
    for index, displacement in enumerate([(12, 5, 0), (0, -9, 0.7), (12, 9, -0.7), (-10, 0, 0), (12, 9, 0.7)], start=1):
        harness.scene_state.static_scene = replace(harness.scene_state.static_scene, table_offset=displacement)
        harness.scene_state.put_piece(card := ScenePiece(index, "card", str(index), (110 * index, 210)))
        (arrival,) = harness.collect_events(0.8)
        assert arrival.piece.centre == pytest.approx(card.at, abs=1.5)


def test_spin_between_two_frames_reports_unknown_angle():
    harness = create_harness(game="roulette", arrow=True)
    harness.collect_events(0.6)
    harness.scene_state.arrow_degrees += 100
    frame = harness.scene.next_frame(2)
    harness.pipeline.process_frame(frame.time, frame.small, frame.full)
    assert harness.collect_events(1) == [ArrowStarted(), ArrowStopped(None)]


def test_chips_are_confident_in_dim_light():
    harness = create_harness("yellow cloth", "dim and grainy")
    harness.scene_state.lighting = Lighting(0.58)
    harness.collect_events(1)
    for index, label in enumerate(("fox-5", "owl-50", "pig-1")):
        harness.scene_state.put_piece(ScenePiece(index, "chip", label, (620 + 40 * index, 220), 70 * index))
        assert harness.collect_event_descriptions(1) == [f"PieceAdded {label}"]


def test_calibration_recovers_after_camera_is_repositioned():
    harness = create_harness("printed at 96%", "tilted by 20", game="mind-robber", chips=True)
    apply_effects(harness.scene, ["turned by 180", "blur"])
    harness.scene.set_game("high-stakes")
    harness.pipeline.set_detection_targets(chips=True)
    harness.collect_events(0.5)
    harness.actions.lay_chip("fox-5", (404, 385))
    (arrival,) = harness.collect_events(1)
    assert arrival.piece.centre == pytest.approx((404, 385), abs=3)
