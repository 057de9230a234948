"""Tests that ambiguous scenes give the correct events or an unconfident one, and that tracking errors are corrected."""

from concurrent.futures import Executor, Future
from dataclasses import replace

import numpy as np
import pytest
from pipeline_harness import PipelineHarness, get_cached_deck

from firmware.kit.colours import FELT_GREEN
from firmware.rules.seats import Seat
from firmware.sim.animations import create_arm
from firmware.sim.rendering.effects import apply_effects
from firmware.sim.scene import Scene
from firmware.sim.scene_state import BOWL_OCCLUDER, Occluder, SceneDie, ScenePiece
from firmware.table.vision_factory import MARKER_LAYOUT, create_readers
from vision.detections import CardDetection
from vision.events import PieceAdded, PieceRemoved
from vision.motion.gestures import GestureMap
from vision.pipeline import VisionPipeline
from vision.tracking.background_model import BackgroundModel
from vision.tracking.config import ScheduleConfig, TrackingConfig
from vision.tracking.detectors import Readers
from vision.tracking.presence import PresenceClassifier
from vision.tracking.track import Trigger
from vision.tracking.track_store import TrackStore

GAME = "croupier-and-his-players"
POSITION = (400, 400)
CARD = ScenePiece(1, "card", "17", POSITION)


class ManualExecutor(Executor):
    """Runs its tasks only when `run_tasks` is called."""

    def __init__(self):
        self.tasks = []

    def submit(self, function):
        self.tasks.append((function, future := Future()))
        return future

    def run_tasks(self):
        while self.tasks:
            function, future = self.tasks.pop(0)
            future.set_result(function())


def start_harness(*initial_pieces, effects=(), game=GAME, **targets):
    scene = Scene(rate=15)
    apply_effects(scene, effects)
    harness = PipelineHarness(game, scene, **targets or {"cards": True})
    for piece in initial_pieces:
        harness.scene_state.put_piece(piece)
    assert harness.collect_events(0.2) == []
    return harness


def add_card(harness, card=CARD):
    harness.scene_state.put_piece(card)
    assert harness.collect_event_descriptions() == [f"PieceAdded {card.label}"]


def get_labels(harness):
    return sorted(piece.label for piece in harness.observation.pieces)


def test_card_dealt_again_while_hands_are_busy_is_not_a_move():
    harness = start_harness()
    add_card(harness)
    harness.actions.rest_idle_arm(duration_seconds=0)
    harness.collect_events(0.2)
    harness.scene_state.pieces.clear()
    events = harness.collect_event_descriptions(1.5)
    harness.scene_state.put_piece(replace(CARD, at=(600, 210)))
    events += harness.collect_event_descriptions(1)
    assert [event.rstrip("?") for event in events] == ["PieceRemoved 17", "PieceAdded 17"]


@pytest.mark.parametrize("piece", [CARD, ScenePiece(1, "chip", "fox-5", POSITION)], ids=["card", "chip"])
def test_piece_under_sleeve_of_mat_colour_is_not_removed(piece):
    harness = start_harness(cards=True, chips=True)
    add_card(harness, piece)
    arm = create_arm(Seat.PIG)
    harness.scene_state.arms["pig"] = replace(arm, shoulder=(400, 1100), tip=(400, 100), sleeve=FELT_GREEN)
    events = harness.collect_event_descriptions(5)
    harness.scene_state.arms.clear()
    assert events + harness.collect_event_descriptions(1) == []


def test_similar_card_exactly_on_another_arrives_before_reconciliation():
    harness = start_harness(replace(CARD, label="9"))
    harness.scene_state.put_piece(replace(CARD, id=2, label="3", at=(POSITION[0] + 10, POSITION[1])))
    harness.collect_events(0.1)
    harness.scene_state.put_piece(replace(CARD, id=2, label="3"))
    assert harness.collect_event_descriptions(0.8) == ["PieceAdded 3"]
    assert [piece.label for piece in harness.observation.pieces] == ["9", "3"]


def test_card_almost_exactly_on_its_duplicate_is_asked_about():
    harness = start_harness()
    add_card(harness)
    harness.scene_state.put_piece(replace(CARD, id=2, at=(POSITION[0] + 4, POSITION[1] + 2)))
    assert harness.collect_event_descriptions(2) == ["PieceAdded 17?"]


