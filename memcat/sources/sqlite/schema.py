"""What a database holds: its tables, their keys, and its full-text indexes."""

from __future__ import annotations

import re
import sqlite3
from dataclasses import dataclass, field

from memcat.sources.sqlite.connect import quoted

_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]"""
_TOKEN = re.compile(rf"{_QUOTED}|--[^\n]*|/\*.*?\*/|[\w$]+|\S", re.DOTALL)
_FULL_TEXT_SHADOWS = {
    "fts5": ("data", "idx", "docsize", "config", "content"),
    "fts4": ("segments", "segdir", "docsize", "stat", "content"),
    "fts3": ("segments", "segdir", "stat", "content"),
}
_WITHOUT_TEXT = ("rtree", "rtree_i32", "geopoly", "fts5vocab", "fts4aux", "fts3tokenize", "dbstat")


def sql_tokens(sql: str) -> list[str]:
    return [token for token in _TOKEN.findall(sql) if not token.startswith(("--", "/*"))]


def unquoted(token: str) -> str:
    mark = token[:1]
    return token[1:-1].replace(mark * 2, mark) if mark and mark in "'\"`[" else token


@dataclass(frozen=True)
class Shape:
    """A table that is read row by row."""

    name: str
    columns: tuple[str, ...]
    key: tuple[str, ...]  # the rowid under a name that no column hides, or the primary key
    has_rowid: bool = True
    generated: tuple[str, ...] = ()
    part_of: Virtual | None = None  # the virtual table that keeps its data here

    @property
    def by_key(self) -> str:
        return " AND ".join(f"{quoted(column)} IS ?" for column in self.key)


@dataclass
class Virtual:
    name: str
    module: str
    usable: bool  # this SQLite has its module and its tokenizer
    columns: list[str] = field(default_factory=list)
    options: dict[str, list[str]] = field(default_factory=dict)  # each value as its SQL tokens

    @property
    def is_full_text(self) -> bool:
        return self.module in _FULL_TEXT_SHADOWS

    def option(self, name: str, default: str = "") -> str:
        return " ".join(map(unquoted, self.options[name])) if name in self.options else default

    @property
    def content(self) -> str:
        """The table or view that holds the indexed text; "" if the index is contentless."""
        return self.option("content", self.name)

    def shadow(self, suffix: str) -> str:
        return quoted(f"{self.name}_{suffix}")


class Schema:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        tables = connection.execute(
            "SELECT name, rootpage, sql FROM sqlite_master WHERE type = 'table'"
        ).fetchall()
        self.virtual = [self._virtual(name, sql) for name, root, sql in tables if not root]
        self.indexes = [table for table in self.virtual if table.is_full_text]
        self.tables: dict[str, Shape] = {}
        for name in (name for name, root, _ in tables if root):
            owner = self._owner(name)
            # An index's own text is read through the index, unless that cannot be opened.
            if (
                not owner
                or not owner.is_full_text
                or (name.endswith("_content") and not owner.usable)
            ):
                self.tables[name] = self._shape(name, owner)
        for index in self.indexes:
            if index.usable and index.content == index.name:
                self.tables[index.name] = self._shape(index.name, None)

    def table(self, name: str) -> Shape | None:
        return next((t for t in self.tables.values() if t.name.lower() == name.lower()), None)

    def opaque(self) -> list[Virtual]:
        """The virtual tables whose format only their own module knows."""
        return [t for t in self.virtual if not t.is_full_text and t.module not in _WITHOUT_TEXT]

    def _owner(self, name: str) -> Virtual | None:
        for table in sorted(self.virtual, key=lambda table: -len(table.name)):
            suffix = name.removeprefix(f"{table.name}_")
            if suffix == name or (suffix == "content" and table.content != table.name):
                continue
            if table.is_full_text:
                if suffix in _FULL_TEXT_SHADOWS[table.module]:
                    return table
            elif table.module == "vec0":
                if re.fullmatch(r"info|rowids|auxiliary|\w*chunks\d*|metadatatext\d+", suffix):
                    return table
            elif not table.usable:
                return table
        return None

    def _shape(self, name: str, owner: Virtual | None) -> Shape:
        query = "SELECT name, pk, hidden FROM pragma_table_xinfo(?) WHERE hidden != 1"
        described = self._connection.execute(query, (name,)).fetchall()
        columns = tuple(column for column, _, _ in described)
        generated = tuple(column for column, _, hidden in described if hidden)
        taken = {column.lower() for column in columns}
        for alias in ("rowid", "_rowid_", "oid"):
            if alias not in taken and self._answers(f"SELECT {alias} FROM {quoted(name)}"):
                return Shape(name, columns, (alias,), True, generated, owner)
        key = tuple(column for column, rank, _ in sorted(described, key=lambda c: c[1]) if rank)
        return Shape(name, columns, key or columns, False, generated, owner)

    def _answers(self, query: str) -> bool:
        try:
            self._connection.execute(f"{query} LIMIT 0")
        except sqlite3.DatabaseError:
            return False
        return True

    def _virtual(self, name: str, sql: str) -> Virtual:
        tokens = sql_tokens(sql)
        start = [token.lower() for token in tokens].index("using") + 1
        usable = self._answers(f"SELECT * FROM {quoted(name)}")
        table = Virtual(name, unquoted(tokens[start]).lower(), usable)
        arguments: list[list[str]] = [[]]
        for token in tokens[start + 2 : -1]:
            if token == ",":
                arguments.append([])
            else:
                arguments[-1].append(token)
        for first, *rest in filter(None, arguments):
            if rest[:1] == ["="] and first.lower() == "prefix":
                table.options.setdefault("prefix", []).extend(rest[1:])  # may be given twice
            elif rest[:1] == ["="] or (first.lower() == "tokenize" and table.module != "fts5"):
                table.options[first.lower()] = rest[1:] if rest[:1] == ["="] else rest
            else:
                table.columns.append(unquoted(first))
        table.columns = table.columns or ["content"]
        return table
