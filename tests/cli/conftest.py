"""Fixtures of the command-line tests."""

import shutil

import pytest
from backup_helpers import RELEASE_1_0_DIRECTORY, play_lines


@pytest.fixture
def backup_path(tmp_path, run_cli, monkeypatch, data_directory):
    """A backup of the release 1.0 fixture. The active data directory has a different game and settings."""
    shutil.copytree(RELEASE_1_0_DIRECTORY, source_directory := tmp_path / "old card")
    (source_directory / "service.json").write_text('{"token": "only-for-this-test"}')
    with monkeypatch.context() as patch:
        patch.setenv("CROUPIER_HOME", str(source_directory))
        assert run_cli("backup", tmp_path / "backup.zip").exit_code == 0
    play_lines(data_directory, "game roulette", "players Zed Yan", "Zed bet red 5")
    (data_directory / "settings.toml").write_text("[camera]\nmains_hz = 60\n")
    (data_directory / "pairings.json").write_text("{}")
    return tmp_path / "backup.zip"