@pytest.mark.parametrize(("offset", "degrees"), [((2, 0), 0), ((0, 1), 2)])
def test_card_within_3_mm_of_its_duplicate_is_asked_about(offset, degrees):
    harness = start_harness(CARD)
    harness.scene_state.put_piece(replace(CARD, id=2, at=tuple(np.add(POSITION, offset)), degrees=degrees))
    harness.actions.wave_arm(POSITION)
    assert harness.collect_event_descriptions(2) == ["PieceAdded 17?"]


@pytest.mark.parametrize(("offset", "degrees"), [((2, 0), 0), ((0, 1), 2)])
def test_card_nudged_by_under_3_mm_is_not_added(offset, degrees):
    harness = start_harness(CARD)
    harness.scene_state.put_piece(replace(CARD, at=tuple(np.add(POSITION, offset)), degrees=degrees))
    harness.actions.wave_arm(POSITION)
    assert harness.collect_event_descriptions(2) in ([], ["PieceMoved 17"])


def test_card_dealt_again_within_1_second_is_asked_about():
    harness = start_harness(CARD)
    harness.actions.rest_idle_arm(duration_seconds=0)
    harness.collect_events(0.2)
    harness.scene_state.pieces.clear()
    events = harness.collect_event_descriptions(0.5)
    harness.scene_state.put_piece(replace(CARD, at=(600, 210)))
    assert events + harness.collect_event_descriptions(1) == ["PieceRemoved 17", "PieceAdded 17?"]


def test_card_dealt_again_to_its_position_while_hands_are_busy_is_reported():
    harness = start_harness()
    add_card(harness)
    harness.actions.rest_idle_arm(duration_seconds=0)
    harness.scene_state.pieces.clear()
    events = harness.collect_events(1.5)
    harness.scene_state.put_piece(replace(CARD, id=2))
    events += harness.collect_events(2.5)
    assert isinstance(events[-1], PieceAdded) or events[-1].is_replaced


def test_duplicate_of_covered_card_is_added():
    harness = start_harness(CARD)
    harness.scene_state.occluders["bowl"] = replace(BOWL_OCCLUDER, position=POSITION)
    assert harness.collect_events(0.8) == []
    harness.scene_state.put_piece(replace(CARD, id=2, at=(650, 210)))
    assert harness.collect_event_descriptions(1) == ["PieceAdded 17"]


def test_card_under_exact_face_down_cover_is_asked_about():
    harness = start_harness(CARD)
    harness.scene_state.put_piece(ScenePiece(2, "card", "3", POSITION, face_up=False))
    assert [event.is_confident for event in harness.collect_events(1)] == [False]
    del harness.scene_state.pieces[2]
    assert harness.collect_event_descriptions(1) == ["PieceAdded 17?"]


def test_card_taken_from_bare_table_is_removed_with_confidence():
    harness = start_harness(CARD)
    harness.scene_state.pieces.clear()
    assert [event.is_confident for event in harness.collect_events(1)] == [True]


@pytest.mark.parametrize("piece", [CARD, ScenePiece(1, "chip", "whale-5", POSITION)], ids=["card", "chip"])
def test_piece_without_foreground_is_added_within_2_seconds(piece, monkeypatch):
    harness = start_harness(cards=True, chips=True)
    monkeypatch.setattr(BackgroundModel, "_subtract", lambda self, mask: None)
    harness.scene_state.put_piece(piece)
    assert harness.collect_event_descriptions(2) == [f"PieceAdded {piece.label}"]


def test_removal_that_classifier_misses_is_corrected_within_2_seconds(monkeypatch):
    harness = start_harness(CARD)
    harness.scene_state.pieces.clear()
    with monkeypatch.context() as patch:
        patch.setattr(TrackStore, "_classify", lambda self, track: (Trigger.DETECTED, False))
        assert harness.collect_events(1) == []
    assert harness.collect_event_descriptions(1) == ["PieceRemoved 17"]


