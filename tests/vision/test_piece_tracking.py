"""Tests of card, chip and arrow tracking on rendered sequences with hands, shadows and lighting changes."""

import threading
from dataclasses import replace

import pytest
from pipeline_harness import PipelineHarness, get_cached_deck

from firmware.rules.seats import Seat
from firmware.sim.animations import create_arm
from firmware.sim.scene_state import ScenePiece
from firmware.table.vision_factory import MARKER_LAYOUT, create_card_reader
from vision.events import ArrowStarted, ArrowStopped
from vision.pipeline import VisionPipeline
from vision.tracking.detectors import ReaderNotReadyError, Readers


def start_harness(game, **targets):
    harness = PipelineHarness(game, **targets)
    assert harness.collect_event_descriptions() == []
    return harness


@pytest.fixture
def card_harness():
    return start_harness("croupier-and-his-players", cards=True)


@pytest.fixture
def roulette_harness():
    return start_harness("roulette", chips=True, arrow=True)


def test_card_is_added_once_despite_moves_occlusion_and_lighting(card_harness):
    card = card_harness.actions.place_card("18", (150, 400), degrees=10)
    (arrival,) = card_harness.collect_events()
    assert arrival.piece.label == "18"
    assert arrival.piece.is_confident is True
    assert arrival.piece.centre == pytest.approx(card.at, abs=1)
    card_harness.actions.move_piece(card, (152, 401), degrees=0)
    card_harness.actions.move_piece(card, (700, 200))
    assert [(type(event).__name__, event.piece.id) for event in card_harness.collect_events()] == [
        ("PieceMoved", arrival.piece.id)
    ] * 2
    covering_card = card_harness.actions.place_card("3", (712, 208), is_face_up=False)
    card_harness.actions.change_lighting()
    card_harness.actions.wave_arm((700, 200), pause_seconds=2.5)
    card_harness.actions.bump_table()
    card_harness.actions.remove_piece(covering_card)
    assert card_harness.collect_event_descriptions() == []
    assert [piece.id for piece in card_harness.observation.pieces] == [arrival.piece.id]
    card_harness.actions.flip_piece(card)
    assert card_harness.collect_event_descriptions() == ["PieceRemoved 18"]


def test_card_under_stationary_hand_is_added_once(card_harness):
    arm = create_arm(Seat.OWL)
    card_harness.scene_state.put_piece(ScenePiece(1, "card", "48", (421, 208), 180))
    card_harness.scene_state.arms["owl"] = replace(arm, tip=(425, 225))
    event_names = card_harness.collect_event_descriptions(3)
    del card_harness.scene_state.arms["owl"]
    assert event_names + card_harness.collect_event_descriptions() == ["PieceAdded 48"]


def test_card_on_its_duplicate_is_added_and_removed_separately(card_harness):
    card_harness.actions.place_card("7", (450, 400))
    duplicate = card_harness.actions.place_card("7", (456, 403))
    card_harness.actions.remove_piece(duplicate)
    first_arrival, second_arrival, removal = card_harness.collect_events()
    assert second_arrival.piece.is_confident is True
    assert second_arrival.piece.label == "7"
    assert removal.piece.id == second_arrival.piece.id
    assert [piece.id for piece in card_harness.observation.pieces] == [first_arrival.piece.id]


def test_moving_card_out_of_fan_adds_no_piece(card_harness):
    fan = [
        card_harness.actions.place_card(label, (380 + 20 * index, 400)) for index, label in enumerate(("2", "9", "30"))
    ]
    assert card_harness.collect_event_descriptions() == ["PieceAdded 2", "PieceAdded 9", "PieceAdded 30"]
    card_harness.actions.move_piece(fan[1], (520, 300))
    card_harness.actions.remove_piece(fan[2])
    assert card_harness.collect_event_descriptions() == ["PieceMoved 9", "PieceRemoved 30"]


