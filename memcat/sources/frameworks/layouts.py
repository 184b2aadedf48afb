"""Recognises the frameworks' tables by their columns, and says whose each row is."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, Literal
from urllib.parse import unquote

from memcat.model import Kind, Limit, Problem, Store, epoch
from memcat.records import Hint, Part, Record
from memcat.sources.frameworks.sessions import USER, SessionTable, describe_session, session_table
from memcat.sources.ownership import (
    as_json,
    distinct,
    is_id,
    json_object,
    labels_in,
    names_anyone,
    owners_in,
    without_owners,
)
from memcat.sources.sqlite import Table
from memcat.sources.sqlite.rows import as_text

Role = Literal[
    "items",  # LangGraph's store
    "item-vectors",
    "checkpoints",  # LangGraph's threads
    "thread-values",
    "memories",  # Mem0's vectors and entities
    "history",
    "messages",
    "sessions",  # agent SDKs' tables
    "named",  # by the policy file
]
Cells = Mapping[str, Any]

_COLUMNS: list[tuple[Role, set[str]]] = [
    ("items", {"prefix", "key", "value", "created_at", "updated_at"}),
    ("item-vectors", {"prefix", "key", "field_name", "embedding"}),
    ("checkpoints", {"thread_id", "checkpoint_id", "checkpoint", "metadata"}),
    ("thread-values", {"thread_id", "channel", "type", "blob"}),
    ("thread-values", {"thread_id", "channel", "type", "value"}),
    ("memories", {"id", "vector", "payload"}),
    ("history", {"memory_id", "old_memory", "new_memory"}),
    ("history", {"memory_id", "previous_value", "new_value"}),  # Mem0 for Node
    ("messages", {"session_scope", "role", "content"}),
]
_SETTINGS: dict[Role, Table] = {
    "items": Table("memory", modified="updated_at", columns=("value",)),
    "item-vectors": Table("cache", modified="updated_at", editing="whole"),
    # A memory's vector can only be made anew by the application's model, so it is never edited.
    "memories": Table("memory", columns=("payload",), editing="whole"),
    "history": Table(
        "memory",
        modified="created_at",
        columns=("old_memory", "new_memory", "previous_value", "new_value"),
        editing="whole",
        prefilter=False,
    ),
    "messages": Table("transcript", modified="created_at", columns=("content", "name")),
}
_BOOKKEEPING = re.compile(
    r"sqlite_.*|(?:\w+_|mem0|memory_)migrations|alembic_version|adk_\w+_metadata|agno_schema_versions"
)
_EMBEDDING = re.compile(r"(?:.*_)?(?:embedding|vector)s?", re.IGNORECASE)
DESCRIBING_COLUMNS = (
    "prefix",
    "key",
    "id",
    "actor_id",
    "session_scope",
)  # read, though not searched
THREAD_ROLES: tuple[Role, ...] = ("checkpoints", "thread-values")


@dataclass
class NamedTable:
    """A table under `tables:` in the policy file."""

    name: str  # or a glob pattern; on Postgres it may start with the schema
    owner: str = ""  # the column that holds the user's id or address
    columns: list[str] = field(default_factory=list)  # search only these
    modified: str = ""  # the column that holds the time of the last change
    kind: Kind = "memory"


@dataclass(frozen=True)
class TableLayout:
    role: Role
    table: Table
    session: SessionTable | None = None


class TableLayouts:
    """The tables of one SQLite file or Postgres schema that memcat reads, and the others."""

    def __init__(
        self,
        columns: Mapping[str, Collection[str]],
        named: Iterable[str | NamedTable] = (),
        schema: str = "main",
    ) -> None:
        self.tables: dict[str, TableLayout] = {}
        self.matched: set[str] = set()  # the names under `tables:` that fit a table
        self._missing: list[str] = []
        entries = [NamedTable(entry) if isinstance(entry, str) else entry for entry in named]
        for name, own in columns.items():
            if _BOOKKEEPING.fullmatch(name):
                continue
            full = f"{schema}.{name}"
            fitting = [e for e in entries if fnmatchcase(name, e.name) or fnmatchcase(full, e.name)]
            self.matched.update(entry.name for entry in fitting)
            role = next((role for role, needed in _COLUMNS if needed <= set(own)), None)
            is_described = any(entry.owner or entry.columns for entry in fitting)
            if role:
                self.tables[name] = TableLayout(role, _SETTINGS.get(role, Table("transcript")))
            elif not is_described and (session := session_table(full, own)):
                self.tables[name] = TableLayout("sessions", session.settings(own), session)
            elif fitting:
                self.tables[name] = self._named(name, own, fitting[0])
        self.others = [n for n in columns if n not in self.tables and not _BOOKKEEPING.fullmatch(n)]
        vectors = tuple((name, "prefix,key", "prefix,key") for name in self.having("item-vectors"))
        for name in self.having("items"):
            self.tables[name] = TableLayout(
                "items", replace(_SETTINGS["items"], dependents=vectors)
            )

    def _named(self, name: str, columns: Collection[str], entry: NamedTable) -> TableLayout:
        asked = distinct([entry.owner, entry.modified, *entry.columns])
        self._missing += [f"{name}.{column}" for column in asked if column not in columns]
        owners = [entry.owner] if entry.owner else owners_in({column: column for column in columns})
        table = Table(
            entry.kind,
            modified=entry.modified,
            owners=tuple(owners),
            columns=tuple(entry.columns),
            editing="whole" if any(map(_EMBEDDING.fullmatch, columns)) else "edit",
        )
        return TableLayout("named", table)

    def having(self, *roles: Role) -> list[str]:
        return [name for name, layout in self.tables.items() if layout.role in roles]

    def children(self, parent: str) -> Iterator[tuple[str, SessionTable]]:
        """The session tables whose rows cannot outlive this table's."""
        own = self.tables[parent].session
        for name, layout in self.tables.items():
            if own and own.name and layout.session and layout.session.parent == own.name:
                yield name, layout.session

    def inherited_owners(
        self, select: Callable[[str, Sequence[str]], Iterable[Sequence[Any]]]
    ) -> dict[str, dict[str, str]]:
        """For each table that names no user, the user of each of its conversations."""
        found: dict[str, dict[str, str]] = {}
        for parent in self.tables:
            for name, child in self.children(parent):
                if child.is_owned_by_parent:
                    pairs = select(parent, [child.link[child.conversation], USER])
                    users = {as_text(key): as_text(user) for key, user in pairs}
                    found.setdefault(name, {}).update(users)
        return found

    @property
    def kinds(self) -> list[Kind]:
        return sorted({layout.table.kind or "memory" for layout in self.tables.values()})

    def gaps(self, store: Store) -> Iterable[Problem | Limit]:
        if self._missing:
            reason = f"The policy file names columns that do not exist: {', '.join(self._missing)}."
            yield Problem("misconfigured", store.id, None, reason, "Correct `tables`.")
        if self.others:
            yield other_tables(store, self.others)


