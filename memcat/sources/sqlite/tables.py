"""What a scanner says about a table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from memcat.model import Kind
from memcat.records import Layout


@dataclass(frozen=True)
class Table:
    """How to read and erase a table's rows. Columns that the table lacks are ignored."""

    kind: Kind | None = None
    conversation: str = ""
    project: str = ""
    title: str = ""
    modified: str = ""
    owners: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()  # the agent needs them: searched, never rewritten
    notes: tuple[str, ...] = ()  # Markdown, whose passages are removed
    columns: tuple[str, ...] = ()  # search only these
    secret: tuple[str, ...] = ()  # never read
    hex: tuple[str, ...] = ()  # may hold their bytes written in hexadecimal
    same_length: tuple[str, ...] = ()  # another cell records their length
    json_fixed: frozenset[str] = frozenset()
    editing: Literal["edit", "whole"] = "edit"
    skip: bool = False  # credentials
    fragments: bool = False  # a log with text in unsearchable pieces, emptied on any hit
    # Rows that go when one of ours is edited or deleted: (table, their column, our column).
    # A key of several columns is written with commas: ("vectors", "prefix,key", "prefix,key").
    dependents: tuple[tuple[str, str, str], ...] = ()
    prefilter: bool = True  # False if `describe` decodes cells or looks owners up elsewhere
    message: str = ""  # the column that joins the rows of one message, if each block has its own

    def layout(self, column: str) -> Layout:
        fixed = frozenset({""}) if column in self.fixed else self.json_fixed
        return Layout(column in self.notes, fixed, column in self.same_length)

    def searches(self, column: str) -> bool:
        return not self.columns or column in self.columns


def settings_for(name: str, tables: Mapping[str, Table]) -> Table:
    """An exact name beats the patterns, which are tried in order."""
    if name in tables:
        return tables[name]
    return next((table for pattern, table in tables.items() if fnmatchcase(name, pattern)), Table())
