"""What a database holds beyond its rows: free space, the WAL, journals and full-text indexes."""

import gzip
import random
import shutil
from contextlib import closing

import pytest

from memcat.records import Hint
from tests.sources.driving import (
    ADDRESS,
    NEEDLES,
    TOMAS,
    ZOE,
    connect,
    database,
    erase,
    query,
    search,
    source_of,
)
from tests.support.traces import changed, snapshot, traces

ROWS = f"('Call {ZOE} today'), ('Call {TOMAS} today')"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data/memory.db"


def crash(path, script, keep=("-wal", "-shm", "-journal")):
    """Leave the files as they are while the script's connection is still open."""
    live = path.parent.parent / "live.db"
    with closing(connect(live)) as connection:
        connection.executescript(script)
        for suffix in ("", *keep):
            if (file := live.with_name(live.name + suffix)).exists():
                shutil.copy(file, f"{path}{suffix}")


def check_found_and_scrubbed(path, place, table="t"):
    before = snapshot(path.parent)
    records, problems = search(source_of(path))
    assert place in [record.where.get("residue") for record in records] and not problems
    assert changed(before, snapshot(path.parent)) == []
    erase(source_of(path))
    assert traces(path.parent, *NEEDLES) == []
    assert (f"Call {TOMAS} today",) in query(path, f"SELECT a FROM {table}")
    assert query(path, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("setting", ["page_size=512", "page_size=65536", "encoding='UTF-16be'"])
@pytest.mark.parametrize(
    "forgetting",
    [
        "DELETE FROM t WHERE rowid = 1",
        "CREATE TABLE u AS SELECT * FROM t; UPDATE t SET a = 1 WHERE rowid = 1; DROP TABLE u",
        "UPDATE t SET a = printf('%.70000c', '.') || ' ' || a WHERE rowid = 1;"
        "DELETE FROM t WHERE rowid = 1",
    ],
)
def test_free_space(path, setting, forgetting):
    database(path, f"PRAGMA {setting}; CREATE TABLE t(a); INSERT INTO t VALUES {ROWS};{forgetting}")
    check_found_and_scrubbed(path, "free space")


def test_a_deleted_compressed_blob(path):
    blob = gzip.compress(f"Call {ZOE} today. ".encode() * 9).hex()
    rows = f"(x'{blob}'), ('Call {TOMAS} today')"
    database(path, f"CREATE TABLE t(a); INSERT INTO t VALUES {rows}; DELETE FROM t WHERE rowid = 1")
    check_found_and_scrubbed(path, "free space")


def test_a_deleted_name_is_found_wherever_its_pages_split_it(path):
    for before in range(470, 1130, 3):
        path.unlink(missing_ok=True)
        database(
            path,
            "PRAGMA page_size=512; CREATE TABLE t(a); CREATE TABLE first(a); DROP TABLE first;"
            f"INSERT INTO t VALUES ('{'.' * before} {ZOE} {'.' * (1700 - before)}'), ('b');"
            "CREATE TABLE trunk(a); DROP TABLE trunk; DELETE FROM t WHERE rowid = 1",
        )
        assert search(source_of(path))[0], before


def test_text_run_together_with_the_bytes_before_it(path):
    """A cell's header can end in a byte that reads as a letter, and cells have no separator."""
    database(
        path,
        f"CREATE TABLE t(a, b, c); INSERT INTO t VALUES ('user', '{ZOE}', 'active'),"
        f"('Call {TOMAS} today', 1, 2); DELETE FROM t WHERE rowid = 1",
    )
    check_found_and_scrubbed(path, "free space")


def test_live_rows_are_not_reported_as_leftovers(path):
    long = f"('{ZOE} ' || printf('%.9000c', '.') || ' {ZOE}')"
    crash(path, f"PRAGMA journal_mode=WAL; CREATE TABLE t(a); INSERT INTO t VALUES {ROWS}, {long}")
    assert [record.where for record in search(source_of(path))[0]] == [
        {"table": "t", "row": 1},
        {"table": "t", "row": 3},
    ]


@pytest.mark.parametrize("keep", [("-wal", "-shm"), ("-wal",)])
@pytest.mark.parametrize(
    "between, place", [("", "wal"), ("PRAGMA wal_checkpoint(TRUNCATE);", "free space")]
)
def test_older_versions_of_a_page(path, keep, between, place):
    crash(
        path,
        f"PRAGMA journal_mode=WAL; CREATE TABLE t(a); INSERT INTO t VALUES {ROWS}; {between}"
        "PRAGMA secure_delete=ON; DELETE FROM t WHERE rowid = 1",
        keep,
    )
    check_found_and_scrubbed(path, place)


@pytest.mark.parametrize("mode, place", [("WAL", "wal"), ("DELETE", "journal")])
def test_a_transaction_that_a_crash_cut_short(path, mode, place):
    crash(
        path,
        f"PRAGMA journal_mode={mode}; PRAGMA synchronous=ON; CREATE TABLE t(a);"
        f"INSERT INTO t VALUES {ROWS}; PRAGMA cache_size=1; BEGIN;"
        f"INSERT INTO t VALUES (printf('%.9000c', '.') || ' {ADDRESS} ' || zeroblob(1)),"
        "(zeroblob(200000))",
    )
    before = snapshot(path.parent)
    assert place in [record.where.get("residue") for record in search(source_of(path))[0]]
    assert changed(before, snapshot(path.parent)) == []


def test_a_persistent_journal(path):
    database(
        path,
        f"PRAGMA journal_mode=PERSIST; CREATE TABLE t(a); INSERT INTO t VALUES {ROWS};"
        "PRAGMA secure_delete=ON; DELETE FROM t WHERE rowid = 1",
    )
    check_found_and_scrubbed(path, "journal")


INDEXES = [
    "fts5(a)",
    "fts5(a, tokenize='porter unicode61', prefix='2 3')",
    "fts5(a, tokenize=trigram)",
    "fts5(a, detail=none)",
    "fts5(a, detail=column)",
    "fts4(a)",
    "fts4(a, tokenize=unicode61, order=desc)",
    "fts3(a)",
]


def check_index(path):
    query(path, "INSERT INTO f(f) VALUES ('integrity-check')")
    assert query(path, "SELECT rowid FROM f WHERE f MATCH 'okafor'") == [(2,)]
    for word in ("Müller", "muller"):
        assert query(path, "SELECT rowid FROM f WHERE f MATCH ?", word) == []
    assert traces(path.parent, *NEEDLES) == []


@pytest.mark.parametrize("index", INDEXES)
def test_an_index_with_its_own_text(path, index):
    database(path, f"CREATE VIRTUAL TABLE f USING {index}; INSERT INTO f VALUES {ROWS}")
    erase(source_of(path))
    check_index(path)


@pytest.mark.parametrize("index", INDEXES)
def test_words_of_a_row_that_was_deleted(path, index):
    database(
        path,
        f"CREATE VIRTUAL TABLE f USING {index}; INSERT INTO f VALUES {ROWS};"
        "DELETE FROM f WHERE rowid = 1; VACUUM",
    )
    check_found_and_scrubbed(path, "full-text index", "f")
    check_index(path)


@pytest.mark.parametrize("delete", [False, True])
@pytest.mark.parametrize(
    "index",
    [
        "fts5(a, content=t)",
        "fts5(a, content=v, content_rowid=id)",
        "fts4(a, content=t)",
        "fts5(a, content='')",
        "fts5(a, content='', tokenize=porter, prefix=2)",
        "fts5(a, content='', tokenize=trigram)",
        "fts5(a, content='', detail=none)",
        "fts4(a, content='')",
    ],
)
def test_an_index_over_another_table(path, index, delete):
    database(
        path,
        f"CREATE TABLE t(a); INSERT INTO t VALUES {ROWS};"
        f"CREATE VIEW v AS SELECT rowid AS id, a FROM t; CREATE VIRTUAL TABLE f USING {index};"
        "INSERT INTO f(rowid, a) SELECT rowid, a FROM t",
    )
    erase(source_of(path), delete)
    assert query(path, "SELECT rowid FROM f WHERE f MATCH 'today'") == [(1,), (2,)][delete:]
    assert query(path, "SELECT rowid FROM f WHERE f MATCH 'Müller'") == []
    assert traces(path.parent, *NEEDLES) == []


@pytest.mark.parametrize("module", ["fts5", "fts4"])
def test_a_large_index_is_read_across_its_pages(path, module):
    with closing(connect(path)) as db:
        db.execute(f"CREATE VIRTUAL TABLE f USING {module}(a, content='')")
        for start in range(0, 6000, 500):
            db.execute("BEGIN")
            db.executemany(
                "INSERT INTO f(rowid, a) VALUES (?, ?)",
                [
                    (n * 977, ZOE if n % 1000 == 7 else f"Zoë w{n} Müller")
                    for n in range(start, start + 500)
                ],
            )
            db.execute("COMMIT")
    records, _ = search(source_of(path))
    rows = {record.where["row"] for record in records if "row" in record.where}
    assert rows == {n * 977 for n in range(7, 6000, 1000)}


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_after_any_workload_a_name_in_the_bytes_is_a_hit(path, mode):
    chance = random.Random(mode)

    def text(words):
        return f"'{'.' * chance.randrange(1500)}{words}{'.' * chance.randrange(1500)}'"

    for attempt in range(40):
        for file in [*path.parent.iterdir(), *path.parent.parent.glob("live.db*")]:
            file.unlink()
        noise = [
            f"INSERT INTO t VALUES ({text(TOMAS)}, 1)",
            f"UPDATE t SET b = {text('')} WHERE rowid % 3 = {attempt % 3}",
            f"DELETE FROM t WHERE rowid % 5 = {attempt % 5}",
            "PRAGMA wal_checkpoint",
        ]
        steps = [
            f"PRAGMA page_size=512; PRAGMA auto_vacuum={attempt % 3}; PRAGMA journal_mode={mode}",
            "CREATE TABLE t(a, b)" + "; CREATE INDEX i ON t(a)" * (attempt % 2),
            *chance.choices(noise, k=8),
            f"INSERT INTO t VALUES ({text(ZOE)}, 'x')",
            *chance.choices(noise, k=4),
            "DELETE FROM t WHERE a LIKE '%ller%'",
            *chance.choices(noise, k=3),
        ]
        crash(path, ";".join(steps))
        in_bytes = any(ZOE.encode() in file.read_bytes() for file in path.parent.iterdir())
        records, problems = search(source_of(path))
        assert (records or not in_bytes) and not problems, attempt


def test_rows_that_a_rollback_would_bring_back_are_a_problem_for_a_purge_by_origin(path):
    """Without a name to look for in the journal, nothing tells whose rows it holds."""
    crash(
        path,
        f"PRAGMA synchronous=ON; CREATE TABLE t(a); INSERT INTO t VALUES {ROWS};"
        "CREATE TABLE filler(a); PRAGMA cache_size=1; BEGIN; DELETE FROM t;"
        "INSERT INTO filler VALUES (zeroblob(200000))",
    )
    before = snapshot(path.parent)
    found = list(source_of(path).records(Hint()))
    assert [getattr(each, "code", "a row") for each in found] == ["unfinished-write"]
    assert changed(before, snapshot(path.parent)) == []

    assert len(query(path, "SELECT a FROM t")) == 2  # which rolls it back
    assert [each.where["row"] for each in source_of(path).records(Hint())] == [1, 2]
