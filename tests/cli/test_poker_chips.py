import numpy as np
import pytest
from enrolment_images import save_png
from poker_chip_images import photograph_chips

from firmware.rules.chips import PokerChipValues
from firmware.rules.seats import Seat
from firmware.storage.chip_sets import get_chip_set_path, list_chip_sets, open_chip_set
from firmware.storage.data_directory import get_data_directory


@pytest.fixture
def source_directory(tmp_path):
    directory = tmp_path / "my chips"
    directory.mkdir()
    for stem, colour in {"red": "red", "blue 25": "blue", "fox": "green"}.items():
        save_png(directory / f"{stem}.png", photograph_chips(colour))
    return directory


@pytest.fixture
def chip_set_path(run_cli, source_directory):
    run_cli("enrol", "case", "--chips", "--from", source_directory)
    return get_chip_set_path(get_data_directory(), "case")


def get_chip_values():
    return open_chip_set(get_data_directory(), "case").chip_values


def test_enrol_chips_takes_values_from_file_names(run_cli, source_directory):
    (output,) = run_cli("enrol", "case", "--chips", "--from", source_directory, "--json").json_lines

    assert output["chips"] == [
        {"label": "blue 25", "value": 25, "seat": None},
        {"label": "fox", "value": 1, "seat": "fox"},
        {"label": "red", "value": None, "seat": None},
    ]


def test_see_with_chips_reports_enrolled_and_unknown_chips(run_cli, chip_set_path, tmp_path):
    scene_path = save_png(tmp_path / "scene.png", photograph_chips("red", "yellow", "blue"))

    (output,) = run_cli("see", scene_path, "--chips", "case", "--only", "chips", "--json").json_lines

    chips = sorted(output["chips"], key=lambda chip: chip["centre"])
    assert [(chip["label"], chip["sure"]) for chip in chips] == [("red", True), ("", False), ("blue 25", True)]
    assert chips[0]["centre"] == pytest.approx([58.5, 58.5], abs=1)


def test_see_with_missing_chip_set_lists_the_sets(run_cli, chip_set_path, source_directory):
    result = run_cli("see", source_directory / "red.png", "--chips", "other")

    assert result.exit_code == 2
    assert "The sets are: case." in result.stderr


@pytest.mark.parametrize(
    ("image", "expected_error"),
    [
        (np.full((200, 200, 3), 128, np.uint8), "found 0"),
        (photograph_chips("black", "yellow"), "found 2"),
        (photograph_chips("red", px_per_mm=3), "cannot be told apart from red"),
        (None, "not a picture"),
    ],
)
def test_enrol_chips_with_bad_image_keeps_the_stored_set(
    run_cli, chip_set_path, source_directory, image, expected_error
):
    stored_bytes = chip_set_path.read_bytes()
    bad_path = source_directory / "white.png"
    bad_path.write_text("text") if image is None else save_png(bad_path, image)

    result = run_cli("enrol", "case", "--chips", "--from", source_directory)

    assert result.exit_code == 2
    assert "white.png" in result.stderr
    assert expected_error in result.stderr
    assert chip_set_path.read_bytes() == stored_bytes


@pytest.mark.parametrize("name", ["../outside", "", " "])
def test_enrol_chips_with_invalid_name_stores_nothing(run_cli, source_directory, name):
    assert run_cli("enrol", name, "--chips", "--from", source_directory).exit_code == 2
    assert list_chip_sets(get_data_directory()) == []


def test_enrol_chips_over_newer_format_leaves_it_unchanged(run_cli, chip_set_path, source_directory):
    chip_set_path.write_text("format = 2\n")

    result = run_cli("enrol", "case", "--chips", "--from", source_directory)

    assert "newer croupier" in result.stderr
    assert chip_set_path.read_text() == "format = 2\n"


def test_see_with_truncated_chip_set_names_the_file(run_cli, chip_set_path, source_directory):
    chip_set_path.write_text(chip_set_path.read_text().partition("[chips.red]")[0])

    result = run_cli("see", source_directory / "red.png", "--chips", "case")

    assert "chips.toml: count is 3, but 2 chips are listed" in result.stderr


def test_restore_backup_brings_back_the_chip_set(run_cli, chip_set_path, tmp_path):
    stored_bytes = chip_set_path.read_bytes()
    run_cli("backup", tmp_path / "backup.zip")
    chip_set_path.unlink()

    run_cli("restore", tmp_path / "backup.zip")

    assert chip_set_path.read_bytes() == stored_bytes


def test_chips_set_survives_enrolling_again(run_cli, chip_set_path, source_directory):
    run_cli("chips", "case", "--set", "red=5,Owl")

    run_cli("enrol", "case", "--chips", "--from", source_directory)

    assert get_chip_values()["red"] == PokerChipValues(5, Seat.OWL)


@pytest.mark.parametrize("assignment", ["red", "pink=5", "red=0", "red=five", "red=5,dog"])
def test_chips_set_with_bad_assignment_exits_2(run_cli, chip_set_path, assignment):
    assert run_cli("chips", "case", "--set", assignment).exit_code == 2


def test_chips_put_back_reverses_remove(run_cli, chip_set_path):
    run_cli("chips", "case", "--remove")
    assert run_cli("chips", "--json").json_lines == []

    run_cli("chips", "case", "--put-back")

    assert list(get_chip_values()) == ["blue 25", "fox", "red"]
