"""LangGraph's threads. Every checkpoint repeats the ones before it, so a thread is one record."""

from __future__ import annotations

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from memcat.formats import fires, rewrite
from memcat.model import Limit, Problem, Store
from memcat.records import Account, Change, Hint, Part, Record, SourceError
from memcat.sources.frameworks.inert import (
    Leaf,
    Undecodable,
    map_leaves,
    map_msgpack,
    pickled_leaves,
)
from memcat.sources.ownership import (
    as_bytes,
    as_json,
    distinct,
    from_json,
    is_owned,
    json_object,
    names_anyone,
    owners_in,
    owners_of_conversation,
    resembles_owned,
    similar_ids,
)
from memcat.sources.sqlite.rows import as_text, wanted_rows

_KEYS = ("thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "idx", "channel", "version")
_VALUES = ("checkpoint", "metadata", "blob", "value")
_UUID_EPOCH = 12_219_292_800  # seconds from 1582, where a version 6 UUID starts, to 1970


class Session(Protocol):
    """One transaction. `select` gives every cell as bytes, or None."""

    def select(
        self, table: str, columns: Sequence[str], equal: Mapping[str, str] | None = None
    ) -> Iterator[Sequence[Any]]: ...

    def update(self, table: str, values: Mapping[str, bytes], equal: Mapping[str, str]) -> int: ...

    def delete(self, table: str, equal: Mapping[str, str]) -> int: ...


class ThreadKey(NamedTuple):
    id: str


@dataclass
class _Contents:
    """A thread's distinct texts, which take far less room than its rows."""

    leaves: dict[Leaf, None] = field(default_factory=dict)
    names: dict[str, None] = field(default_factory=dict)  # of channels and subgraphs
    sealed: dict[bytes, None] = field(default_factory=dict)  # searchable, but not editable
    owners: dict[str, None] = field(default_factory=dict)
    newest: str = ""
    version: int = 0
    rows: int = 0

    def note(self, leaf: Leaf) -> Leaf:
        self.leaves[leaf] = None
        return leaf


class LangGraphThreads:
    def __init__(self, store: Store, path: str, tables: Mapping[str, Collection[str]]) -> None:
        self.store, self.path = store, path
        self.tables = {
            name: [column for column in (*_KEYS, "type", *_VALUES) if column in columns]
            for name, columns in tables.items()
        }

    def accounts(self, session: Session) -> set[Account]:
        """The users for whom the application passed both an id and an address."""
        found = set()
        for table, columns in self.tables.items():
            if "metadata" not in columns:
                continue
            for (cell,) in session.select(table, ["metadata"]):
                fields = json_object(cell) if cell and b"email" in cell else {}
                user, address = fields.get("user_id"), fields.get("user_email", fields.get("email"))
                if user and isinstance(address, str):
                    found.add(Account(str(user), (address,)))
        return found

    def records(self, session: Session, hint: Hint) -> Iterator[Record | Problem | Limit]:
        encrypted: Counter[str] = Counter()

        def rows(table: str, columns: list[str]) -> Iterator[Sequence[Any]]:
            at = columns.index("type") if "type" in columns else None
            for row in session.select(table, columns):
                if at and b"+" in (row[at] or b""):
                    encrypted[as_text(row[0])] += 1
                yield row

        wanted = {
            as_text(row[0])
            for table, columns in self.tables.items()
            for row in wanted_rows(rows(table, columns), hint, (), ())
        }
        similar = 0
        for thread in sorted(wanted):
            contents = self._read(session, thread)
            record = self._record(thread, contents, hint)
            if is_owned(record, hint):  # it goes whole, read or not
                del encrypted[thread]
            if contents.rows:
                similar += resembles_owned(record, hint)
                yield record
        yield from similar_ids(similar, "threads", self.store.id)
        if encrypted and hint.triggers:
            reason = f"The text of encrypted threads ({len(encrypted)}) was not searched."
            step = "Search them with the application's key, and delete any with `delete_thread`."
            yield Problem("encrypted", self.store.id, self.path, reason, step)

    def apply(self, session: Session, change: Change) -> None:
        thread = change.record.key.id
        contents = self._read(session, thread)
        if not contents.rows:
            return
        if contents.version != change.record.version:
            reason = "The thread went on after it was read, so it was left alone."
            raise SourceError("changed", reason, "Run again when the graph is idle.", True)
        if change.delete:
            for table in self.tables:
                session.delete(table, {"thread_id": thread})
            return
        edited = _replacements(change)
        for table, columns in self.tables.items():
            keys = [column for column in columns if column in _KEYS]
            # One row at a time: together they may not fit in memory.
            for key in list(session.select(table, keys, {"thread_id": thread})):
                equal = dict(zip(keys, map(as_text, key), strict=True))
                for row in list(self._rows(session, table, equal)):
                    if values := _edited_cells(row, edited):
                        session.update(table, values, equal)

    def _rows(
        self, session: Session, table: str, equal: Mapping[str, str]
    ) -> Iterator[dict[str, Any]]:
        columns = self.tables[table]
        return (dict(zip(columns, r, strict=True)) for r in session.select(table, columns, equal))

    def _read(self, session: Session, thread: str) -> _Contents:
        contents = _Contents()
        for table in self.tables:
            for row in self._rows(session, table, {"thread_id": thread}):
                contents.rows += 1
                digest = hashlib.sha256(b"\0".join(cell or b"" for cell in row.values()))
                contents.version ^= int.from_bytes(digest.digest())  # rows come in any order
                contents.newest = max(contents.newest, as_text(row.get("checkpoint_id")))
                contents.owners |= dict.fromkeys(owners_in(json_object(row.get("metadata"))))
                contents.names |= {as_text(row.get(c)): None for c in ("checkpoint_ns", "channel")}
                for column in filter(row.get, _VALUES):
                    try:
                        _map_cell(row, column, contents.note)
                    except Undecodable:
                        contents.sealed[_sealed_text(row, column)] = None
        return contents

    def _record(self, thread: str, contents: _Contents, hint: Hint) -> Record:
        leaves = [leaf for leaf in contents.leaves if leaf not in contents.owners]
        prose = [leaf for leaf in leaves if _is_prose(leaf)]
        state = [leaf for leaf in leaves if not _is_prose(leaf)]
        fixed = [Part("channels", as_json(list(contents.names)))]
        fixed += [Part(f"blob {n}", data) for n, data in enumerate(contents.sealed, 1) if data]
        named = [part for part in fixed if hint.triggers and fires(part.content, hint.triggers)]
        # A thread without a stated user may be the person's own, so a mention takes all of it.
        editable = contents.owners and not named and not names_anyone(thread, hint)
        texts = [Part("messages", as_json(prose)), Part("state", as_json(state))]
        return Record(
            self.path,
            "transcript",
            [*texts, *(part for part in fixed if part in named or part is not fixed[0])],
            {"table": "checkpoints", "thread": thread},
            key=ThreadKey(thread),
            version=contents.version,
            modified=_time_of(contents.newest),
            name=thread,
            owners=owners_of_conversation(thread, contents.owners, hint),
            conversation=thread,
            editing="edit" if editable else "whole",
        )


def _is_prose(leaf: Leaf) -> bool:
    return isinstance(leaf, str) and " " in leaf


def _encoding(row: Mapping[str, Any], column: str) -> str:
    # On Postgres the checkpoint itself is JSON, and its `type` is empty.
    return "json" if column == "metadata" else as_text(row.get("type")) or "json"


def _map_cell(row: Mapping[str, Any], column: str, change: Callable[[Leaf], Leaf]) -> bytes:
    encoding, data = _encoding(row, column), bytes(row[column])
    if encoding == "msgpack":
        return map_msgpack(data, change)
    if encoding == "json":
        with suppress(ValueError, RecursionError):
            value = from_json(data)
            before, after = map_leaves(value, lambda leaf: leaf), map_leaves(value, change)
            return data if before == after else as_bytes(json.dumps(after, ensure_ascii=False))
    raise Undecodable


def _sealed_text(row: Mapping[str, Any], column: str) -> bytes:
    encoding, data = _encoding(row, column), bytes(row[column])
    if encoding == "pickle":
        with suppress(Undecodable):
            leaves = (as_text(leaf) for leaf in pickled_leaves(data) if not isinstance(leaf, float))
            return as_json(distinct(leaves))
    return b"" if "+" in encoding else data


def _replacements(change: Change) -> dict[Leaf, Leaf]:
    """Each text that the cuts change, and what it becomes."""
    edited: dict[Leaf, Leaf] = {}
    for part in change.record.parts[:2]:
        before, after = from_json(rewrite(part, [])), from_json(rewrite(part, change.cuts))
        edited |= {old: new for old, new in zip(before, after, strict=True) if old != new}
    return edited


def _edited_cells(row: Mapping[str, Any], edited: Mapping[Leaf, Leaf]) -> dict[str, bytes]:
    values = {}
    for column in filter(row.get, _VALUES):
        with suppress(Undecodable):  # a hit in such a cell would have taken the whole thread
            values[column] = _map_cell(row, column, lambda leaf: edited.get(leaf, leaf))
    return {column: value for column, value in values.items() if value != row[column]}


def _time_of(checkpoint_id: str) -> float | None:
    try:
        parsed = uuid.UUID(checkpoint_id)
    except ValueError:
        return None
    ticks = (parsed.int >> 80) << 12 | (parsed.int >> 64) & 0xFFF
    return ticks / 1e7 - _UUID_EPOCH if parsed.version == 6 else None
