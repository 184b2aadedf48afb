"""Reading and changing the rows of one table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from memcat.plugin import (
    DESCRIBING_COLUMNS,
    Change,
    Hint,
    Part,
    Record,
    SourceError,
    TableLayouts,
    as_text,
    describe_by_layout,
    distinct,
    epoch,
    fires,
    rewrite,
    short_hash,
    wanted_rows,
)

from .catalog import Relation
from .connection import Session

_EDITABLE = {"text", "varchar", "bpchar", "citext", "json", "jsonb", "bytea"}
_VECTORS = {"vector", "halfvec", "sparsevec"}
_TEXTLESS = {*_VECTORS, "bool", "int2", "float4", "float8", "date", "timestamp", "timestamptz"}


class RowKey(NamedTuple):
    table: str
    equal: dict[str, str]


class Rows:
    def __init__(self, path: str, name: str, relation: Relation, layouts: TableLayouts) -> None:
        layout = layouts.tables[name]
        self.path, self.name, self.relation, self.layout = path, name, relation, layout
        self.layouts = layouts
        self._users: dict[str, str] = {}  # by conversation, if the rows name none
        table, types = layout.table, relation.types
        self.searched = [c for c in types if table.searches(c) and types[c] not in _TEXTLESS]
        described = (table.modified, table.conversation, *table.owners, *DESCRIBING_COLUMNS)
        extra = [column for column in described if column in types]
        self.columns = distinct([*relation.key, *self.searched, *extra])

    def records(self, session: Session, hint: Hint) -> Iterator[Record]:
        if self.layout.session and self.layout.session.is_owned_by_parent:
            self._users = self.layouts.inherited_owners(session.select).get(self.name, {})
        rows = session.select(self.name, self.columns)
        for cells in wanted_rows(rows, hint, (), ()) if self.layout.table.prefilter else rows:
            yield self._record(dict(zip(self.columns, cells, strict=True)), hint)

    def _record(self, cells: dict[str, Any], hint: Hint) -> Record:
        table, relation = self.layout.table, self.relation
        row = {column: as_text(cell) for column, cell in cells.items()}
        equal = {
            column: rf"\x{cells[column].hex()}" if relation.types.get(column) == "bytea" else text
            for column, text in row.items()
            if column in relation.key
        }
        parts = [Part(c, cells[c], table.layout(c)) for c in self.searched if cells[c]]
        parts, editable = self._editable(parts, hint)
        record = Record(
            f"{self.path}/{self.name}",
            table.kind or "memory",
            parts,
            {"table": self.name, "row": short_hash(*equal.values())},
            key=RowKey(self.name, equal),
            version=short_hash(*cells.values(), length=32),
            modified=epoch(row.get(table.modified)),
            owners=distinct(row.get(column, "") for column in table.owners),
            conversation=row.get(table.conversation, ""),
            editing=table.editing if editable else "whole",
        )
        if user := self._users.get(record.conversation):
            record.owners = (user,)
        return describe_by_layout(self.layout, record, row, hint)

    def _editable(self, parts: list[Part], hint: Hint) -> tuple[list[Part], bool]:
        """The parts to search, and whether cuts can be applied where the hits may be."""
        types, triggers = self.relation.types, hint.triggers
        derived = {*self.relation.generated, *(c for c in types if types[c] == "tsvector")}
        fired = {p.field for p in parts if triggers and fires(p.content, triggers)}
        if fired - derived or not triggers:  # the derived cells follow the others
            parts, fired = [part for part in parts if part.field not in derived], fired - derived
        is_text = all(types[column] in _EDITABLE and column not in derived for column in fired)
        for part in parts:
            if part.field not in fired and (
                types[part.field] not in _EDITABLE or part.field in derived
            ):
                # It cannot hold a mark, so it stays when the row's text goes.
                part.layout = replace(part.layout, fixed=frozenset({""}))
        return parts, is_text and _VECTORS.isdisjoint(types.values())

    def apply(self, session: Session, change: Change) -> None:
        equal = change.record.key.equal
        current = list(session.select(self.name, self.columns, equal))
        if not current:
            return
        if short_hash(*current[0], length=32) != change.record.version:
            reason = "A row changed after it was read, so it was left alone."
            raise SourceError("changed", reason, "Run again.", True)
        if change.delete:
            self._spare_children(session, dict(zip(self.columns, current[0], strict=True)))
            done = session.delete(self.name, equal)
        else:
            done = session.update(self.name, self._new_values(change), equal)
        if not done:
            reason = "A trigger or rule of the table kept the row as it was."
            raise SourceError("constraint", reason, "Erase it with the application that owns it.")
        for table, theirs, ours in self.layout.table.dependents:
            pairs = zip(theirs.split(","), ours.split(","), strict=True)
            session.delete(table, {their: equal[our] for their, our in pairs})

    def _spare_children(self, session: Session, cells: dict[str, Any]) -> None:
        """A foreign key would take them along, also those that a hold or a reviewer keeps."""
        for name, child in self.layouts.children(self.name):
            equal = {theirs: as_text(cells[ours]) for theirs, ours in child.link.items()}
            if list(session.select(name, list(equal), equal)):
                reason = f"Rows of {name} that stay belong to this one, so it stays too."
                raise SourceError("constraint", reason, "Run again when they may go.")

    def _new_values(self, change: Change) -> dict[str, bytes]:
        edited = {cut.field for cut in change.cuts}
        parts: Sequence[Part] = change.record.parts
        values = {part.field: rewrite(part, change.cuts) for part in parts if part.field in edited}
        # A trigger, if there is one, fills these again from the new text.
        indexes = {column for column, kind in self.relation.types.items() if kind == "tsvector"}
        return values | dict.fromkeys(indexes - set(self.relation.generated), b"")
