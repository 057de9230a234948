import shutil
import threading
import unicodedata
import zipfile
from pathlib import Path

import pytest
from backup_helpers import (
    MANIFEST_FILENAME,
    RELEASE_1_0_DIRECTORY,
    play_lines,
    read_all_files,
    read_all_records,
    repack_backup,
)
from game_helpers import replay_to_summary
from table_harness import TableHarness

from firmware.storage.backups import archive
from firmware.storage.backups.restore import commit_backup
from firmware.storage.backups.transaction import complete_restore
from firmware.storage.journal import Journal
from firmware.storage.settings import load_settings
from firmware.storage.settings_fallback import load_last_good_settings
from firmware.table.commands import DeleteGame
from messages import get_message_ids


def test_restore_to_empty_directory_copies_everything_except_tokens(run_cli, backup_path, data_directory):
    shutil.rmtree(data_directory)
    assert run_cli("restore", backup_path, "--json").json_lines[0]["warnings"] == []
    assert read_all_records(data_directory) == read_all_records(data_directory.parent / "old card")
    assert len(read_all_records(data_directory)) > 4
    expected_files = {
        member_name: data
        for member_name, data in read_all_files(RELEASE_1_0_DIRECTORY).items()
        if member_name.endswith(("toml", "png", "spins.json"))
    }
    assert expected_files.items() <= read_all_files(data_directory).items()
    assert not any(b"only-for-this-test" in data for data in read_all_files(data_directory).values())


def test_restore_keeps_replaced_files_and_can_be_reverted(run_cli, backup_path, data_directory):
    original_records = read_all_records(data_directory)
    replaced_directory = Path(run_cli("restore", backup_path, "--json").json_lines[0]["replaced"])
    assert read_all_records(replaced_directory) == original_records != read_all_records(data_directory)
    assert (data_directory / "pairings.json").read_text() == "{}"
    assert "replaced/2" in run_cli("restore", replaced_directory).stdout
    assert read_all_records(data_directory) == original_records
    assert "mains_hz = 60" in (data_directory / "settings.toml").read_text()
    assert not (data_directory / "decks").exists()
    assert (data_directory / "replaced/2/decks/three/deck.toml").exists()


def test_backup_during_play_contains_only_complete_moves(run_cli, data_directory, tmp_path):
    harness = TableHarness(data_directory)
    stop_event = threading.Event()
    harness.send_lines("game roulette", "players Ann Bob", "option chips 1000")

    def play_until_stopped():
        while not stop_event.is_set():
            harness.send_lines(
                "Ann bet red 1", "Bob bet black 1", "spin 1", "Ann bet red 1", "Bob bet black 1", "spin 2"
            )

    (player_thread := threading.Thread(target=play_until_stopped)).start()
    try:
        backup_paths = [run_cli("backup", tmp_path, "--json").json_lines[0]["file"] for _ in range(3)]
    finally:
        stop_event.set()
        player_thread.join()
    (new_directory := tmp_path / "new").mkdir()
    for backup_path in backup_paths:
        with Path(backup_path).open("rb") as archive_file:
            assert commit_backup(new_directory, archive_file, backup_path).warnings == []
        complete_restore(new_directory)
        (record,) = read_all_records(new_directory)
        assert harness.record.startswith(record)
        assert replay_to_summary(record)["scores"] == {"Ann": 1000, "Bob": 1000}


@pytest.mark.parametrize("platform", ["macOS", "Windows", "unpacked"])
def test_restore_accepts_repacked_backup(run_cli, backup_path, data_directory, tmp_path, platform):
    with zipfile.ZipFile(backup_path) as zip_file:
        deck_file = zip_file.read("decks/three/deck.toml")
    repack_backup(backup_path, {"decks/Zo\u00eb/deck.toml": deck_file})
    with zipfile.ZipFile(backup_path) as zip_file:
        files = {f"mine/{name}": zip_file.read(name) for name in zip_file.namelist()}
        zip_file.extractall(tmp_path / "unpacked")
    if platform == "macOS":
        files = {unicodedata.normalize("NFD", name): data for name, data in files.items()}
        files |= {"mine/": b"", "mine/.DS_Store": b"x", f"__MACOSX/mine/._{MANIFEST_FILENAME}": b"x"}
    else:
        files = {
            name.replace("/", "\\"): data
            for name, data in (files | {"mine/decks/": b"", "mine/Thumbs.db": b"x"}).items()
        }
    with zipfile.ZipFile(backup_path, "w") as zip_file:
        for name, data in files.items():
            zip_file.writestr(name, data)

    assert run_cli("restore", tmp_path / "unpacked" if platform == "unpacked" else backup_path).exit_code == 0
    assert read_all_records(data_directory) == read_all_records(tmp_path / "old card")
    assert (data_directory / "decks/Zo\u00eb/deck.toml").read_bytes() == deck_file