def test_rolls_are_reported_and_cards_deferred_while_deck_loads():
    harness = PipelineHarness("rock-n-roll-dice", dice=True, cards=True)
    deck_loaded = threading.Event()
    harness.pipeline.set_card_reader(create_card_reader(lambda: deck_loaded.wait() and get_cached_deck()))
    harness.scene_state.put_piece(ScenePiece(99, "card", "8", (274, 430)))
    harness.actions.place_card("5", (176, 430))
    harness.actions.throw((2, 6))
    assert harness.collect_event_descriptions() == ["DiceRolled 2 6"]
    deck_loaded.set()
    next(thread for thread in threading.enumerate() if thread.name == "learning").join()
    assert harness.collect_event_descriptions(1.5) == ["PieceAdded 5"]
    assert sorted(card.label for card in harness.observation.pieces) == ["5", "8"]


def test_chip_search_is_not_repeated_while_deck_loads():
    def read_cards(image, scale, hints):
        raise ReaderNotReadyError

    searched_sizes = []
    pipeline = VisionPipeline(
        Readers(cards=read_cards, chips=lambda image, scale: searched_sizes.append(image.size) or ()), MARKER_LAYOUT
    )
    PipelineHarness("roulette", pipeline=pipeline, cards=True, chips=True).collect_events(2)
    assert 0 < len(searched_sizes) <= 6  # one search, in six tiles


def test_die_face_printed_on_card_is_ignored():
    harness = start_harness("rock-n-roll-dice", dice=True, cards=True)
    harness.actions.place_card("12", (450, 300))
    assert harness.collect_event_descriptions() == ["PieceAdded 12"]
    assert harness.observation.dice == ()


def test_stacked_chips_are_added_and_removed(roulette_harness):
    stack = [roulette_harness.actions.lay_chip("fox-5", (300, 240)) for _ in range(2)]
    assert roulette_harness.collect_event_descriptions() == ["PieceAdded fox-5"] * 2
    roulette_harness.actions.remove_piece(stack[1])
    assert roulette_harness.collect_event_descriptions() == ["PieceRemoved fox-5"]
    roulette_harness.scene_state.put_piece(replace(stack[0], id=99, degrees=stack[0].degrees + 120))  # exactly on top
    assert roulette_harness.collect_event_descriptions() == ["PieceAdded fox-5?"]


def test_camera_shifts_do_not_accumulate_position_error(roulette_harness):
    roulette_harness.actions.lay_chip("owl-1", (40, 150))
    (arrival,) = roulette_harness.collect_events()
    for _ in range(3):
        roulette_harness.actions.bump_table()
    roulette_harness.actions.wave_arm((40, 150))
    assert roulette_harness.collect_event_descriptions() == []
    assert roulette_harness.observation.pieces[0].centre == pytest.approx(arrival.piece.centre, abs=0.1)


def test_seat_leds_do_not_trigger_detection(roulette_harness):
    for colour in ((255, 120, 0), (0, 0, 0), (255, 255, 255)):
        roulette_harness.scene.lights.set_display([colour] * 6)
        frame = roulette_harness.scene.next_frame()
        assert roulette_harness.pipeline.process_frame(frame.time, frame.small, pytest.fail) is None


@pytest.mark.parametrize(
    ("step_degrees", "expected_events"), [(10, [ArrowStarted(), ArrowStopped(None)]), (0.5, [])], ids=["spin", "nudge"]
)
def test_unreadable_arrow_that_may_have_spun_is_asked_about(step_degrees, expected_events):
    pipeline = VisionPipeline(Readers(arrow=lambda image, px_per_mm: None), MARKER_LAYOUT)
    harness = start_harness("roulette", pipeline=pipeline, arrow=True)
    events = []
    for _ in range(18):  # too slowly to be recognised as a spin
        harness.scene_state.arrow_degrees += step_degrees
        events += harness.collect_events(0.3)
    assert events + harness.collect_events(6) == expected_events


