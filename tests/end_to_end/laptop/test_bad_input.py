"""Bad input names its cause and the next step, and loses nothing."""

import gzip
import os
import sqlite3
from contextlib import closing

import pytest

from tests.end_to_end.laptop.home import HER, NAME, write
from tests.support.terminal import at_a_terminal
from tests.support.traces import changed, snapshot
from tests.support.windows import ON_WINDOWS, link


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--subject", "", "--yes"], "empty"),
        (["--subject", " \t", "--yes"], "empty"),
        (["--subject", "*", "--yes"], "wildcards"),
        (["--subject", "Al", "--yes"], "--allow-short"),
        (["--subject", "", "--project", "app", "--yes"], "empty"),
        (["--project", "", "--yes"], "empty"),
        (["--yes"], "--subject"),
        (["--project", "app", "--extent", "mention", "--yes"], "about a person"),
        ([*HER], "--yes"),
        ([*HER, "--yes", "--store", "nope"], "no store"),
        ([*HER, "--yes", "--id", "nope=1"], "no store"),
        (["--client", "nope", "--yes"], "client add"),
        ([*HER, "--yes", "--receipt", "missing/receipt.html"], "cannot be written"),
        ([*HER, "--yes", "--config", "missing.yaml"], "cannot be read"),
        (["--subject-file", "missing.txt", "--yes"], "cannot be read"),
    ],
)
def test_bad_usage_changes_nothing(memcat, home, claude, arguments, said):
    claude.conversation("app", f"{NAME} met Al.")
    before = snapshot(home)

    assert said in memcat("purge", *arguments, expect=2).err
    assert changed(before, snapshot(home)) == []


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ("policies:\n  - match: {kind: memory}\n    retension: 9d\n", ["line 3", "'retention'"]),
        ("policies:\n  - retention: soon\n", ["line 2", "90d"]),
        ("stores:\n  - {name: a, type: fodler, path: x}\n", ["line 2", "'folder'"]),
        ("stores:\n  - {name: a, type: folder}\n", ["line 2", "`path`"]),
        ("stores:\n  - {name: a, type: mem0, api_key: sk-9}\n", ["Keys never stand"]),
        ("stores: []\nstores: []\n", ["line 2", "twice"]),
        ("version: 2\n", ["line 1", "`version`"]),
        ("clients: [\n", ["line 2"]),
        ("- a list\n", ["should hold fields"]),
    ],
)
def test_a_wrong_policy_file_is_named_by_line(memcat, policy, said):
    write(memcat.config, policy)

    error = memcat("scan", expect=2).err

    assert all(words in error for words in said), error
    assert "sk-9" not in error


def test_files_as_windows_saves_them(memcat, home, tmp_path):
    note = write(home / "notes/a.md", f"- {NAME}\n")
    policy = "stores:\r\n  - {name: notes, type: folder, path: ~/notes}\r\nclients:\r\n"
    write(memcat.config, policy.encode("utf-16"))
    subjects = write(tmp_path / "who.txt", f"# request 7\r\n\r\n{NAME}\r\n".encode("utf-8-sig"))

    assert [hit["path"] for hit in memcat.json("find", "--subject-file", subjects)["hits"]] == [
        str(note)
    ]


def test_what_cannot_be_read_is_named_and_the_rest_is_erased(memcat, claude, codex):
    note = claude.note("app", "a.md", f"- {NAME}\n")
    codex.thread("app", NAME)
    write(note.parent / "cut.gz", gzip.compress(os.urandom(9000))[:4000])
    write(codex.root / "goals_1.sqlite", b"SQLite format 3\0".ljust(4096, b"\xff"))

    with closing(sqlite3.connect(codex.root / "state_5.sqlite")) as lock:
        lock.execute("BEGIN IMMEDIATE")
        receipt = memcat.json("purge", *HER, "--yes", expect=3)

    named = {os.path.basename(problem["path"]) for problem in receipt["problems"]}
    assert named == {"cut.gz", "goals_1.sqlite", "state_5.sqlite"}
    assert all(problem["next_step"] for problem in receipt["problems"])
    assert (receipt["status"], note.read_text()) == ("incomplete", "")


def test_a_link_that_leads_outside_or_nowhere_is_named(memcat, home, claude):
    note = claude.note("app", "a.md", f"- {NAME}\n")
    outside = write(home / "own/diary.md", NAME)
    link(note.parent / "diary.md", outside)
    link(note.parent / "loop", "loop")
    link(note.parent / "up", "..")
    if not ON_WINDOWS:
        os.mkfifo(note.parent / "pipe.md")

    receipt = memcat.json("purge", *HER, "--yes", expect=3)

    assert {os.path.basename(each["path"]) for each in receipt["problems"]} == {"diary.md", "loop"}
    assert all(problem["next_step"] for problem in receipt["problems"])
    assert (note.read_text(), outside.read_text()) == ("", NAME)


def test_an_accepted_gap_is_listed_as_skipped(memcat, claude):
    claude.note("app", "cut.gz", gzip.compress(os.urandom(9000))[:4000])
    memcat.configure(accept=[{"path": "*/cut.gz", "reason": "Ticket 7"}])

    receipt = memcat.json("purge", *HER, "--yes")

    assert ["Ticket 7" in skipped["reason"] for skipped in receipt["skipped"]] == [True]


def test_remembered_text_cannot_drive_the_terminal(memcat, claude):
    name = "a\u202e.md" if ON_WINDOWS else "a\x1b[2J.md"  # Windows allows no escape in a name
    claude.note("app", name, f"- {NAME} \x1b]0;x\x07 [bold red]hi \u202e\n")

    shown = memcat("find", *HER).out

    assert "[bold red]hi" in shown
    assert not {"\x1b", "\x07", "\u202e"} & set(shown)


@pytest.mark.parametrize(
    ("arguments", "typed", "is_erased"),
    [
        (HER, "y", True),
        (HER, "", False),
        (("--project", "app"), "y", False),
        (("--project", "app"), "app", True),
    ],
)
def test_the_prompt(memcat, claude, arguments, typed, is_erased):
    claude.conversation("app", "Hello")
    note = claude.note("app", "ines_baecker.md", "Pays late.")

    at_a_terminal(memcat, "purge", *arguments, typed=[typed], expect=0 if is_erased else 2)

    assert note.exists() != is_erased