@pytest.mark.parametrize(
    ("current_host", "backup_settings", "expected_host"),
    [
        ("127.0.0.1", "[web]\nhost = '0.0.0.0'", "127.0.0.1"),
        ("127.0.0.1", None, "127.0.0.1"),
        ("127.0.0.1", "[voice]\nvolume = 0.5", "127.0.0.1"),
        ("127.0.0.1", "not TOML", "127.0.0.1"),
        ("0.0.0.0", "[web]\nhost = '::1'", "::1"),
        (None, "[web]\nhost = '0.0.0.0'", None),
    ],
)
def test_restore_never_widens_web_host(
    run_cli, backup_path, data_directory, current_host, backup_settings, expected_host
):
    if current_host:
        (data_directory / "settings.toml").write_text(f"[web]\nhost = '{current_host}'")
    fallback_json = b'{"web": {"host": "0.0.0.0"}}'
    repack_backup(
        backup_path,
        {"settings.toml": backup_settings and backup_settings.encode(), "last-good-settings.json": fallback_json},
    )

    run_cli("restore", backup_path)

    assert load_last_good_settings(data_directory).web.model_dump(exclude_unset=True).get("host") == expected_host
    if backup_settings != "not TOML":
        assert load_settings(data_directory).web.model_dump(exclude_unset=True).get("host") == expected_host


@pytest.mark.parametrize("is_corrupt", [False, True])
def test_backup_and_bug_report_omit_removed_game_and_stray_files(run_cli, data_directory, tmp_path, is_corrupt):
    harness = TableHarness(data_directory)
    harness.send_lines("game roulette", "players Secretname Bob", "Bob bet red 5")
    harness.send_lines("game roulette", "players Ann Cy", "Ann bet red 5")
    harness.execute_command(DeleteGame(harness.journal.list_games()[1].id))
    harness.journal.close()
    expected_records = read_all_records(data_directory)
    (data_directory / "croupier.log").write_text("INFO Secretname's turn. Ann wins.")
    (data_directory / "service - Copy.json").write_text('{"token": "Secretname"}')
    if is_corrupt:
        (data_directory / "journal.sqlite3").write_bytes(b"rubbish" * 999)

    for command in ("backup", "bug-report"):
        run_cli(command, tmp_path / f"{command}.zip")
        with zipfile.ZipFile(tmp_path / f"{command}.zip") as zip_file:
            assert not any(b"Secretname" in zip_file.read(name) for name in zip_file.namelist())
    run_cli("restore", tmp_path / "backup.zip")
    assert read_all_records(data_directory) == expected_records
    (data_directory / "journal.sqlite3").write_bytes(b"rubbish" * 999)
    with Journal(data_directory) as journal:
        assert "storage.recovery.nothing_lost" in get_message_ids(journal.repair_messages[0])


def test_backup_in_progress_has_no_file_under_final_name(run_cli, backup_path, tmp_path, monkeypatch):
    existence_flags = []
    monkeypatch.setattr(
        archive, "get_version", lambda: existence_flags.append((tmp_path / "new.zip").exists()) or "1.1"
    )
    run_cli("backup", tmp_path / "new.zip")
    assert existence_flags == [False]


def test_backup_succeeds_with_corrupt_journal_and_invalid_settings(run_cli, data_directory, tmp_path):
    play_lines(data_directory, "game roulette", "players Ann Bob", "Ann bet red 5")
    original_contents = read_all_records(data_directory)
    for path in data_directory.glob("journal.sqlite3*"):
        path.write_bytes(b"rubbish" * 999)
    (data_directory / "settings.toml").write_text("[voice]\nvolum = 1")
    run_cli("backup", tmp_path / "backup.zip")
    warnings = run_cli("restore", tmp_path / "backup.zip", "--json").json_lines[0]["warnings"]
    assert "Nothing was lost" in warnings[0]
    assert "settings.toml: voice.volum" in warnings[1]
    assert read_all_records(data_directory) == original_contents


def test_backup_failure_overwrites_nothing_and_leaves_no_file(
    run_cli, backup_path, data_directory, tmp_path, monkeypatch
):
    previous_contents = backup_path.read_bytes()
    assert "Give a new name" in run_cli("backup", backup_path).stderr
    assert backup_path.read_bytes() == previous_contents
    monkeypatch.setattr(archive, "MAX_ARCHIVE_BYTES", 100)
    assert "more than a backup may" in run_cli("backup", tmp_path / "next.zip").stderr
    shutil.rmtree(data_directory)
    assert "holds no games" in run_cli("backup", tmp_path / "next.zip").stderr
    assert not (tmp_path / "next.zip").exists()