@pytest.mark.parametrize("dial_shift_mm", [0, 8])
@pytest.mark.parametrize(("angle_before", "angle_after"), [(10, 200), (None, 200), (10, None)])
def test_arrow_that_turns_during_lost_frames_is_asked_about(angle_before, angle_after, dial_shift_mm):
    angles = [angle_before]
    pipeline = VisionPipeline(Readers(arrow=lambda image, px_per_mm: angles[-1]), MARKER_LAYOUT)
    harness = start_harness("roulette", pipeline=pipeline, arrow=True)
    assert harness.collect_events(6) == []
    harness.scene.next_frame(1)
    angles.append(angle_after)
    harness.scene_state.arrow_degrees += 190
    static_scene = harness.scene_state.static_scene
    x, y = static_scene.dial_centre
    harness.scene_state.static_scene = replace(static_scene, dial_centre=(x, y + dial_shift_mm))
    assert harness.collect_events(6) == [ArrowStarted(), ArrowStopped(None)]


def test_unreadable_arrow_that_is_spun_again_at_once_starts_again():
    pipeline = VisionPipeline(Readers(arrow=lambda image, px_per_mm: None), MARKER_LAYOUT)
    harness = start_harness("roulette", pipeline=pipeline, arrow=True)
    for degrees in (100, 200):
        harness.actions.flick_arrow(degrees)
        assert harness.collect_events(1) == [ArrowStarted()]
    assert harness.collect_events(5) == [ArrowStopped(None)]


def test_arrow_events_for_flick_push_servo_and_jam(roulette_harness):
    roulette_harness.actions.flick_arrow(123)
    assert roulette_harness.collect_events(1) == [ArrowStarted(), ArrowStopped(pytest.approx(123, abs=0.3))]
    roulette_harness.actions.wave_arm(roulette_harness.scene_state.static_scene.dial_centre, pause_seconds=0.3)
    roulette_harness.scene_state.arrow_degrees += 25
    assert roulette_harness.collect_events(1) == [ArrowStopped(pytest.approx(148, abs=0.3), is_valid_spin=False)]
    roulette_harness.actions.wave_arm((806, 300), pause_seconds=0.5)
    roulette_harness.actions.bump_table()
    assert roulette_harness.collect_events(1) == []
    roulette_harness.scene.servo.start(2)
    assert roulette_harness.collect_events(1) == [
        ArrowStarted(),
        ArrowStopped(pytest.approx(roulette_harness.scene_state.arrow_degrees, abs=0.3)),
    ]
    roulette_harness.scene.servo.is_jammed = True
    roulette_harness.scene.servo.start(2)
    assert roulette_harness.collect_events(1) == []


def test_chip_removal_is_reported_during_other_motion(roulette_harness):
    chip = roulette_harness.actions.lay_chip("duck-5", (425, 332))
    roulette_harness.collect_events()
    roulette_harness.actions.rest_idle_arm(1.5, Seat.PIG)
    roulette_harness.actions.remove_piece(chip, Seat.PIG)
    assert roulette_harness.collect_event_descriptions(2) == ["PieceRemoved duck-5"]


def test_card_removal_is_reported_beside_stationary_hand(card_harness):
    card_harness.actions.place_card("9", (450, 36), 90)
    card_harness.collect_events()
    card_harness.scene_state.pieces.clear()
    card_harness.scene_state.arms["idle"] = replace(create_arm(Seat.DUCK), tip=(555, 60))
    assert card_harness.collect_event_descriptions(1.5) == ["PieceRemoved 9"]


def test_swept_row_leaves_only_new_card(card_harness):
    for index, label in enumerate(("2", "9", "30", "17")):
        card_harness.scene_state.put_piece(ScenePiece(index, "card", label, (380 + 20 * index, 400)))
        card_harness.collect_events()
    card_harness.scene_state.pieces.clear()
    card_harness.scene_state.put_piece(ScenePiece(9, "card", "24", (380, 400)))
    card_harness.collect_events(1)
    assert [piece.label for piece in card_harness.observation.pieces if not piece.is_hidden] == ["24"]
