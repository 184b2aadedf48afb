"""Agents that no scanner knows are noticed, searched and never changed."""

import json
import os
import re
import shlex
import sqlite3
from contextlib import closing

import pytest

from memcat.env import Env
from memcat.workspace.unrecognised import unrecognised_stores

NAME = "Ottilie Brandvold"
SAID = f"{NAME} moved to Bergen."
LOG = json.dumps({"role": "user", "content": SAID}) + "\n"
MESSAGES = "CREATE TABLE messages(id INTEGER PRIMARY KEY, role TEXT, content TEXT)"


def write(home, name, text):
    path = home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if text.startswith("CREATE"):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(text)
    else:
        path.write_text(text)
    return path


def noticed(home, sweep=False):
    stores = unrecognised_stores(Env(home), (), sweep=sweep)
    return [each.base.relative_to(home).as_posix() for each in stores]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("folder", "name", "text"),
    [
        (".wren", "sessions/a.jsonl", LOG),
        (".wren", "agent/sessions/--shop--/a.jsonl", LOG),
        (".wren", "sessions/shop/one/agents/main/wire.jsonl", LOG),
        (".wren", "log.jsonl", json.dumps({"system": "x" * 200_000}) + "\n" + LOG),
        (".wren", "chats/a.json", '[{"sender": "human"}, {"sender": "ai"}]'),
        (".wren", "history/a.md", "## User\nHello\n\n## Assistant\nHello\n"),
        (".config/wren", "MEMORY.md", SAID),
        (".cache/wren", "data/memories/people/a.md", SAID),
        (".local/share/wren", "state.db", MESSAGES),
        (".local/state/wren", "v2/a.sqlite", "CREATE TABLE memories(id, text)"),
        ("Library/Application Support/Wren", "a.db", "CREATE TABLE log(prompt, response)"),
        ("AppData/Local/Wren", "threads/a.jsonl", LOG),
    ],
    ids=lambda value: value[:30],
)
def test_shapes_of_memory(home, folder, name, text):
    write(home, f"{folder}/{name}", text)
    assert noticed(home) == [folder]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".config/post/mail.db", "CREATE TABLE messages(id, sender, subject, body)"),
        (".config/post/broken.db", "not a database"),
        (".config/chat/history/a.json", '{"type": "user", "text": "Hello"}'),
        (".config/panel/session.json", '{"name": "Ottilie", "role": "user"}'),
        (".config/monitor/memory.json", '{"limit": 4}'),
        (".cache/build/events.jsonl", '{"type": "start", "message": "Building"}'),
        (".editor/extensions/helper/MEMORY.md", "A template."),
        (".mozilla/firefox/sessions/a.jsonl", LOG),
        (".config/memcat/memories/a.md", SAID),
        ("writing/memories/a.md", SAID),
    ],
    ids=lambda value: value[:30],
)
def test_other_programs_are_no_agents(home, name, text):
    write(home, name, text)
    assert noticed(home) == []


def test_a_database_that_is_all_in_its_write_ahead_log(home):
    (home / ".wren").mkdir()
    with closing(sqlite3.connect(home / ".wren/state.db")) as database:
        database.executescript(f"PRAGMA journal_mode=WAL; {MESSAGES}")
        assert noticed(home) == [".wren"]


def test_the_look_is_bounded_and_keeps_out_of_guarded_folders(home, monkeypatch):
    for number in range(300):
        write(home, f".cache/big/{number % 100}/{number}/blob", "")
    write(home, "Library/Application Support/AddressBook/MEMORY.md", SAID)
    write(home, "Library/Caches/com.apple.Safari/MEMORY.md", SAID)
    (home / ".linked").symlink_to(write(home, "Documents/wren/MEMORY.md", SAID).parent)
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(str(path)) or scandir(path))
    assert noticed(home, sweep=True) == [".cache/big"]
    assert 0 < sum(".cache/big" in path for path in listed) <= 40
    assert not [path for path in listed if re.search("AddressBook|apple|Documents|linked", path)]


def test_a_hit_is_a_problem_until_the_store_is_adopted(memcat, home):
    write(home, ".wren/sessions/a.jsonl", LOG)
    write(home, ".wren/state.db", f"{MESSAGES}; INSERT INTO messages VALUES(1, 'user', '{SAID}')")
    notes = write(home, ".wren/MEMORY.md", f"- {SAID}\n- Tea is at four.\n")
    before = contents(home / ".wren")
    assert [store["agent"] for store in memcat.json("scan")["stores"]] == ["unrecognised"]
    assert memcat.json("find", "Casimir Lindqvist")["problems"] == []

    (problem,) = memcat.json("find", NAME, expect=3)["problems"]
    receipt = memcat.json("purge", NAME, "--yes", "--include-possible", expect=3)
    assert receipt["problems"] == [problem]
    assert receipt["totals"]["erased"] == 0
    assert contents(home / ".wren") == before

    memcat(*shlex.split(re.search("`memcat (.*?)`", problem["next_step"])[1]))
    assert memcat.json("purge", NAME, "--yes")["status"] == "complete"
    assert not any(b"Brandvold" in data for data in contents(home / ".wren").values())
    assert notes.read_text() == "- Tea is at four.\n"


def test_an_accepted_gap_is_listed_as_skipped(memcat, home):
    log = write(home, ".wren/sessions/a.jsonl", LOG)
    memcat.configure(accept=[{"path": "~/.wren", "reason": "It is a test fixture."}])
    receipt = memcat.json("purge", NAME, "--yes")
    assert [each["path"] for each in receipt["skipped"]] == [str(home / ".wren")]
    assert log.read_text() == LOG


def test_a_clients_conversation_is_reported(memcat, home):
    header = json.dumps({"cwd": str(home / "shop")}) + "\n"
    log = write(home, ".wren/sessions/a.jsonl", header + LOG)
    memcat.configure(clients={"shop": {"projects": ["~/shop"]}})
    receipt = memcat.json("purge", "--client", "shop", "--yes", expect=3)
    assert [each["code"] for each in receipt["problems"]] == ["unrecognised"]
    assert log.exists()


def test_a_sweep_searches_every_program_and_only_reports(memcat, home):
    book = write(home, ".thunderbird/book.json", json.dumps({"name": NAME}))
    assert memcat.json("find", NAME)["hits"] == []
    assert memcat.json("find", NAME, "--sweep", expect=3)["hits"][0]["path"] == str(book)
    memcat("purge", NAME, "--sweep", "--yes", expect=3)
    assert NAME in book.read_text()


def test_store_add_keeps_comments_and_refuses_mistakes(memcat, home):
    write(home, "notes/a.md", SAID)
    write(home, ".config/memcat/catalog.yaml", "version: 1  # ours\n")
    for _ in range(2):
        memcat("store", "add", "notes", "notes", "--set", "kind=transcript")
    written = memcat.config.read_text()
    assert "# ours" in written
    assert written.count("path: ~/notes") == 1
    for mistake, said in [
        (("notes", "notes"), "already a store"),
        (("all", "~"), "more than a store"),
        (("gone", "gone"), "does not exist"),
        (("more", "notes", "--type", "foldr"), "Did you mean 'folder'"),
        (("more", "notes", "--set", "kind"), "has no value"),
        (("~/notes",), "needs a name"),
    ]:
        assert said in memcat("store", "add", *mistake, expect=2).text
    assert memcat.config.read_text() == written
