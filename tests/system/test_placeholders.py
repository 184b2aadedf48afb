"""Nothing reads a file whose content lies in iCloud or OneDrive. Such files are imitated."""

import json
import os
import subprocess
import sys

import pytest

import memcat as api
from memcat import system
from memcat.testing import PERSON
from tests.end_to_end.laptop.home import Claude, Codex, sql, write
from tests.scanners import homes, more_homes
from tests.support.needs import need_program
from tests.support.windows import skip_under_wine

# Python reports every open, those of libraries too. An audit hook lasts as long as its process.
WATCHED_RUNS = """
import json, os, sys
from urllib.parse import urlsplit
from urllib.request import url2pathname
from memcat import system
from memcat.cli.app import run

home, asked, opened, unasked = os.getcwd(), set(), set(), set()
system.current.has_placeholders = True
system.current.is_placeholder = lambda status: asked.add(status.st_ino)

def watch(event, arguments):
    if event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
        path = os.fspath(arguments[0])
        path = url2pathname(urlsplit(path).path) if path.startswith("file:") else path
        if path.startswith(home) and "memcat" not in path[len(home):] and os.path.isfile(path):
            (opened if os.stat(path).st_ino in asked else unasked).add(path)

sys.addaudithook(watch)
for command in (["scan"], ["purge", sys.argv[1], "--dry-run"], ["audit"]):
    asked.clear()
    run(command)
print(json.dumps([len(opened), sorted(unasked)]))
"""


def write_every_agent(home):
    for module in (homes, more_homes):
        for writer in vars(module).values():
            code = getattr(writer, "__code__", None)
            is_writer = code and code.co_varnames[:1] == ("home",) and writer is not homes.chats
            if is_writer and writer.__module__ == module.__name__:
                writer(home)
    Claude(home).conversation("work/acme", PERSON)
    write(home / ".claude/plans/a.md", PERSON)
    Codex(home).thread("work/acme", PERSON)
    for name in (".zshrc", ".gitconfig", ".claude.json", ".codex/config.toml", ".novel/chat.jsonl"):
        write(home / name, "\n")
    sql(home / ".novel/state.db", "CREATE TABLE settings (name TEXT)")
    write(home / "work/acme/CLAUDE.md", PERSON)
    for command in (["init", "--quiet"], ["add", "CLAUDE.md"]):
        subprocess.run([need_program("git"), *command], cwd=home / "work/acme", check=True)


def test_no_file_is_opened_before_it_is_known_to_be_on_the_disk(memcat, home):
    skip_under_wine("has no git, with which some of these homes are made")
    write_every_agent(home)
    command = [sys.executable, "-c", WATCHED_RUNS, PERSON]

    done = subprocess.run(command, env=memcat.environment(), capture_output=True, check=True)

    opened, unasked = json.loads(done.stdout.splitlines()[-1])
    assert not unasked, "\n".join(unasked)
    assert opened > 100


@pytest.mark.parametrize(
    "name",
    [
        ".zshrc",  # may name another folder of an agent
        "app/.git/index",  # may list more instruction files
        ".claude/CLAUDE.md",
        ".codex/config.toml",
        ".codex/state_5.sqlite",
        ".codex/memories/.git/HEAD",
    ],
)
def test_a_placeholder_is_named_and_the_rest_is_erased(home, monkeypatch, name):
    talk = Claude(home).conversation("app", f"{PERSON} called.")
    Codex(home).thread("app", "Hello")
    path = home / name if (home / name).exists() else write(home / name, "\n")
    away = path.stat()
    monkeypatch.setattr(system.current, "has_placeholders", True)
    monkeypatch.setattr(system.current, "is_placeholder", lambda it: os.path.samestat(it, away))

    receipt = api.purge(PERSON)

    assert {(each["code"], each["path"]) for each in receipt["problems"]} == {
        ("placeholder", str(path))
    }
    assert receipt["status"] == "incomplete" and PERSON.encode() not in talk.read_bytes()