def test_removed_card_that_classifier_calls_covered_is_removed_without_confidence(monkeypatch):
    harness = start_harness(CARD)
    monkeypatch.setattr(PresenceClassifier, "predict", lambda self, *crops: np.array([0.0, 1.0, 0.0, 0.0]))
    harness.scene_state.pieces.clear()
    assert [(type(event), event.is_confident) for event in harness.collect_events(2)] == [(PieceRemoved, False)]


@pytest.mark.parametrize(("is_in_first_frame", "y"), [(False, 207), (True, 300)])
def test_swept_row_in_dim_light_is_removed(is_in_first_frame, y):
    cards = [ScenePiece(index, "card", str(10 + index), (260 - 20 * index, y)) for index in range(3)]
    harness = start_harness(*cards * is_in_first_frame, effects=["dim and grainy"])
    for card in cards * (not is_in_first_frame):
        add_card(harness, card)
    harness.scene_state.pieces.clear()
    assert sorted(harness.collect_event_descriptions(5)) == [f"PieceRemoved {label}" for label in (10, 11, 12)]


def test_card_pulled_from_under_row_is_removed_within_1_second():
    harness = start_harness()
    cards = [ScenePiece(index, "card", label, (260 - 16 * index, 207)) for index, label in enumerate(["51", "41"])]
    for card in cards:
        add_card(harness, card)
    harness.scene_state.pieces.pop(cards[0].id)
    assert harness.collect_event_descriptions(1) == ["PieceRemoved 51"]


def test_missing_card_is_not_restored_by_another_that_classifier_calls_present(monkeypatch):
    harness = start_harness(CARD)
    harness.actions.rest_idle_arm(duration_seconds=0)
    harness.scene_state.pieces.clear()
    events = harness.collect_event_descriptions(0.8)
    monkeypatch.setattr(PresenceClassifier, "predict", lambda self, *crops: np.array([1.0, 0.0, 0.0, 0.0]))
    harness.scene_state.put_piece(replace(CARD, id=2, label="30"))
    assert sorted(events + harness.collect_event_descriptions(2.5)) == ["PieceAdded 30", "PieceRemoved 17"]


@pytest.mark.parametrize(("interval_seconds", "expected_start_time"), [(1 / 15, 1 + 1 / 15), (0.3, 1)])
def test_gesture_continues_over_distance_that_hand_can_travel_between_frames(interval_seconds, expected_start_time):
    empty_mask = np.zeros((60, 60), bool)
    gestures = GestureMap(empty_mask)
    for timestamp, column in ((1, 5), (1 + interval_seconds, 35)):
        active_mask = empty_mask.copy()
        active_mask[20:30, column : column + 5] = True
        gestures.update(timestamp, active_mask)
    assert gestures.get_start_time(active_mask) == pytest.approx(expected_start_time)


def test_chip_on_card_is_added_with_confidence():
    harness = start_harness(replace(CARD, id=99), cards=True, chips=True)
    harness.actions.lay_chip("whale-5", POSITION)
    assert harness.collect_event_descriptions() == ["PieceAdded whale-5"]


def test_chip_that_replaces_unknown_object_is_added():
    harness = start_harness(chips=True)
    harness.scene_state.occluders["coin"] = Occluder((24, 24), (190, 150, 70), 2, position=POSITION)
    assert harness.collect_event_descriptions(2.5) == ["PieceAdded ?"]
    harness.scene_state.occluders.clear()
    harness.scene_state.put_piece(ScenePiece(1, "chip", "owl-5", POSITION))
    assert harness.collect_event_descriptions(1) == ["PieceRemoved ?", "PieceAdded owl-5"]


def test_unknown_object_at_position_of_removed_chip_is_reported():
    harness = start_harness(chips=True)
    harness.actions.lay_chip("owl-5", POSITION)
    assert harness.collect_event_descriptions() == ["PieceAdded owl-5"]
    harness.actions.clear_pieces()
    assert harness.collect_event_descriptions(1) == ["PieceRemoved owl-5"]
    harness.scene_state.occluders["coin"] = Occluder((24, 24), (190, 150, 70), 2, position=POSITION)
    assert harness.collect_event_descriptions(2.5) == ["PieceAdded ?"]


