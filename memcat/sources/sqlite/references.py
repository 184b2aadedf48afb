"""Rows that refer to other rows, by a foreign key or because the scanner says so.

SQLite's own enforcement stays off: many applications never turn it on, and their rows and
schemas would not pass it.
"""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from memcat.sources.sqlite.connect import quoted
from memcat.sources.sqlite.schema import Schema
from memcat.sources.sqlite.tables import Table

DERIVED = "DERIVED"  # in place of an ON DELETE action: the row also goes when ours is edited


class Reference(NamedTuple):
    table: str
    theirs: tuple[str, ...]
    ours: tuple[str, ...]
    on_delete: str

    def where(self, table: str, condition: str) -> str:
        """A condition for the rows that refer to the rows of `table` under `condition`."""
        theirs, ours = (", ".join(map(quoted, columns)) for columns in (self.theirs, self.ours))
        return f"({theirs}) IN (SELECT {ours} FROM {quoted(table)} WHERE {condition})"


def references(
    connection: sqlite3.Connection, schema: Schema, settings: Callable[[str], Table]
) -> dict[str, list[Reference]]:
    """What refers to each table."""
    found: dict[str, list[Reference]] = defaultdict(list)
    names = {*schema.tables, *(table.name for table in schema.virtual)}
    query = 'SELECT id, "table", on_delete, "from", "to" FROM pragma_foreign_key_list(?)'
    for name, shape in schema.tables.items():
        for other, theirs, ours in settings(name).dependents:
            reference = Reference(other, _split(theirs), _split(ours), DERIVED)
            if other in names and set(reference.ours) <= {*shape.columns, *shape.key}:
                found[name].append(reference)
        keys = connection.execute(f"{query} ORDER BY id, seq", (name,)).fetchall()
        for (_, target, action), group in groupby(keys, lambda key: key[:3]):
            if parent := schema.table(target):
                own, named = zip(*(key[3:] for key in group), strict=True)
                spelled = {column.lower(): column for column in parent.columns}
                named = named if all(named) else _primary_key(connection, parent.name)
                columns = tuple(spelled.get(column.lower(), "") for column in named)
                if len(columns) == len(own) and all(columns):
                    found[parent.name].append(Reference(name, own, columns, action))
    return found


def _split(columns: str) -> tuple[str, ...]:
    return tuple(column.strip() for column in columns.split(","))


def _primary_key(connection: sqlite3.Connection, table: str) -> tuple[str, ...]:
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    return tuple(name for (name,) in connection.execute(query, (table,)))
