"""A home with macOS's layout. Its disk and its refusals are imitated."""

import errno
import json
import os
import uuid

import pytest

import memcat as api
from memcat import system
from memcat.agents.names import project_slug
from memcat.env import comparable, is_within
from memcat.guard.call import Call
from memcat.guard.places import places_of
from memcat.guard.snapshot import Snapshot
from memcat.system import paths

NAME = "Ingrid Halvorsen"
pytestmark = pytest.mark.skipif(os.name == "nt", reason="POSIX paths")


@pytest.fixture
def blind_disk(home, monkeypatch):
    """`lstat` finds a name in either case, which is how memcat tells such a disk."""
    lstat = os.lstat

    def in_either_case(path, **options):
        if isinstance(path, str) and not os.path.exists(path):
            folder, name = os.path.split(path)
            if os.path.exists(other := os.path.join(folder, name.swapcase())):
                path = other
        return lstat(path, **options)

    monkeypatch.setattr(os, "lstat", in_either_case)
    monkeypatch.setattr(paths, "_ignores_case", {})
    comparable.cache_clear()
    yield
    comparable.cache_clear()


def converse(home, folder):
    turn = {"type": "user", "cwd": str(folder), "message": {"content": f"Call {NAME} today."}}
    path = home / ".claude/projects" / project_slug(str(folder)) / f"{uuid.uuid4()}.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(turn) + "\n")
    return path


def test_case_counts_as_the_disk_says(home):
    (home / "work").mkdir()

    assert is_within(f"{home}/Work/Acme", f"{home}/work/acme") == (home / "WORK").exists()


def test_a_client_is_purged_however_its_folder_is_spelled(memcat, home, blind_disk):
    memcat.configure(clients={"acme": {"projects": ["~/work/caf\u00e9"]}})
    theirs, other = converse(home, home / "Work/Cafe\u0301"), converse(home, home / "Work/Globex")

    api.purge(clients="acme", config=memcat.config, data_dir=memcat.data)

    assert not theirs.exists() and other.exists()


def test_a_hold_binds_however_the_folder_is_spelled(memcat, home, blind_disk):
    memcat.configure(clients={"acme": {"projects": ["~/work/acme"]}})
    held, other = converse(home, home / "Work/Acme"), converse(home, home / "Work/Globex")
    memcat("hold", "add", "--client", "acme", "--reason", "A dispute")

    api.purge(NAME, config=memcat.config, data_dir=memcat.data)

    assert NAME in held.read_text() and NAME not in other.read_text()


def test_a_copy_of_a_macs_home_keeps_its_ways(memcat, home, tmp_path):
    (tmp_path / "work/acme").mkdir(parents=True)
    memcat.configure(clients={"acme": {"projects": ["~/work/acme"]}})
    theirs = converse(tmp_path, "/Users/sam/Work/Acme")

    api.purge(clients="acme", home=tmp_path, config=memcat.config, data_dir=memcat.data)

    assert not theirs.exists()


def test_the_guard_knows_instructions_in_lower_case(home, blind_disk):
    call = Call({"cwd": str(home), "tool_name": "Write", "tool_input": {"file_path": "claude.md"}})

    assert [place.kind for place in places_of(call, Snapshot({}))] == ["note"]


def test_refused_folders_and_placeholders_are_named(home, monkeypatch):
    project = home / "Documents/acme"
    project.mkdir(parents=True)
    talk = converse(home, project)
    stub = talk.parent / "memory/.people.md.icloud"
    stub.parent.mkdir()
    stub.write_bytes(b"bplist00")
    stat = os.stat

    def without_consent(path, **options):
        if str(path).startswith(f"{home}/Documents/"):
            raise PermissionError(errno.EPERM, "Operation not permitted", str(path))
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", without_consent)
    monkeypatch.setattr(system.current, "step_after", system.named("darwin").step_after)

    problems = {problem.code: problem for problem in api.find(NAME).problems}
    receipt = api.purge(NAME)

    assert "Full Disk Access" in problems["unreadable"].next_step
    assert problems["placeholder"].path == str(stub)
    assert receipt["status"] == "incomplete" and NAME not in talk.read_text()
