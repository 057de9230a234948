"""Tests of the vision pipeline on third-party recordings of real cards and dice. `pytest -rP` prints the metrics."""

import json
import statistics
from functools import cache

import cv2
import pytest
from reference_videos import load_reference_video, read_transformed_frames
from skip_conditions import require_shared_path

from firmware.storage.decks import Deck
from firmware.table.vision_factory import MARKER_LAYOUT, create_readers
from tools.evaluation.evaluate_recordings import PROJECT_DIRECTORY, evaluate_recording
from vision.cards import Gallery
from vision.events import DiceRolled, PieceAdded, PieceMoved, PieceRemoved
from vision.pipeline import VisionPipeline

COMBINED_TRANSFORMS = "mirrored", "turned", "10 fps"
TRANSFORM_SETS = [
    (),
    COMBINED_TRANSFORMS,
    ("mirrored",),
    ("turned",),
    ("10 fps",),
    ("smaller",),
    ("grainy",),
    ("tinted",),
]
DICE_RECORDINGS = ["webcam-blue", "green-tossed", "quilt-hand-held", "ludo-roll", "ludo-move", "riffle"]
DICE_RECORDINGS += ["test5black", "tirada_1", "tirada_2", "tirada_4"]  # tests/cli/test_watch.py plays these as they are


def build_cases(names, ci_cases):
    """Return a case for each of `names` and `TRANSFORM_SETS`. Cases that are not in `ci_cases` are marked slow."""
    return [
        pytest.param(
            name, transforms, id=f"{name}, {' '.join(transforms) or 'as it is'}", marks=[pytest.mark.slow] * is_slow
        )
        for transforms in TRANSFORM_SETS
        for name in names
        for is_slow in [(name, transforms) not in ci_cases]
    ]


CARD_CASES = build_cases(["bare", "on the mat"], [("bare", ()), ("on the mat", COMBINED_TRANSFORMS)])
DICE_CASES = build_cases(
    DICE_RECORDINGS,
    [*((name, COMBINED_TRANSFORMS) for name in DICE_RECORDINGS), *((name, ()) for name in DICE_RECORDINGS[:4])],
)


@cache
def load_baccarat_deck():
    images = {
        path.stem: cv2.imread(str(path)) for path in sorted(require_shared_path("footage/baccarat-deck").iterdir())
    }
    return Deck("baccarat", Gallery.learn(images), {}, None)


def collect_events(path, transforms, deck=None):
    """Return `(timestamp, event)` for each event in the recording at `path`."""
    pipeline = VisionPipeline(create_readers(deck), MARKER_LAYOUT)
    pipeline.set_detection_targets(dice=deck is None, cards=deck is not None)
    observations = (
        pipeline.process_frame(frame.time, frame.small, frame.full)
        for frame in read_transformed_frames(path, *transforms)
    )
    return [
        (observation.timestamp, event) for observation in observations if observation for event in observation.events
    ]


@pytest.mark.parametrize(("background", "transforms"), CARD_CASES)
def test_dealt_cards_are_reported_once_in_order_and_removed(background, transforms):
    delays = []
    confident_count = 0
    for name in ("baccarat-1", "baccarat-2"):
        path, truth = load_reference_video(name if background == "bare" else f"{name}-on-the-mat")
        events = collect_events(path, transforms, load_baccarat_deck())
        arrivals = [(timestamp, event.piece) for timestamp, event in events if isinstance(event, PieceAdded)]
        assert [piece.label for _, piece in arrivals] == [card["label"] for card in truth["arrivals"]]
        delays += [timestamp - card["at"] for (timestamp, _), card in zip(arrivals, truth["arrivals"], strict=True)]
        confident_count += sum(piece.is_confident for _, piece in arrivals)
        # Both recordings end with the cards in the dealer's hand, where the top card may still be detected.
        departure_times = {
            event.piece.label: timestamp for timestamp, event in events if isinstance(event, PieceRemoved | PieceMoved)
        }
        assert all(departure_times.get(card["label"], 0) > card["at"] - 0.3 for card in truth["departures"]), (
            departure_times
        )
        assert sum(isinstance(event, PieceRemoved) for _, event in events) >= len(truth["departures"]) - 1
    print(
        f"{len(delays)} told, {confident_count} sure, after a median {statistics.median(delays):.2f} s, at most "
        f"{max(delays):.2f}"
    )
    assert confident_count >= 10
    assert statistics.median(delays) <= 0.6


@pytest.mark.parametrize(("name", "transforms"), DICE_CASES)
def test_each_roll_is_reported_once_and_correct_if_confident(name, transforms):
    path, truth = load_reference_video(name)
    rolls = [
        (timestamp, event) for timestamp, event in collect_events(path, transforms) if isinstance(event, DiceRolled)
    ]
    assert len(rolls) == len(truth["rolls"]), rolls
    for (_, roll), pips in zip(rolls, truth["rolls"], strict=True):
        is_confident = roll.is_confident and all(die.is_confident for die in roll.dice)
        print("sure" if is_confident else "asked about", pips)
        assert not is_confident or sorted(die.pips for die in roll.dice) == pips
        assert is_confident or truth.get("tier") == "hard" or transforms
    for (timestamp, _), rest_time in zip(rolls, truth.get("rolls_at", ()), strict=False):
        assert -0.5 < timestamp - rest_time < 2


@pytest.mark.parametrize(
    ("file_name", "min_reported_count"), [("green-webcam-1.gif", 16), ("set-table.gif", 5), ("dark-picamera.mp4", 11)]
)
def test_watch_reports_or_asks_about_each_card_and_invents_none(file_name, min_reported_count):
    directory = require_shared_path("footage/untuned")
    truth = json.loads((directory / "truth.json").read_text())[file_name]

    score = evaluate_recording(PROJECT_DIRECTORY, directory / file_name, truth)

    assert [error for error in score.errors if error.startswith("false") or " missed" in error] == []
    assert score.counts["arrivals reported"] >= min_reported_count


def test_lettering_in_first_frame_is_not_a_card():
    path, _ = load_reference_video("baccarat-1-on-the-mat")
    frame = next(iter(read_transformed_frames(path)))
    pipeline = VisionPipeline(create_readers(load_baccarat_deck()), MARKER_LAYOUT)
    pipeline.set_detection_targets(cards=True)
    assert pipeline.process_frame(frame.time, frame.small, frame.full).pieces == ()
