"""Past a limit the answer is a named problem. Within them, time and memory stay modest."""

import ctypes
import gzip
import json
import resource
import zipfile
from functools import partial

import pytest
import zstandard

from memcat import find
from memcat.formats.limits import MAX_LINE, MAX_NESTED_JSON, MAX_WRAPPERS, MEBIBYTE
from tests.end_to_end.laptop.home import HER, HIM, NAME, lines, parsed, write
from tests.end_to_end.safety.trial import QUICK

ALLOWED_MEMORY = 200 * 10**6
PROSE = "The quick café build is green again today. "


def problems_of(run):
    assert all(problem["next_step"] for problem in run["problems"])
    return {(problem["path"].rpartition("/")[2], problem["code"]) for problem in run["problems"]}


def long_prose(size):
    return PROSE * (size // len(PROSE.encode()))


def test_past_each_limit_the_problem_is_named(memcat, claude):
    note = claude.note("app", "a.md", f"- {NAME}\n")
    packed = f"{NAME}\n".encode()
    for layers in range(1, MAX_WRAPPERS + 2):
        packed = gzip.compress(packed)
        write(note.with_name(f"{layers}.gz"), packed)
    blanks = zstandard.compress(b" " * 64 * MEBIBYTE)
    write(note.with_name("bomb.zst"), blanks * 1000)
    with zipfile.ZipFile(note.with_name("outer.zip"), "w") as archive:
        archive.writestr("inner.zip", b"PK\x03\x04" + bytes(40))
    long_line = lines({"text": f"{NAME} {long_prose(MAX_LINE + MEBIBYTE)}"}, {"text": NAME})
    write(note.with_name("long.jsonl.zst"), zstandard.compress(long_line.encode()))
    write(note.with_name("mixed.md"), "- a\r\n".encode("utf-16") + f"- {NAME}\n".encode())
    memcat.prepare = partial(resource.setrlimit, resource.RLIMIT_CPU, (60, 60))

    found = memcat.json("find", *HER, expect=3)

    too_large = (f"{MAX_WRAPPERS + 1}.gz", "bomb.zst", "outer.zip", "long.jsonl.zst")
    assert problems_of(found) == {*((n, "too-large") for n in too_large), ("mixed.md", "damaged")}
    within = {f"{layers + 1}.gz" for layers in range(MAX_WRAPPERS)}
    hits = {hit["path"].rpartition("/")[2] for hit in found["hits"]}
    assert hits == {"a.md", "long.jsonl.zst", *within}


def test_deep_json_is_still_erased(memcat, claude):
    nested = f"Ask {NAME} now."
    for _ in range(MAX_NESTED_JSON + 1):
        nested = json.dumps([nested], ensure_ascii=False)
    in_strings = claude.conversation("app", nested)
    brackets = claude.note("app", "deep.json", f'{"[" * 10**5}"{NAME}"{"]" * 10**5}')

    memcat("purge", *HER, "--yes")

    (record,) = parsed(in_strings)
    assert "cker" not in record["message"]["content"]
    assert brackets.read_text() == f'{"[" * 10**5}"[erased]"{"]" * 10**5}'


@pytest.mark.parametrize("scope", ["person", "project"])
def test_memory_with_lines_of_50_mb(memcat, home, claude, scope):
    half = long_prose(25 * 10**6)
    text = f"{half}{NAME} called. {half}"
    thinking = [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}]
    transcript = claude.conversation("acme", *([text, thinking] if scope == "person" else ["Hi"]))
    claude.remember_prompt("acme", transcript, "Go", pastedContents={"1": {"content": text}})
    claude.remember_prompt("globex", claude.conversation("globex", HIM), HIM)
    arguments = HER if scope == "person" else ("--project", home / "acme")

    fork = memcat.fork("purge", *arguments, "--yes").release()

    assert fork.wait().code == 0
    history = (claude.root / "history.jsonl").read_bytes()
    assert (b"cker" in history, HIM.encode() in history) == (False, True)
    assert fork.usage.ru_maxrss * 1024 < ALLOWED_MEMORY


def drop_privileges():
    """Without capabilities, even root is bound by a file's mode."""
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)
    assert ctypes.CDLL(None).capset(header, (ctypes.c_uint32 * 6)()) == 0


@pytest.mark.parametrize("scope", ["person", "project"])
@pytest.mark.parametrize(
    ("closed", "mode"),
    [
        (".claude", 0),
        (".claude/projects", 0),
        (".claude/projects", 0o400),
        (".claude/projects/*", 0),
        (".claude/projects/*/memory", 0),
        (".claude/projects/*/memory", 0o500),
        (".claude/history.jsonl", 0),
        (".codex", 0),
        (".codex/sessions/2026", 0),
        (".codex/state_5.sqlite", 0),
        (".codex/state_5.sqlite", 0o400),
    ],
)
def test_what_may_not_be_read_or_changed_is_named(memcat, home, claude, codex, scope, closed, mode):
    claude.note("acme", "a.md", f"- {NAME}\n")
    claude.remember_prompt("acme", claude.conversation("acme", NAME), NAME)
    codex.thread("acme", NAME)
    (path,) = home.glob(closed)
    arguments = HER if scope == "person" else ("--project", home / "acme")
    memcat.prepare = drop_privileges

    path.chmod(mode)
    try:
        receipt = memcat.json("purge", *arguments, "--yes", expect=3, env=QUICK)
    finally:
        path.chmod(0o700)

    assert receipt["status"] == "incomplete"
    assert any(str(path) in f"{each['path']} {each['reason']}" for each in receipt["problems"])
    assert {problem["code"] for problem in receipt["problems"]} == {"unreadable"}


def test_a_file_of_nothing_but_hits_is_a_named_problem(claude, monkeypatch):
    monkeypatch.setattr("memcat.formats.prefilter.MAX_LIKELY_HITS", 100)
    path = claude.note("app", "flood.md", f"- {NAME}\n" * 200)

    assert [(each.code, each.path) for each in find(NAME).problems] == [("too-large", str(path))]
