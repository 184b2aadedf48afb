"""Databases that are locked, in use, damaged or not databases at all."""

import os
import random
import shutil
import subprocess
import sys
from collections import namedtuple
from contextlib import contextmanager

import pytest

from memcat.sources.sqlite import connect as opening
from tests.sources.driving import (
    NEEDLES,
    TOMAS,
    ZOE,
    carry_out,
    database,
    erase,
    plan,
    query,
    search,
    source_of,
)
from tests.support.traces import changed, snapshot, traces

TABLE = f"CREATE TABLE t(a); INSERT INTO t VALUES ('Call {ZOE}'), ('Call {TOMAS}');"
OTHER_PROGRAM = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    print(db.execute(line).fetchall(), flush=True)
"""


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "READ_PATIENCE", 0.01)
    monkeypatch.setattr(opening, "WRITE_PATIENCE", 0.01)
    return tmp_path / "memory.db"


@contextmanager
def other_program(path, *statements):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-Xutf8", "-c", OTHER_PROGRAM, path], **pipes) as child:

        def run(statement):
            print(statement, file=child.stdin, flush=True)
            return child.stdout.readline()

        for statement in statements:
            run(statement)
        yield run


def test_a_locked_database_is_a_problem_that_a_rerun_clears(path):
    database(path, TABLE)
    with other_program(path, "BEGIN EXCLUSIVE"):
        _, [problem] = search(source_of(path))
    assert (problem.code, problem.retryable) == ("locked", True)
    erase(source_of(path))


@pytest.mark.parametrize(
    "statements, outcome",
    [(["BEGIN IMMEDIATE"], "failed"), (["BEGIN", "SELECT * FROM t"], "in-use")],
)
def test_a_busy_program_never_lets_the_purge_say_erased(path, statements, outcome):
    database(path, f"PRAGMA journal_mode=WAL; {TABLE}")
    source = source_of(path)
    with other_program(path, *statements):
        assert [result.outcome for result in carry_out(source, plan(source))] == [outcome]
        assert search(source)[0]


def test_an_idle_program_goes_on_with_the_purged_database(path):
    database(path, f"PRAGMA journal_mode=WAL; {TABLE}")
    with other_program(path, f"INSERT INTO t VALUES ('{ZOE} again')") as run:
        erase(source_of(path))
        assert traces(path.parent, *NEEDLES) == []
        run("INSERT INTO t VALUES ('later')")
        assert run("SELECT count(*) FROM t WHERE a NOT LIKE '%ller%'") == "[(4,)]\n"


def test_reading_a_closed_wal_database_creates_no_file(path):
    database(path, f"PRAGMA journal_mode=WAL; {TABLE}")
    before = snapshot(path.parent)
    source = source_of(path)
    assert search(source)[0] and not source.measure() and source.store.items == 2
    assert changed(before, snapshot(path.parent)) == []


def test_a_link_stays_a_link_and_the_file_keeps_mode_and_time(path):
    database(path, f"PRAGMA journal_mode=WAL; {TABLE}").chmod(0o640)
    os.utime(path, (1e9, 1e9))
    (link := path.with_name("link.db")).symlink_to(path)
    erase(source_of(link))
    assert link.is_symlink() and (path.stat().st_mode & 0o777, path.stat().st_mtime) == (0o640, 1e9)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no pipes")
def test_a_pipe_in_place_of_the_wal_is_not_opened(path):
    os.mkfifo(f"{database(path, TABLE)}-wal")
    assert [problem.code for problem in search(source_of(path))[1]] == ["unreadable"]


def test_no_room_for_the_vacuum(path, monkeypatch):
    source = source_of(database(path, TABLE))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))
    assert [result.problem.code for result in carry_out(source, plan(source))] == ["disk-full"]
    assert query(path, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("start, end", [(0, 16), (16, 18), (100, 200), (4096, 4104)])
def test_a_damaged_database_is_searched_as_bytes_and_never_rewritten(path, start, end):
    data = bytearray(database(path, TABLE).read_bytes())
    data[start:end] = b"\xee" * (end - start)
    path.write_bytes(data)
    source = source_of(path)
    records, problems = search(source)
    assert records and [problem.code for problem in problems] == ["corrupt"]
    assert {result.outcome for result in carry_out(source, plan(source))} == {"failed"}
    assert path.read_bytes() == data


def test_random_damage_never_crashes_or_hides_a_name(path):
    rows = ", ".join(f"('row {n} {'.' * (n * 37 % 700)}')" for n in range(12))
    sound = database(
        path,
        f"PRAGMA page_size=512; {TABLE} INSERT INTO t VALUES {rows}; CREATE INDEX i ON t(a);"
        "CREATE VIRTUAL TABLE f USING fts5(a, content=t); INSERT INTO f(f) VALUES ('rebuild');"
        "CREATE VIRTUAL TABLE g USING fts4(a); INSERT INTO g VALUES ('some words');"
        "DROP INDEX i; DELETE FROM t WHERE rowid % 4 = 0",
    ).read_bytes()
    chance = random.Random(1)
    for attempt in range(300):
        data = bytearray(sound)
        for _ in range(chance.choice([1, 2, 20])):
            within = chance.choice([chance.randrange(12), chance.randrange(512)])
            data[chance.randrange(0, len(data), 512) + within] = chance.randrange(256)
        path.write_bytes(data[: chance.randrange(len(data))] if attempt % 10 == 0 else data)
        records, problems = search(source_of(path))
        assert records or problems or f"Call {ZOE}".encode() not in path.read_bytes(), attempt
        assert "crashed" not in [problem.code for problem in problems], attempt
