"""Reads full-text indexes from their shadow tables.

A query would not do: a deleted document's tokens stay in the segments until they are merged, and
the index cannot be opened at all without its tokenizer.
"""

from __future__ import annotations

import sqlite3
from bisect import bisect
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from memcat.sources.sqlite.pages import number_at, varint
from memcat.sources.sqlite.schema import Virtual

_SEGMENT_SHIFT, _NOT_A_LEAF = 37, 0x3F << 31  # the fields of an FTS5 page's id
_MAIN_INDEX = b"0"  # FTS5 starts the terms of its prefix indexes with other digits


class Posting(NamedTuple):
    term: bytes
    document: int
    places: list[tuple[int, int]]  # column and position; empty if the index keeps none


def postings(
    connection: sqlite3.Connection, index: Virtual, terms: Collection[bytes] | None = None
) -> Iterator[Posting]:
    """Where these terms, or all, occur or once occurred. Damage raises IndexError."""
    read = _fts5 if index.module == "fts5" else _fts3
    return read(connection, index, terms)


def _signed(number: int) -> int:
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)


def _fts5(
    connection: sqlite3.Connection, index: Virtual, terms: Collection[bytes] | None
) -> Iterator[Posting]:
    def leaves(first: int, last: int) -> Iterator[tuple[int, bytes]]:
        query = f"SELECT id, block FROM {index.shadow('data')} WHERE id BETWEEN ? AND ?"
        return connection.execute(f"{query} AND NOT id & {_NOT_A_LEAF} ORDER BY id", (first, last))

    detail = index.option("detail", "full").lower()
    firsts = [
        (page, term)
        for page, block in leaves(1 << _SEGMENT_SHIFT, (1 << _SEGMENT_SHIFT + 16) - 1)
        if (term := next(_leaf_terms(block), (b"",))[0])
    ]
    for segment, group in groupby(firsts, lambda first: first[0] >> _SEGMENT_SHIFT):
        pages, end = list(group), (segment + 1 << _SEGMENT_SHIFT) - 1
        for wanted in [None] if terms is None else [_MAIN_INDEX + term for term in terms]:
            at = bisect(pages, wanted, key=lambda first: first[1]) - 1 if wanted else 0
            for term, doclist, restarts in _doclists(leaves(pages[max(at, 0)][0], end), wanted):
                if term.startswith(_MAIN_INDEX):
                    yield from _fts5_documents(term[1:], doclist, restarts, detail)


def _leaf_terms(block: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each term on a leaf, with the offsets where its entry and its documents start."""
    footer, entry, term = number_at(block, 2, 2), 0, b""
    while footer < len(block):
        step, footer = varint(block, footer)
        entry += step
        shared, at = varint(block, entry) if term else (0, entry)
        size, at = varint(block, at)
        term = term[:shared] + block[at : at + size]
        yield term, entry, at + size


def _doclists(
    leaves: Iterator[tuple[int, bytes]], wanted: bytes | None
) -> Iterator[tuple[bytes, bytes, set[int]]]:
    """Each term's documents, joined across leaves, and the offsets of rowids that are no delta."""
    term, doclist, restarts = b"", bytearray(), {0}
    for _, block in leaves:
        start = 4
        if first_rowid := number_at(block, 0, 2):
            restarts.add(len(doclist) + first_rowid - 4)
        for following, entry, documents in _leaf_terms(block):
            if term and wanted in (None, term):
                yield term, bytes(doclist + block[start:entry]), restarts
            if wanted and following > wanted:
                return
            term, doclist, restarts, start = following, bytearray(), {0}, documents
        doclist += block[start : number_at(block, 2, 2)]
    if term and wanted in (None, term):
        yield term, bytes(doclist), restarts


def _fts5_documents(term: bytes, data: bytes, restarts: set[int], detail: str) -> Iterator[Posting]:
    at = document = 0
    while at < len(data):
        base = 0 if at in restarts else document
        step, at = varint(data, at)
        document = _signed(base + step)
        if detail == "none":
            while data[at : at + 1] == b"\0" and at not in restarts:  # marks a deletion
                at += 1
            yield Posting(term, document, [])
            continue
        size, at = varint(data, at)
        end, column, position, places = at + size // 2, 0, 0, []
        while at < end and detail == "full":
            step, at = varint(data, at)
            if step == 1:
                (column, at), position = varint(data, at), 0
            else:
                position += step - 2
                places.append((column, position))
        at = end
        if size > 1:
            yield Posting(term, document, places)


def _little_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def _fts3(
    connection: sqlite3.Connection, index: Virtual, terms: Collection[bytes] | None
) -> Iterator[Posting]:
    direction = -1 if index.option("order").lower() == "desc" else 1
    indexes = 1 + len(index.option("prefix").replace(",", " ").split())
    main = f"{index.shadow('segdir')} WHERE level / 1024 % {indexes} = 0"
    query = (
        f"SELECT root FROM {main} UNION ALL SELECT block FROM {index.shadow('segments')}, {main}"
        " AND blockid BETWEEN start_block AND leaves_end_block"
    )
    for (block,) in connection.execute(query):
        if not block or block[0]:  # an interior node
            continue
        at, term = 0, b""
        while at < len(block):
            shared, at = _little_varint(block, at)  # for the first term, the leaf's height of 0
            size, at = _little_varint(block, at)
            term = term[:shared] + block[at : at + size]
            size, at = _little_varint(block, at + size)
            if terms is None or term in terms:
                yield from _fts3_documents(term, block[at : at + size], direction)
            at += size


def _fts3_documents(term: bytes, data: bytes, direction: int) -> Iterator[Posting]:
    at = document = 0
    while at < len(data):
        sign = direction if at else 1
        step, at = _little_varint(data, at)
        document, column, position, places = _signed(document + sign * step), 0, 0, []
        while data[at]:
            step, at = _little_varint(data, at)
            if step == 1:
                (column, at), position = _little_varint(data, at), 0
            else:
                position += step - 2
                places.append((column, position))
        at += 1
        if places:
            yield Posting(term, document, places)
