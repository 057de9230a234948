import json

import cv2
import numpy as np
import pytest
from skip_conditions import require_shared_path
from synthetic_videos import splice_images, write_dice_video, write_video

from firmware.kit import sprites
from tools.evaluation.evaluate_recordings import score_output


@pytest.mark.parametrize("filename", ["test5black.mp4", "tirada_1.mp4", "tirada_2.mp4", "tirada_4.mp4"])
def test_watch_reports_each_roll_in_real_video_once(run_cli, filename):
    video_directory = require_shared_path("photos/dice-video")
    entries = run_cli("watch", video_directory / filename, "--json").json_lines
    assert [[die["pips"] for die in line["dice"]] for line in entries] == json.loads(
        (video_directory / "truth.json").read_text()
    )[filename]["rolls"]
    assert all(die["sure"] for die in entries[0]["dice"])


@pytest.mark.slow
def test_watch_asks_about_each_slanted_roll_and_gives_the_cause_once(run_cli):
    video_path = require_shared_path("footage/untuned/speckled-oblique.mp4")
    command_result = run_cli("watch", video_path, "--json")
    truth = json.loads(video_path.with_name("truth.json").read_text())[video_path.name]
    counts = score_output(command_result.json_lines, truth).counts
    assert (counts["rolls missed"], counts["false rolls"]) == (0, 0)
    assert command_result.stderr.count("too slanted") == 1


def test_watch_without_json_prints_rolls_as_text(run_cli, tmp_path):
    command_result = run_cli(
        "watch", write_dice_video(tmp_path / "two.mp4", [(2, 5), (2, 5)], lead_in_seconds=0, hold_seconds=0.4)
    )
    assert [line.split(" s ")[1].strip() for line in command_result.stdout.splitlines()] == ["thrown: 2 5"] * 2


def test_watch_reports_added_and_removed_cards_with_visible_cards(run_cli, tmp_path):
    deck_directory = tmp_path / "deck"
    deck_directory.mkdir()
    scenes = [np.full((480, 640, 3), (70, 110, 50), np.uint8)]
    for card_index, label in enumerate(("4", "21", "33")):
        card = sprites.card(label, 2)[..., :3]
        cv2.imwrite(str(deck_directory / f"{label}.png"), card)
        scenes.append(scenes[-1].copy())
        scenes[-1][150:326, 60 + 190 * card_index : 186 + 190 * card_index] = card
    assert run_cli("enrol", "three", "--from", deck_directory).exit_code == 0
    _, one_card_scene, two_card_scene, three_card_scene = scenes
    video_path = write_video(
        tmp_path / "cards.mp4",
        splice_images(
            [one_card_scene, two_card_scene, two_card_scene, one_card_scene, three_card_scene],
            hold_seconds=0.6,
            sweep_seconds=0.3,
        ),
    )
    entries = run_cli("watch", video_path, "--deck", "three", "--json").json_lines
    assert [sorted((card["label"], card["new"]) for card in line["cards"]) for line in entries] == [
        [("21", True), ("4", False)],
        [("4", False)],
        [("21", True), ("33", True), ("4", False)],
    ]
    assert [[card["label"] for card in line["left"]] for line in entries] == [[], ["21"], []]
    assert entries[0]["cards"][0]["corners"][0] == pytest.approx([60, 150], abs=3)


@pytest.mark.parametrize(
    ("content", "expected_cause"), [(None, "no such file"), (b"", "empty"), (b"no video" * 99, "video")]
)
def test_watch_rejects_invalid_video_with_cause(run_cli, tmp_path, content, expected_cause):
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    command_result = run_cli("watch", tmp_path / "bad.mp4", "--json")
    assert command_result.exit_code == 2
    assert command_result.stdout == ""
    assert "bad.mp4" in command_result.stderr
    assert expected_cause in command_result.stderr


def test_watch_rejects_unknown_deck(run_cli, tmp_path):
    command_result = run_cli("watch", tmp_path / "any.mp4", "--deck", "lost")
    assert command_result.exit_code == 2
    assert "lost" in command_result.stderr