def other_tables(store: Store, names: list[str]) -> Limit:
    listed = ", ".join(names[:20]) + (f" and {len(names) - 20} more" if names[20:] else "")
    reason = f"These tables are not a known kind of memory and were not searched: {listed}."
    return Limit("other-tables", f"{reason} To include one, name it under `tables`.", store.id)


def unmatched_tables(named: Iterable[str | NamedTable], matched: set[str]) -> str:
    """A sentence about the names under `tables:` that fit no table; empty if all do."""
    names = [entry if isinstance(entry, str) else entry.name for entry in named]
    missing = ", ".join(name for name in names if name not in matched)
    return missing and f"The policy file names tables that do not exist: {missing}."


def describe_by_layout(layout: TableLayout, record: Record, row: Cells, hint: Hint) -> Record:
    """Add what only the framework's conventions tell."""
    role = layout.role
    if role in ("items", "item-vectors"):
        _describe_item(record, row, hint)
    elif role == "memories" and (payload := json_object(row["payload"])):
        describe_memory(record, str(row["id"]), payload)
    elif role == "history":
        record.owners = distinct([*record.owners, str(row.get("actor_id") or "")])
    elif role == "messages":
        scope = dict(pair.partition("=")[::2] for pair in str(row["session_scope"]).split("&"))
        record.owners = distinct([unquote(scope.pop("user_id", ""))])
        record.name = " ".join(map(unquote, scope.values()))
    elif role == "sessions":
        describe_session(layout.table, record, row, hint)
    elif role == "named":
        record.parts = [part for part in record.parts if part.field not in layout.table.owners]
    if record.name and names_anyone(record.name, hint):  # the application finds it by that
        record.editing = "whole"
    return record


def _describe_item(record: Record, row: Cells, hint: Hint) -> None:
    prefix, key = str(row["prefix"]), str(row["key"])
    namespace = labels_in(prefix, ".")
    stated = owners_in(json_object(row.get("value")))
    record.owners = distinct([prefix, *namespace, *stated, key * is_id(key, hint)])
    # A label with a digit may hold an id among other words. The rest count only as owners.
    record.name = "/".join([*(label for label in namespace if re.search(r"\d", label)), key])
    record.title = key
    if "value" not in row:  # a vector, of which only the name can be searched
        record.parts, record.title, record.name = [], "", f"{prefix}/{key}"


def describe_memory(record: Record, identifier: str, payload: Cells) -> None:
    record.where["memory"] = identifier
    record.owners = owners_in(payload)
    # The memory's text comes first, as that is what a hit shows.
    record.parts = [Part("payload", as_json({"data": None} | without_owners(payload)))]
    times = (payload.get(name) for name in ("updated_at", "updatedAt", "created_at", "createdAt"))
    record.modified = epoch(next(filter(None, times), None))
