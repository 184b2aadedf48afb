"""The calls of whichever system runs the tests, on real files."""

import gc
import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from memcat import system
from memcat.env import Env
from memcat.guard.managed import switched_off_by
from memcat.sources.locks import try_lock
from tests.end_to_end.laptop.home import HER, HIM, NAME, Claude, write
from tests.support.windows import ON_WINDOWS, UNDER_WINE

HOLDER = "import sys; file = open(*sys.argv[1:]); print(flush=True); sys.stdin.read()"


@contextmanager
def kept_open(path, mode):
    """By another process."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLDER, path, mode], **pipes) as holder:
        assert holder.stdout.readline()
        yield


def test_a_lock_bars_other_locks_but_no_reader_until_its_file_is_closed(tmp_path):
    path = write(tmp_path / "lock", "content")

    with path.open("rb") as second:
        with path.open("rb") as first:
            assert try_lock(first.fileno()) and not try_lock(second.fileno())
            assert first.read() == second.read() == b"content"
        assert try_lock(second.fileno(), seconds=5)


def test_a_nameless_file_can_be_opened_again_and_leaves_nothing(home):
    file, path = system.current.nameless_file()
    file.write(b"content")
    file.flush()

    assert path.read_bytes() == b"content"
    file.close()
    del file
    gc.collect()
    assert list((home.parent / "tmp").iterdir()) == []


def test_a_file_that_another_program_writes_waits_for_the_next_purge(memcat, home):
    note = Claude(home).note("app", "a.md", f"- {NAME}\n- {HIM}\n")

    with kept_open(note, "ab"):
        receipt = memcat.json("purge", *HER, "--yes", expect=3)

    assert [(each["code"], each["path"]) for each in receipt["problems"]] == [("in-use", str(note))]
    assert [path.name for path in note.parent.iterdir()] == ["a.md"]
    memcat("purge", *HER, "--yes")
    assert note.read_bytes() == f"- {HIM}\n".encode()


def test_read_only_files_are_erased_and_stay_read_only(memcat, home):
    claude = Claude(home)
    shared = claude.note("app", "a.md", f"- {NAME}\n- {HIM}\n")
    hers = claude.note("app", "ines_baecker.md", "Pays late.\n")
    for note in (shared, hers):
        note.chmod(0o400)

    memcat("purge", *HER, "--yes")

    assert list(shared.parent.iterdir()) == [shared]
    assert shared.read_bytes() == f"- {HIM}\n".encode()
    assert not shared.stat().st_mode & 0o200


@pytest.mark.skipif(not UNDER_WINE, reason="only Wine has a registry that a test may change")
def test_a_policy_in_the_registry_switches_hooks_off():
    import winreg

    place = winreg.HKEY_CURRENT_USER, r"SOFTWARE\Policies\ClaudeCode"
    with winreg.CreateKey(*place) as key:
        winreg.SetValueEx(key, "Settings", 0, winreg.REG_SZ, json.dumps({"disableAllHooks": True}))
    try:
        assert "ClaudeCode sets disableAllHooks" in switched_off_by(Env.current(), "claude-code")
    finally:
        winreg.DeleteKey(*place)


@pytest.mark.skipif(not ON_WINDOWS, reason="elsewhere a reader does not stop a rename")
def test_a_file_that_another_program_reads_is_named_with_the_next_step(memcat, home):
    note = Claude(home).note("app", "a.md", f"- {NAME}\n- {HIM}\n")

    with kept_open(note, "rb"):
        [problem] = memcat.json("purge", *HER, "--yes", expect=3)["problems"]

    assert (problem["code"], problem["path"]) == ("in-use", str(note))
    assert [path.name for path in note.parent.iterdir()] == ["a.md"]
