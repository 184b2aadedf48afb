"""The package that holds what differs between systems."""

import re
from types import SimpleNamespace

import pytest

from memcat import system
from memcat.sources import processes
from tests.support.needs import REPOSITORY

ASKS = re.compile(
    r"\bsys\.platform\b|\bos\.name\b|\bplatform\.system\(|[\"'](?:win32|darwin)[\"']"
    r"|\bimport (?:fcntl|msvcrt|winreg|pwd|grp)\b|\bos\.(?:fsync|gete?uid)\("
)


def test_no_other_code_asks_which_system_it_is_on():
    files = {*REPOSITORY.glob("memcat/**/*.py"), *REPOSITORY.glob("scanners/**/*.py")}
    files -= set(REPOSITORY.glob("memcat/system/*.py"))

    assert [file for file in files if ASKS.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("platform", "status", "expected"),
    [
        ("darwin", {"st_flags": 0x40000020}, True),
        ("darwin", {"st_flags": 0x20}, False),  # only compressed
        ("win32", {"st_file_attributes": 0x400420}, True),
        ("win32", {"st_file_attributes": 0x80420}, False),  # kept on this device
    ],
)
def test_placeholders(platform, status, expected):
    assert system.named(platform).is_placeholder(SimpleNamespace(**status)) == expected


def test_a_slow_sweep_of_open_files_is_reused(monkeypatch):
    sweeps = []
    monkeypatch.setattr(processes, "time", SimpleNamespace(monotonic=lambda: 5.0 * len(sweeps)))
    monkeypatch.setattr(processes, "_sweep", lambda: sweeps.append("five seconds") or {})
    open_files = processes._OpenFiles()

    for name in ("/a", "/b", "/c"):
        open_files.holders_of(name, fresh=False)

    assert len(sweeps) == 1
