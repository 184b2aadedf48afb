import gzip
import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from memcat.records import Hint, Reach, Record
from memcat.sources.sqlite import Table
from tests.sources.driving import (
    ADDRESS,
    NEEDLES,
    TOMAS,
    ZOE,
    carry_out,
    connect,
    database,
    erase,
    plan,
    query,
    search,
    source_of,
)
from tests.support.traces import traces

BOTH = f"{ZOE} met {TOMAS}"
AFTER = f"[erased] met {TOMAS}"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my memory?#%.db"


@pytest.mark.parametrize(
    "table",
    [
        "t(a)",
        "t(a TEXT PRIMARY KEY) WITHOUT ROWID",
        "t(a TEXT UNIQUE COLLATE NOCASE) STRICT",
        "t(a, rowid, oid)",
        "t(a, b AS (upper(a)) STORED, c AS (a || '!'))",
        "t(a); CREATE INDEX lowered ON t(lower(a))",
        "t(a); CREATE INDEX plain ON t(a); CREATE VIEW v AS SELECT * FROM t",
    ],
)
@pytest.mark.parametrize("setting", ["journal_mode=WAL", "auto_vacuum=1", "encoding='UTF-16'"])
def test_a_row_is_edited_in_any_kind_of_table(path, table, setting):
    database(
        path,
        f"PRAGMA {setting}; CREATE TABLE {table};"
        f"INSERT INTO t(a) VALUES ('{BOTH}'), ('other'); ANALYZE",
    )
    erase(source_of(path))
    assert traces(path.parent, *NEEDLES) == []
    assert sorted(query(path, "SELECT a FROM t")) == [(AFTER,), ("other",)]
    assert query(path, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize(
    "pack, unpack",
    [(bytes, bytes), (gzip.compress, gzip.decompress), (zstandard.compress, zstandard.decompress)],
)
def test_a_blob_stays_a_blob_in_its_own_packing(path, pack, unpack):
    database(path, "CREATE TABLE `odd ``name`(`a b`)")
    query(path, "INSERT INTO `odd ``name` VALUES (?)", pack(json.dumps({"t": BOTH}).encode()))
    erase(source_of(path))
    [(blob,)] = query(path, "SELECT * FROM `odd ``name`")
    assert json.loads(unpack(blob)) == {"t": AFTER}


def test_hexadecimal_text_alive_and_deleted(path):
    cell = f"{BOTH} {BOTH}".encode().hex()
    database(path, f"CREATE TABLE t(a); INSERT INTO t VALUES ('{cell}'), ('{cell}'), ('other')")
    query(path, "DELETE FROM t WHERE rowid = 1")
    source = source_of(path, tables={"t": Table(hex=("a",))})
    assert [record.where for record in search(source)[0]] == [
        {"table": "t", "row": 2},
        {"residue": "free space"},
    ]
    erase(source)
    assert query(path, "SELECT * FROM t") == [(f"{AFTER} {AFTER}".encode().hex(),), ("other",)]


def test_text_that_is_not_utf8_keeps_its_bytes(path):
    text = f"x'ff20{BOTH.encode().hex()}eda0bd'"
    database(path, f"CREATE TABLE t(a); INSERT INTO t VALUES (CAST({text} AS TEXT))")
    erase(source_of(path))
    expected = b"\xff " + AFTER.encode() + b"\xed\xa0\xbd"
    assert query(path, "SELECT typeof(a), CAST(a AS BLOB) FROM t") == [("text", expected)]


def test_a_name_is_found_wherever_overflow_pages_split_it(path):
    with closing(connect(path)) as db:
        db.executescript("PRAGMA page_size=512; CREATE TABLE t(a)")
        rows = [(f"{'.' * n} {ZOE} {'.' * (1100 - n)}",) for n in range(0, 1100, 5)]
        db.executemany("INSERT INTO t VALUES (?)", rows)
    records, _ = search(source_of(path))
    assert sum("table" in record.where for record in records) == len(rows)


def test_rowids_survive_the_vacuum(path):
    database(
        path,
        f"CREATE TABLE t(a); INSERT INTO t VALUES ('{ZOE}'), ('b'), ('c');"
        "CREATE TABLE u(a); INSERT INTO u(rowid, a) VALUES (7, 'x'); PRAGMA user_version=9",
    )
    schema = query(path, "SELECT name, sql FROM sqlite_master")
    erase(source_of(path), delete=True)
    assert query(path, "SELECT rowid, a FROM t") == [(2, "b"), (3, "c")]
    assert query(path, "SELECT rowid FROM u") == [(7,)]
    assert query(path, "SELECT name, sql FROM sqlite_master") == schema
    assert query(path, "PRAGMA user_version") == [(9,)]


def test_erased_keys_stay_unique_and_their_references_follow(path):
    database(
        path,
        "CREATE TABLE people(name PRIMARY KEY ON CONFLICT REPLACE, n);"
        "CREATE TABLE orders(who REFERENCES people, n);"
        f"INSERT INTO people VALUES ('{ZOE}', 1), ('{ADDRESS}', 2), ('{TOMAS}', 3);"
        "INSERT INTO orders SELECT * FROM people",
    )
    erase(source_of(path))
    joined = "SELECT p.n, o.n FROM people p JOIN orders o ON who = name ORDER BY 1"
    assert query(path, joined) == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize(
    "action, people, orders",
    [
        ("CASCADE", [(2, TOMAS)], [(2,)]),
        ("SET NULL", [(2, TOMAS)], [(None,), (2,)]),
        ("RESTRICT", [(1, "[erased]"), (2, TOMAS)], [(1,), (2,)]),
    ],
)
def test_deleting_honours_foreign_keys(path, action, people, orders):
    database(
        path,
        "CREATE TABLE people(id INTEGER PRIMARY KEY, name);"
        f"CREATE TABLE orders(who REFERENCES people ON DELETE {action});"
        f"INSERT INTO people VALUES (1, '{ZOE}'), (2, '{TOMAS}');"
        "INSERT INTO orders VALUES (1), (2)",
    )
    erase(source_of(path), delete=True)
    assert query(path, "SELECT * FROM people") == people
    assert query(path, "SELECT * FROM orders") == orders


def test_triggers_neither_copy_the_old_text_nor_refuse(path):
    database(
        path,
        f"CREATE TABLE t(a); CREATE TABLE history(a); INSERT INTO t VALUES ('{BOTH}');"
        "CREATE TRIGGER keep AFTER UPDATE ON t BEGIN INSERT INTO history VALUES (old.a); END;"
        "CREATE TRIGGER guard BEFORE UPDATE ON t BEGIN SELECT raise(ABORT, 'no'); END",
    )
    erase(source_of(path))
    assert query(path, "SELECT * FROM history") == []
    with pytest.raises(sqlite3.IntegrityError):
        query(path, "UPDATE t SET a = 1")


def test_a_row_that_changed_since_the_plan_is_left_alone(path):
    database(path, f"CREATE TABLE t(a); INSERT INTO t VALUES ('{BOTH}'), ('{ZOE}')")
    source = source_of(path)
    changes = plan(source)
    query(path, "UPDATE t SET a = 'something else' WHERE rowid = 1")
    first, second = carry_out(source, changes)
    assert (first.outcome, first.problem.code, second.outcome) == ("failed", "changed", "erased")
    assert query(path, "SELECT * FROM t") == [("something else",), ("[erased]",)]


def test_applying_twice_does_no_harm(path):
    database(path, f"CREATE TABLE t(a); INSERT INTO t VALUES ('{BOTH}')")
    source = source_of(path)
    changes = plan(source)
    assert [r.outcome for _ in range(2) for r in carry_out(source, changes)] == ["erased"] * 2
    assert query(path, "SELECT * FROM t") == [(AFTER,)]


def test_a_check_that_refuses_one_row_spares_the_others(path):
    database(
        path,
        "CREATE TABLE t(a CHECK (a LIKE '%@%' OR a LIKE '% met %'));"
        f"INSERT INTO t VALUES ('{ADDRESS}'), ('{BOTH}')",
    )
    source = source_of(path)
    refused, done = carry_out(source, plan(source))
    assert (refused.problem.code, done.outcome) == ("constraint", "erased")


def test_a_name_in_the_schema_is_reported_and_not_rewritten(path):
    database(path, f"CREATE TABLE t(a DEFAULT '{ZOE}')")
    source = source_of(path)
    [result] = carry_out(source, plan(source))
    assert (result.outcome, result.problem.code) == ("failed", "in-schema")


def test_the_applications_own_collation_is_never_guessed(path):
    with closing(connect(path)) as db:
        db.create_collation("backwards", lambda a, b: (a < b) - (a > b))
        db.executescript(
            f"CREATE TABLE t(a COLLATE backwards UNIQUE); INSERT INTO t VALUES ('{ZOE}'), ('b')"
        )
    source = source_of(path)
    [result] = carry_out(source, plan(source))
    assert (result.outcome, result.problem.code) == ("failed", "unsupported")


def test_table_settings(path):
    database(
        path,
        "CREATE TABLE chats(id, cwd, at, body, token); CREATE TABLE keys(a); CREATE TABLE log(a);"
        "CREATE TABLE vectors(chat); INSERT INTO vectors VALUES ('c1'), ('c2');"
        f"INSERT INTO chats VALUES ('c1', '/w/a', 1700000000000, '{BOTH}', 'sk-1');"
        "INSERT INTO keys VALUES ('sk-2'); INSERT INTO log VALUES ('Zoë M'), ('üller')",
    )
    chats = Table(
        "transcript",
        conversation="id",
        project="cwd",
        modified="at",
        secret=("token",),
        dependents=(("vectors", "chat", "id"),),
    )
    source = source_of(
        path, tables={"chats": chats, "k*": Table(skip=True), "log": Table(fragments=True)}
    )
    everything = [item for item in source.records(Hint()) if isinstance(item, Record)]
    assert not any(b"sk-" in part.content for record in everything for part in record.parts)
    [change] = plan(source)
    record = change.record
    assert (record.conversation, record.projects, record.modified) == ("c1", ("/w/a",), 1.7e9)
    reach = Reach([change], frozenset(), whole=False)
    carry_out(source, [change, *source.related(reach)])
    assert query(path, "SELECT * FROM vectors") == [("c2",)]
    assert query(path, "SELECT * FROM log") == list(source.related(reach)) == []
