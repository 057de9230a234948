"""Helpers for the tests of `backup` and `restore`."""

import hashlib
import json
import zipfile

from skip_conditions import ROOT
from table_harness import TableHarness

from firmware.storage.journal import JournalReader

RELEASE_1_0_DIRECTORY = ROOT / "tests/fixtures/data_directories/1.0"

MANIFEST_FILENAME = "croupier-backup.json"


def read_all_files(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_bytes()
        for path in directory.rglob("*")
        if path.is_file() and path.name != "service.lock"
    }


def read_all_records(data_directory):
    with JournalReader(data_directory) as journal:
        return [journal.export_record(saved_game.id) for saved_game in journal.list_games()]


def play_lines(data_directory, *lines):
    harness = TableHarness(data_directory)
    harness.send_lines(*lines)
    harness.journal.close()


def repack_backup(backup_path, changes, should_update_digests=True, **manifest):
    """Rewrite the archive with `changes` applied, where None deletes a member.

    With `should_update_digests`, the manifest matches the new members.
    """
    with zipfile.ZipFile(backup_path) as zip_file:
        files = {member_name: zip_file.read(member_name) for member_name in zip_file.namelist()} | changes
    files = {member_name: data for member_name, data in files.items() if data is not None}
    if MANIFEST_FILENAME in files:
        manifest = json.loads(files.pop(MANIFEST_FILENAME)) | manifest
        digests = {member_name: hashlib.sha256(data).hexdigest() for member_name, data in files.items()}
        files[MANIFEST_FILENAME] = json.dumps(manifest | ({"files": digests} if should_update_digests else {}))
    with zipfile.ZipFile(backup_path, "w", zipfile.ZIP_DEFLATED) as zip_file:
        for member_name, data in files.items():
            zip_file.writestr(member_name, data)


def assert_restore_rejected(run_cli, backup_path, data_directory):
    previous_contents = read_all_files(data_directory.parent)
    command_result = run_cli("restore", backup_path)
    assert command_result.exit_code == 2
    assert read_all_files(data_directory.parent) == previous_contents
    assert backup_path.name in command_result.stderr
    return command_result.stderr