def test_pale_chip_in_very_dim_light_is_reported():
    harness = start_harness(effects=["dim and grainy"], game="roulette", chips=True)
    harness.scene.rate = 7
    for light_level in np.linspace(0.5, 0.17, 6).tolist():
        harness.scene.sensor_model = replace(harness.scene.sensor_model, light_level=light_level)
        assert harness.collect_events(0.2) == []
    for position in ((177, 431), (60, 425), (520, 430), (630, 432)):
        harness.actions.lay_chip("duck-10", position)
        assert harness.collect_event_descriptions(2.5) == ["PieceAdded duck-10"]


def test_chip_that_passes_with_undetected_motion_in_noisy_image_is_not_reported(monkeypatch):
    harness = start_harness(effects=["dim and grainy"], chips=True)
    monkeypatch.setattr(TrackStore, "get_still_time", lambda *_: -1.0)
    harness.scene_state.put_piece(ScenePiece(1, "chip", "owl-5", POSITION))
    events = []
    while not harness.pipeline._tracker._store.tracks and harness.scene.time < 3:
        events += harness.collect_events(0.1)
    assert harness.pipeline._tracker._store.tracks
    harness.scene_state.pieces.clear()
    assert events + harness.collect_events(1) == []


def test_reconciliation_read_keeps_retry_that_awaits_later_frame():
    harness = start_harness(chips=True)
    scheduler = harness.pipeline._tracker._pieces._readers["chip"].scheduler
    mask = np.zeros_like(scheduler.pending_mask)
    mask[100:108, 100:108] = True
    scheduler.request_retry(mask, max_attempts=2)
    scheduler.request_region(mask, piece_size=25)
    assert scheduler.pop_region(np.zeros_like(mask), piece_size=25)
    assert (scheduler.pending_mask == mask).all()


@pytest.mark.parametrize("is_in_first_frame", [False, True])
def test_card_laid_on_frame_that_reader_calls_unknown_card_is_added(is_in_first_frame):
    harness = start_harness(*[CARD] * is_in_first_frame)
    if not is_in_first_frame:
        add_card(harness)
    (track,) = harness.pipeline._tracker._store.tracks
    track.detection = replace(track.detection, is_confident=False, is_unknown=True)
    harness.scene_state.put_piece(replace(CARD, id=2, label="30"))
    assert [event.rstrip("?") for event in harness.collect_event_descriptions(2)] == [
        "PieceRemoved 17",
        "PieceAdded 30",
    ]


def test_lost_track_on_still_table_is_restored_by_audit():
    config = TrackingConfig(schedule=ScheduleConfig(audit_interval_seconds=0.3))
    harness = PipelineHarness(
        GAME, pipeline=VisionPipeline(create_readers(None), MARKER_LAYOUT, config=config), chips=True
    )
    harness.scene_state.put_piece(ScenePiece(1, "chip", "fox-5", POSITION))
    harness.collect_events(0.2)
    harness.pipeline._tracker._store.tracks.clear()
    assert harness.collect_event_descriptions(3.5) == ["PieceAdded fox-5?"]


def test_card_under_face_down_card_is_not_removed():
    harness = start_harness()
    add_card(harness)
    harness.scene_state.put_piece(ScenePiece(2, "card", "3", (POSITION[0] + 5, POSITION[1] + 3), face_up=False))
    events = harness.collect_event_descriptions(5)
    del harness.scene_state.pieces[2]
    events += harness.collect_event_descriptions(1)
    assert [event for event in events if not event.endswith("?")] == []
    assert get_labels(harness) == ["17"]


def test_card_under_hand_in_first_frame_is_asked_about():
    harness = PipelineHarness(GAME, cards=True)
    harness.scene_state.put_piece(replace(CARD, degrees=90))
    arm = create_arm(Seat.PIG)
    harness.scene_state.arms["pig"] = replace(arm, shoulder=(1100, 400), tip=(100, 400))
    assert harness.collect_events(0.5) == []
    harness.scene_state.arms.clear()
    assert harness.collect_event_descriptions(2) == ["PieceAdded 17?"]


