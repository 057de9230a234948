"""Tests of the archives and destinations that `restore` rejects."""

import random
import sqlite3
from contextlib import closing

import pytest
from backup_helpers import (
    MANIFEST_FILENAME,
    assert_restore_rejected,
    play_lines,
    read_all_files,
    read_all_records,
    repack_backup,
)
from small_disk import mount_limited_filesystem

from firmware.storage.backups import archive


@pytest.mark.parametrize("filename", ["package.json", "settings.toml"])
def test_restore_rejects_unrelated_directory(run_cli, backup_path, data_directory, tmp_path, filename):
    (directory := tmp_path / "project").mkdir()
    (directory / filename).write_text("")
    assert "not a croupier backup" in assert_restore_rejected(run_cli, directory, data_directory)


@pytest.mark.parametrize(
    "member_name",
    ["../outside.toml", "decks/../../outside.toml", "decks/../deck.toml", "decks/a/pictures/..", "..\\outside.toml",
     "C:/outside.toml", "{absolute}", "service.json", "Pairings.json", "voices/a.onnx", ".profile"],
)  # fmt: skip
def test_restore_rejects_unexpected_member_names(run_cli, backup_path, data_directory, member_name):
    repack_backup(backup_path, {member_name.format(absolute=data_directory.parent / "outside.toml"): b"format = 1"})
    assert "which no croupier backup does" in assert_restore_rejected(run_cli, backup_path, data_directory)


@pytest.mark.parametrize(
    ("changes", "repack_options", "expected_message"),
    [
        ({MANIFEST_FILENAME: None}, {}, "not a croupier backup"),
        ({"board.toml": None}, {"should_update_digests": False}, "damaged"),
        ({"more.toml": b""}, {"should_update_digests": False}, "damaged"),
        ({"journal.backup": b"rubbish"}, {"should_update_digests": False}, "damaged"),
        ({}, {"should_update_digests": False, "files": 7}, "damaged"),
        ({}, {"should_update_digests": False, "format": 2, "files": 7}, "newer croupier"),
        ({}, {"release": "99.0.0"}, "newer croupier"),
        ({"settings.toml": b"format = 2"}, {}, "newer croupier"),
        ({"decks/three/deck.toml": b"format = 2"}, {}, "newer croupier"),
    ],
)
def test_restore_rejects_foreign_corrupt_or_newer_archive(
    run_cli, backup_path, data_directory, changes, repack_options, expected_message
):
    repack_backup(backup_path, changes, **repack_options)
    assert expected_message in assert_restore_rejected(run_cli, backup_path, data_directory)


def test_restore_rejects_newer_journal_format(run_cli, backup_path, data_directory, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "newer")) as connection:
        connection.execute("PRAGMA user_version = 99")
    repack_backup(backup_path, {"journal.sqlite3": path.read_bytes()})
    assert "newer croupier" in assert_restore_rejected(run_cli, backup_path, data_directory)


def test_restore_of_truncated_or_corrupt_archive_never_writes_wrong_data(run_cli, backup_path, data_directory):
    original_contents = backup_path.read_bytes()
    rng = random.Random(1)
    for length in (0, 3, len(original_contents) // 2, len(original_contents) - 1):
        backup_path.write_bytes(original_contents[:length])
        assert "cut off" in assert_restore_rejected(run_cli, backup_path, data_directory)
    for byte_index in [
        *rng.sample(range(len(original_contents)), 6),
        *rng.sample(range(len(original_contents) - 700, len(original_contents)), 24),
    ]:
        backup_path.write_bytes(
            original_contents[:byte_index]
            + bytes([original_contents[byte_index] ^ 0xFF])
            + original_contents[byte_index + 1 :]
        )
        previous_contents = read_all_files(data_directory)
        command_result = run_cli("restore", backup_path)
        assert (
            read_all_files(data_directory) == previous_contents
            if command_result.exit_code == 2
            else read_all_records(data_directory) == read_all_records(data_directory.parent / "old card")
        )


@pytest.mark.parametrize(
    ("limit_name", "limit_value"), [("MAX_ARCHIVE_BYTES", 2_000_000), ("MAX_ARCHIVE_BYTES", 100), ("MAX_FILE_COUNT", 5)]
)
def test_restore_rejects_oversized_archive_before_extraction(
    run_cli, backup_path, data_directory, monkeypatch, limit_name, limit_value
):
    repack_backup(backup_path, {"zeros.toml": bytes(3_000_000)})
    monkeypatch.setattr(archive, limit_name, limit_value)
    assert "larger than a backup may be" in assert_restore_rejected(run_cli, backup_path, data_directory)


@pytest.mark.parametrize("failure_mode", ["fill_to_capacity", "remount_read_only"])
def test_restore_fails_when_disk_is_full_or_read_only(run_cli, backup_path, data_directory, failure_mode):
    with mount_limited_filesystem(data_directory) as disk:
        play_lines(data_directory, "game roulette", "players Ann Bob")
        getattr(disk, failure_mode)()
        previous_contents = read_all_files(data_directory)
        command_result = run_cli("restore", backup_path)
        assert command_result.exit_code == 2
        assert "Nothing was changed" in command_result.stderr
        assert read_all_files(data_directory) == previous_contents
