"""Streaming a table's rows, and telling early which are worth a record."""

from __future__ import annotations

import hashlib
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, NamedTuple

from memcat import formats
from memcat.formats.prefilter import has_packed_hit
from memcat.records import Hint
from memcat.sources.sqlite.connect import lenient, quoted
from memcat.sources.sqlite.failures import is_damage
from memcat.sources.sqlite.schema import Shape
from memcat.sources.sqlite.tables import Table
from memcat.subject.prefilter.triggers import Triggers

Cells = Sequence[Any]  # text as bytearray, which tells it from a blob without decoding it
_BATCH_BYTES, _BATCH_ROWS = 1 << 16, 256
_SHORTEST_PHONE_NUMBER = 1_000_000
_HEX = re.compile(rb"(?:[0-9a-fA-F]{2})++")


class RowKey(NamedTuple):
    """A row's `Record.key`."""

    table: str
    values: tuple[Any, ...]  # its rowid, or its primary key
    columns: tuple[str, ...]  # those that `Record.version` covers


@contextmanager
def undecoded(connection: sqlite3.Connection) -> Iterator[None]:
    connection.text_factory = bytearray
    try:
        yield
    finally:
        connection.text_factory = lenient


def decoded(cell: Any) -> Any:
    return lenient(bytes(cell)) if isinstance(cell, bytearray) else cell


def as_text(value: object) -> str:
    return "" if value is None else lenient(value) if isinstance(value, bytes) else str(value)


def searchable(value: object) -> bytes:
    """A decoded cell's bytes; empty for what cannot name anyone."""
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape")
    if isinstance(value, int) and value >= _SHORTEST_PHONE_NUMBER:
        return b"%d" % value
    return value if isinstance(value, bytes) else b""


def from_hex(data: bytes | bytearray) -> bytes:
    """Empty unless all of the data is hexadecimal."""
    return bytes.fromhex(data.decode()) if _HEX.fullmatch(data) else b""


def version_of(values: Sequence[object]) -> bytes:
    digest = hashlib.sha256()
    for value in values:
        data = searchable(value) or repr(value).encode()
        digest.update(b"%s %d " % (type(value).__name__.encode(), len(data)))
        digest.update(data)
    return digest.digest()


def readable_columns(connection: sqlite3.Connection, shape: Shape, table: Table) -> tuple[str, ...]:
    def computes(column: str) -> bool:
        try:
            connection.execute(f"SELECT {quoted(column)} FROM {quoted(shape.name)} LIMIT 0")
        except sqlite3.OperationalError:  # it calls one of the application's functions
            return False
        return True

    columns = (column for column in shape.columns if column not in table.secret)
    return tuple(c for c in columns if c not in shape.generated or computes(c))


def all_rows(
    connection: sqlite3.Connection, shape: Shape, columns: Sequence[str]
) -> Iterator[Cells]:
    """Each row's key, then its cells. Damage is raised after the rows on both sides of it."""
    selected = ", ".join(map(quoted, (*shape.key, *columns)))
    query = f"SELECT {selected} FROM {quoted(shape.name)} NOT INDEXED"
    with undecoded(connection):
        last = None
        try:
            for last in connection.execute(query):
                yield last
        except sqlite3.DatabaseError as error:
            if is_damage(error) and shape.has_rowid:
                after = f"WHERE {shape.key[0]} > {last[0]}" if last else ""
                with suppress(sqlite3.DatabaseError):
                    yield from connection.execute(f"{query} {after} ORDER BY 1 DESC")
            raise


@lru_cache(8)
def _mentions_of(owners: frozenset[str]) -> Triggers:
    return Triggers([], sorted(owners))


def wanted_rows(
    rows: Iterator[Cells], hint: Hint, owner_cells: Sequence[int], hex_cells: Sequence[int] = ()
) -> Iterator[Cells]:
    """The rows on which the triggers fire, or that may belong to one of the hint's owners."""
    triggers = hint.triggers
    if triggers is None:
        yield from rows
        return
    # A scanner may take an owner from inside a cell, so any mention of one keeps the row.
    owners = _mentions_of(hint.owners)

    def fires(data: bytes) -> bool:
        return triggers.fires(data) or owners.fires(data) or has_packed_hit(data, triggers)

    def drain(batch: list[tuple[Cells, bytes]]) -> Iterator[Cells]:
        joined = b"\n".join([text for _, text in batch])
        hint.advance(len(joined))
        if fires(joined):
            yield from (row for row, text in batch if fires(text))

    batch: list[tuple[Cells, bytes]] = []
    size = 0
    try:
        for row in rows:
            pieces: list[bytes | bytearray] = []
            for cell in row:
                kind = type(cell)
                if kind is bytearray:
                    pieces.append(cell)
                elif kind is bytes:
                    if formats.is_wrapped(cell[:256]) and formats.fires(cell, triggers):
                        yield row
                        break
                    pieces.append(cell)
                elif kind is int and cell >= _SHORTEST_PHONE_NUMBER:
                    pieces.append(b"%d" % cell)
            else:
                for at in owner_cells:
                    if type(row[at]) is int:
                        pieces.append(b"%d" % row[at])
                for at in hex_cells:
                    if isinstance(row[at], bytes | bytearray):
                        pieces.append(from_hex(row[at]))
                text = b"\n".join(pieces)
                batch.append((row, text))
                size += len(text)
                if size >= _BATCH_BYTES or len(batch) >= _BATCH_ROWS:
                    yield from drain(batch)
                    batch, size = [], 0
    except sqlite3.DatabaseError:
        yield from drain(batch)
        raise
    yield from drain(batch)
