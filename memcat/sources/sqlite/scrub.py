"""Rewriting a database's files so that they hold only what its tables do."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from memcat.records import SourceError
from memcat.sources.sqlite import fulltext, samples
from memcat.sources.sqlite.connect import quoted, writing
from memcat.sources.sqlite.pages import sidecar
from memcat.sources.sqlite.schema import Schema

_PIN = "memcat_keeps_rowids_"
_FITS_IN_MEMORY = 32 << 20


def scrub(path: Path, entries: Sequence[fulltext.Entry]) -> None:
    with writing(path) as connection:
        if entries:
            _clean_indexes(connection, entries)
        samples.forget(connection)
        try:
            _vacuum(connection, path)
        finally:  # even without a vacuum, this overwrites the rows that were just edited
            blocked = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if blocked:
            reason = "A program is reading the database, so its write-ahead log keeps old text."
            raise SourceError("in-use", reason, "Close that program and run again.", True)
        if connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal":
            sidecar(path, "-journal").unlink(missing_ok=True)  # from before the switch to WAL


def _clean_indexes(connection: sqlite3.Connection, entries: Sequence[fulltext.Entry]) -> None:
    connection.execute("BEGIN IMMEDIATE")
    for index in Schema(connection).indexes:
        planned = {(e.document, e.phrase) for e in entries if e.index_name == index.name}
        if planned and not fulltext.rebuild(connection, index):
            # A document may have been indexed afresh since, along with its edited row.
            left = fulltext.documents_with(connection, index, {phrase for _, phrase in planned})
            if documents := {document for document, _ in planned.intersection(left)}:
                fulltext.forget(connection, index, documents)
    connection.execute("COMMIT")


def _vacuum(connection: sqlite3.Connection, path: Path) -> None:
    total, free, page_size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    size = (total - free) * page_size
    in_memory = size <= _FITS_IN_MEMORY
    _check_space(path, size, in_memory)
    # Otherwise the working copy is a temp file that has no name from the moment it is opened.
    connection.execute(f"PRAGMA temp_store={'MEMORY' if in_memory else 'FILE'}")
    try:
        _pin_rowids(connection)
        connection.execute("VACUUM")
    finally:
        connection.rollback()
        query = "SELECT name FROM sqlite_master WHERE type = 'index' AND name GLOB ?"
        for (name,) in connection.execute(query, (f"{_PIN}*",)).fetchall():
            connection.execute(f"DROP INDEX {quoted(name)}")


def _pin_rowids(connection: sqlite3.Connection) -> None:
    """VACUUM closes the gaps in a table's rowids unless it has an index, even an empty one."""
    query = (
        "SELECT 1 FROM pragma_index_list(:table) UNION ALL"
        " SELECT 1 FROM pragma_table_info(:table) WHERE pk"
    )
    schema = Schema(connection)
    virtual = {table.name for table in schema.virtual}
    for name, shape in schema.tables.items():
        if name in virtual or name.startswith("sqlite_"):
            continue
        if not connection.execute(query, {"table": name}).fetchone():
            column = next(column for column in shape.columns if column not in shape.generated)
            target = f"{quoted(name)}({quoted(column)})"
            connection.execute(f"CREATE INDEX {quoted(_PIN + name)} ON {target} WHERE 0")


def _check_space(path: Path, size: int, in_memory: bool) -> None:
    """VACUUM needs room for a journal beside the database, and for its working copy."""
    folder = sidecar(path, "").parent
    needs = {folder: size}
    if not in_memory:
        names = [os.environ.get(name, "") for name in ("SQLITE_TMPDIR", "TMPDIR", "TMP")]
        temp = next((Path(n) for n in (*names, "/var/tmp", "/tmp") if os.path.isdir(n)), folder)
        shared = temp.stat().st_dev == folder.stat().st_dev
        needs = {folder: 2 * size} if shared else {folder: size, temp: size}
    for place, needed in needs.items():
        if shutil.disk_usage(place).free < needed:
            reason = (
                f"Clearing the database's free space needs {needed // 10**6 + 1} MB in {place}."
            )
            raise SourceError("disk-full", reason, "Free some space and run again.", True)