def test_dice_under_hand_in_first_frame_are_asked_about():
    harness = PipelineHarness("rock-n-roll-dice", dice=True)
    harness.scene_state.dice = [SceneDie(3, (440, 300), 20), SceneDie(4, (470, 305), 50)]
    harness.scene_state.arms["pig"] = replace(create_arm(Seat.PIG), shoulder=(1100, 300), tip=(150, 300))
    assert harness.collect_events(0.5) == []
    harness.scene_state.arms.clear()
    assert harness.collect_event_descriptions(4.5) == ["DiceRolled 3 4?"]


@pytest.mark.parametrize("is_in_first_frame", [False, True])
def test_overlapped_cards_that_vanish_together_are_all_removed(is_in_first_frame):
    cards = [ScenePiece(index, "card", str(10 + index), (330 + 22 * index, 400)) for index in range(8)]
    harness = start_harness(*cards * is_in_first_frame)
    for card in cards * (not is_in_first_frame):
        add_card(harness, card)
    tracked_labels = get_labels(harness)
    harness.scene_state.pieces.clear()
    assert sorted(harness.collect_event_descriptions(2)) == [f"PieceRemoved {label}" for label in tracked_labels]
    assert len(tracked_labels) >= 7
    assert harness.observation.pieces == ()


def test_cards_of_first_frame_stay_and_are_replaced_under_drift():
    harness = start_harness(CARD, effects=["drifting exposure and white balance"])
    harness.actions.wait(4)
    harness.actions.wave_arm(POSITION)
    assert harness.collect_events() == []
    harness.scene_state.pieces.clear()
    assert harness.collect_event_descriptions(1) == ["PieceRemoved 17"]
    add_card(harness, replace(CARD, label="30"))


def test_reader_restores_track_that_classifier_wrongly_vacates(monkeypatch):
    harness = start_harness(CARD)
    monkeypatch.setattr(harness.pipeline._tracker._store, "_classify", lambda track: (Trigger.VACATED, True))
    harness.actions.wave_arm(POSITION)
    assert harness.collect_events(2) == []
    assert [piece.is_hidden for piece in harness.observation.pieces] == [False]


def test_roll_does_not_wait_for_card_read_and_card_placed_during_first_search_is_added():
    executor = ManualExecutor()
    pipeline = VisionPipeline(create_readers(get_cached_deck), MARKER_LAYOUT, card_executor=executor)
    harness = PipelineHarness("rock-n-roll-dice", pipeline=pipeline, dice=True, cards=True)
    harness.collect_events(0.2)
    harness.actions.place_card("5", (176, 430))
    harness.actions.throw((2, 6))
    assert harness.collect_event_descriptions() == ["DiceRolled 2 6"]
    events = []
    for _ in range(4):
        executor.run_tasks()
        events += harness.collect_event_descriptions(0.3)
    assert events == ["PieceAdded 5"]


@pytest.mark.parametrize(("tilt_degrees", "expected"), [(20, False), (46, True)])
def test_camera_tilt_is_reported_from_markers(tilt_degrees, expected):
    scene = Scene(rate=15)
    scene.optics = replace(scene.optics, tilt_degrees=tilt_degrees, px_per_mm=1.6)
    harness = PipelineHarness(scene=scene, dice=True)
    harness.collect_events(0.2)
    assert harness.observation.is_too_slanted is expected


def test_symmetric_card_does_not_hide_that_image_is_mirrored():
    def read_cards(image, px_per_mm, hints):
        is_flipped = bool(image[0, 0, 0] > image[0, -1, 0])
        return [
            CardDetection("symmetric", True, ((130, 10), (190, 10), (190, 100), (130, 100))),
            CardDetection(
                "asymmetric" if is_flipped else "other", is_flipped, ((130, 120), (190, 120), (190, 210), (130, 210))
            ),
        ]

    image = np.tile(np.linspace(60, 200, 320).astype(np.uint8)[:, None], (240, 1, 3))
    pipeline = VisionPipeline(Readers(cards=read_cards), MARKER_LAYOUT)
    pipeline.set_detection_targets(cards=True)
    observation = pipeline.process_frame(0, image[..., 0].copy(), lambda: image)
    assert [piece.label for piece in observation.pieces] == ["symmetric", "asymmetric"]
