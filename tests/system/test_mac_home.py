"""A home with macOS's layout. Its disk and its refusals are imitated."""

import errno
import json
import os
import uuid
from unittest import mock

import pytest

import memcat as api
from memcat import system
from memcat.agents.names import project_slug
from memcat.env import comparable, is_within
from memcat.guard.call import Call
from memcat.guard.places import places_of
from memcat.guard.snapshot import Snapshot
from memcat.system import paths
from memcat.testing import BYSTANDER, PERSON
from tests.end_to_end.laptop.home import write
from tests.scanners import homes, more_homes
from tests.support.traces import traces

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


@pytest.fixture
def no_consent(home, monkeypatch):
    """What macOS answers a terminal that may not look into Documents."""

    def refusing(usual):
        def call(path=".", **options):
            if str(path).startswith(f"{home}/Documents/"):
                raise PermissionError(errno.EPERM, "Operation not permitted", str(path))
            return usual(path, **options)

        return call

    monkeypatch.setattr(system.current, "step_after", system.named("darwin").step_after)
    patches = {name: refusing(getattr(os, name)) for name in ("stat", "listdir", "scandir")}
    return lambda: mock.patch.multiple(os, **patches)


def converse(home, folder, name=NAME):
    turn = {"type": "user", "cwd": str(folder), "message": {"content": f"Call {name} today."}}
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


def test_a_hold_binds_notes_whose_conversations_have_expired(memcat, home, blind_disk):
    (home / "work/acme").mkdir(parents=True)
    memcat.configure(clients={"acme": {"projects": ["~/work/acme"]}})
    folder = home / ".claude/projects" / project_slug(str(home / "WORK/ACME"))
    note = write(folder / "memory/a.md", f"- {NAME} pays late.\n")
    memcat("hold", "add", "--client", "acme", "--reason", "A dispute")

    receipt = api.purge(NAME, config=memcat.config, data_dir=memcat.data)

    assert NAME in note.read_text() and [each["code"] for each in receipt["problems"]] == ["held"]


def test_a_purge_is_incomplete_until_consent_is_given_and_all_is_downloaded(
    home, blind_disk, no_consent
):
    homes.cursor(home)  # both lie in Library/Application Support
    more_homes.zed(home)
    rules = write(home / "Documents/acme/CLAUDE.md", f"- Ask {PERSON}.\n- {BYSTANDER}\n")
    talk = converse(home, rules.parent, PERSON)
    stub = write(talk.parent / "memory/.people.md.icloud", b"bplist00")
    # Finder remembers the names of the files that it has shown.
    shown = f"{PERSON}.md".encode("utf-16-be")
    write(stub.parent / ".DS_Store", b"\0\0\0\1Bud1".ljust(4104, b"\0") + shown + b"Ilocblob")
    kept = traces(home, homes.OTHER)

    with no_consent():
        first = api.purge(PERSON)

    problems = {problem["code"]: problem for problem in first["problems"]}
    assert set(problems) == {"unreadable", "placeholder"} and first["status"] == "incomplete"
    assert "Full Disk Access" in problems["unreadable"]["next_step"]
    assert problems["placeholder"]["path"] == str(stub)
    assert PERSON in rules.read_text() and traces(home, PERSON, skip=[rules, "*/History"]) == []

    stub.unlink()
    write(stub.parent / "people.md", f"- {PERSON} pays late.\n")

    assert api.purge(PERSON)["status"] == "complete"
    assert traces(home, PERSON, skip=["*/History"]) == []
    assert traces(home, homes.OTHER) == kept != [] and BYSTANDER in rules.read_text()
