"""Tests of interrupted restores, and of the states that a restore keeps."""

import itertools
import os
import shutil

import pytest
from backup_helpers import (
    RELEASE_1_0_DIRECTORY,
    play_lines,
    read_all_records,
)
from service_process import run_service_process
from small_disk import mount_limited_filesystem

from firmware.storage.backups import kept_states


def list_all_states(data_directory):
    """Return the records of the current state, and then those of each kept state."""
    return list(map(read_all_records, [data_directory, *kept_states.list_non_empty_directories(data_directory)]))


def copy_before_each_step(monkeypatch, data_directory, run_restore):
    """Call `run_restore`, and return a copy of `data_directory` from before each directory operation.

    Each copy is the state that killing the process at that point would leave.
    """
    copies = []
    is_copying = False

    def wrap_operation(operation):
        def run_operation(*arguments, **options):
            nonlocal is_copying
            if not is_copying:
                is_copying = True
                copies.append(shutil.copytree(data_directory, data_directory.with_name(f"killed-{len(copies)}")))
                is_copying = False
            return operation(*arguments, **options)

        return run_operation

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "mkdir", "rmdir", "unlink"):
            patch.setattr(os, name, wrap_operation(getattr(os, name)))
        run_restore()
    return copies


@pytest.mark.parametrize("next_command", ["same restore", "another command"])
def test_restore_killed_at_any_step_keeps_both_states_whole(
    run_cli, backup_path, data_directory, tmp_path, monkeypatch, next_command
):
    original_records = read_all_records(data_directory)
    backup_records = read_all_records(tmp_path / "old card")

    killed_directories = copy_before_each_step(monkeypatch, data_directory, lambda: run_cli("restore", backup_path))

    assert len(killed_directories) > 20
    for killed_directory in killed_directories:
        monkeypatch.setenv("CROUPIER_HOME", str(killed_directory))
        command_result = run_cli("restore", backup_path) if next_command == "same restore" else run_cli("export")
        states = list_all_states(killed_directory)
        is_restored = states[0] == backup_records
        assert command_result.exit_code == 0
        assert states in (
            [original_records],
            [backup_records, original_records],
            [backup_records, original_records, backup_records],
        )
        assert is_restored or next_command == "another command"
        assert (killed_directory / "decks/three/deck.toml").exists() == is_restored
        assert not list(killed_directory.glob(".restore-*"))


@pytest.mark.parametrize("step_stride", [9, pytest.param(1, marks=pytest.mark.slow)])
def test_table_starts_after_restore_is_killed(run_cli, backup_path, data_directory, tmp_path, monkeypatch, step_stride):
    original_records = read_all_records(data_directory)
    backup_records = read_all_records(tmp_path / "old card")

    killed_directories = copy_before_each_step(monkeypatch, data_directory, lambda: run_cli("restore", backup_path))

    for killed_directory in killed_directories[::step_stride]:
        monkeypatch.setenv("CROUPIER_HOME", str(killed_directory))
        with run_service_process():
            assert not list(killed_directory.glob(".restore-*"))
        assert list_all_states(killed_directory) in ([original_records], [backup_records, original_records])


def test_revert_killed_at_any_step_keeps_both_states_whole(run_cli, backup_path, data_directory, monkeypatch):
    run_cli("restore", backup_path)
    expected_states = list_all_states(data_directory)

    killed_directories = copy_before_each_step(monkeypatch, data_directory, lambda: run_cli("restore", "--state", "1"))

    for killed_directory in killed_directories:
        monkeypatch.setenv("CROUPIER_HOME", str(killed_directory))
        run_cli("restore", "--state", "1")
        assert list_all_states(killed_directory) == expected_states[::-1]


@pytest.mark.parametrize("rename_count", [0, 1, 4])
def test_restore_cancelled_with_ctrl_c_leaves_nothing_pending(
    run_cli, backup_path, data_directory, monkeypatch, rename_count
):
    original_records = read_all_records(data_directory)
    original_rename = os.rename
    rename_indices = itertools.count()

    def interrupt_rename(*arguments):
        if next(rename_indices) == rename_count:
            raise KeyboardInterrupt
        original_rename(*arguments)

    monkeypatch.setattr(os, "rename", interrupt_rename)
    command_result = run_cli("restore", backup_path)

    assert not list(data_directory.glob(".restore-*"))
    assert (command_result.exit_code == 0) == (read_all_records(data_directory) != original_records)


def test_restore_staged_by_release_1_1_becomes_kept_state(run_cli, backup_path, data_directory):
    original_records = read_all_records(data_directory)
    shutil.copytree(RELEASE_1_0_DIRECTORY, data_directory / ".restore-checked")

    assert "never carried out" in run_cli("export").stderr
    assert list_all_states(data_directory) == [original_records, read_all_records(backup_path.with_name("old card"))]


def test_swap_interrupted_in_release_1_1_is_completed(run_cli, backup_path, data_directory):
    original_records = read_all_records(data_directory)
    shutil.copytree(RELEASE_1_0_DIRECTORY, data_directory / ".restore-checked", ignore=lambda *_: ["pairings.json"])
    (data_directory / ".restore-leaving").mkdir()
    (data_directory / "journal.sqlite3").rename(data_directory / ".restore-leaving/journal.sqlite3")

    assert "has been completed" in run_cli("export").stderr
    assert list_all_states(data_directory) == [read_all_records(backup_path.with_name("old card")), original_records]


def test_list_shows_games_and_unique_data_of_each_kept_state(run_cli, backup_path):
    run_cli("restore", backup_path)
    run_cli("restore", backup_path)

    duplicate_state, original_state = run_cli("restore", "--list", "--json").json_lines

    assert duplicate_state["decks"] == ["three"]
    assert not duplicate_state["has_unique_data"]
    assert original_state["recent_games"][0]["players"] == ["Zed", "Yan"]
    assert original_state["has_unique_data"]


def test_pruning_deletes_only_states_without_unique_data(run_cli, backup_path, data_directory, monkeypatch):
    monkeypatch.setattr(kept_states, "MAX_KEPT_STATE_COUNT", 2)
    for _ in range(3):
        run_cli("restore", backup_path)
    play_lines(data_directory, "game roulette", "players New Comer", "New bet red 5")
    run_cli("restore", backup_path)

    warnings = run_cli("restore", backup_path, "--json").json_lines[0]["warnings"]

    assert [state.number for state in kept_states.list_kept_states(data_directory)] == [5, 4, 1]
    assert "--delete" in warnings[0]
    assert [state["number"] for state in run_cli("restore", "--delete", "4", "--json").json_lines] == [5, 1]


def test_revert_succeeds_on_full_disk(run_cli, backup_path, data_directory):
    with mount_limited_filesystem(data_directory) as disk:
        play_lines(data_directory, "game roulette", "players Ann Bob", "Ann bet red 5")
        original_records = read_all_records(data_directory)
        run_cli("restore", backup_path)
        disk.fill_to_capacity()

        assert run_cli("restore", "--list", "--json").json_lines[0]["game_count"] == 1
        assert run_cli("restore", "--state", "1").exit_code == 0
        assert read_all_records(data_directory) == original_records
