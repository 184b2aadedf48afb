"""A SQLite database as a source."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from memcat import formats
from memcat.formats.wrappers import wrapper_of
from memcat.model import Kind, Limit, Problem, Store, epoch, short_hash, timestamp
from memcat.records import Change, Hint, Part, Reach, Record, Result, Source, SourceError
from memcat.sources.sqlite import rows, samples
from memcat.sources.sqlite.changes import apply_changes, failure
from memcat.sources.sqlite.connect import lenient, quoted, reading
from memcat.sources.sqlite.failures import damaged, explain, is_damage
from memcat.sources.sqlite.fulltext import Entry
from memcat.sources.sqlite.hidden import Hidden
from memcat.sources.sqlite.pages import Pages, sidecar
from memcat.sources.sqlite.rows import RowKey, as_text
from memcat.sources.sqlite.schema import Schema, Shape
from memcat.sources.sqlite.scrub import scrub
from memcat.sources.sqlite.tables import Table, settings_for

Row = Mapping[str, object]
Describe = Callable[[Record, Row], Record | None]
_FAILURES = (sqlite3.Error, OSError, SourceError, UnicodeError)
_NEAR = 60  # rows


class SqliteSource(Source):
    """Each row is a record. Subclasses may override `describe`, `new_values` and `table`."""

    def __init__(
        self,
        store: Store,
        path: Path,
        *,
        kind: Kind = "cache",
        tables: Mapping[str, Table] = MappingProxyType({}),
        describe: Describe | None = None,
    ) -> None:
        super().__init__(store)
        self.path, self.kind, self.tables, self._describe = path, kind, tables, describe
        self.database_file = path

    def describe(self, record: Record, row: Row) -> Record | None:
        """Complete, reshape or drop a row's record. In `row`, text is str and a blob is bytes."""
        return self._describe(record, row) if self._describe else record

    def new_values(self, change: Change, row: Row) -> dict[str, object]:
        """The cells that an edit rewrites, each of the type that it had."""
        values: dict[str, object] = {}
        for part in change.record.parts:
            if any(cut.field == part.field for cut in change.cuts):
                old, new = row.get(part.field), _sized(formats.rewrite(part, change.cuts))
                if _unhexed(self.table(change.record.key.table), part.field, old):
                    new = new.hex().encode()
                is_text = isinstance(old, str)
                values[part.field] = 0 if isinstance(old, int) else lenient(new) if is_text else new
        return values

    def table(self, name: str) -> Table:
        return settings_for(name, self.tables)

    def problem(self, error: Exception) -> Problem:
        return explain(error, self.store.id, str(self.path))

    def measure(self) -> Iterable[Problem]:
        try:
            files = [self.path, sidecar(self.path, "-wal")]
            stats = [file.stat() for file in files if file is self.path or file.exists()]
            self.store.bytes = sum(stat.st_size for stat in stats)
            self.store.modified = timestamp(max(stat.st_mtime for stat in stats))
            with reading(self.path) as connection:
                self.store.items = sum(
                    connection.execute(f"SELECT count(*) FROM {quoted(name)}").fetchone()[0]
                    for name, shape in Schema(connection).tables.items()
                    if not (self.table(name).skip or shape.part_of or name.startswith("sqlite_"))
                )
        except _FAILURES as error:
            return [self.problem(error)]
        return []

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        hidden = Hidden(self, self.path, self.kind, hint.triggers)
        try:
            with ExitStack() as files, reading(self.path) as connection:
                schema = Schema(connection)
                problems, any_row = set(), False
                for shape in schema.tables.values():
                    try:
                        for record in self._table_records(connection, shape, hint):
                            any_row = True
                            yield record
                    except (sqlite3.Error, UnicodeError) as error:
                        problems.add(self.problem(error))
                yield from problems - {broken := damaged(self.store.id, str(self.path))}
                if broken not in problems:
                    yield from hidden.records(connection, schema, Pages(self.path, files), any_row)
                    return
        except _FAILURES as error:
            if not is_damage(error):
                yield self.problem(error)
                return
        yield from hidden.salvage()

    def _table_records(
        self, connection: sqlite3.Connection, shape: Shape, hint: Hint
    ) -> Iterator[Record]:
        table = self.table(shape.name)
        if table.skip:
            return
        columns, width = rows.readable_columns(connection, shape, table), len(shape.key)
        found = rows.all_rows(connection, shape, columns)
        if table.prefilter and shape.name != samples.TABLE:
            owners, hexed = (
                [width + at for at, column in enumerate(columns) if column in named]
                for named in (table.owners, table.hex)
            )
            found = rows.wanted_rows(found, hint, owners, hexed)
        for record, row in self._read(shape, table, columns, found):
            _settle_generated(record, shape, hint)
            if hint.triggers and shape.has_rowid:
                near = partial(self._near, connection, shape, record.key)
                if row.get(table.conversation):
                    record.later = partial(near, table.conversation, 0)
                if row.get(table.message):
                    record.same_message = partial(near, table.message, _NEAR)
            if described := self.describe(record, row):
                yield described

    def _read(
        self, shape: Shape, table: Table, columns: tuple[str, ...], found: Iterable[Sequence[Any]]
    ) -> Iterator[tuple[Record, Row]]:
        width = len(shape.key)
        for cells in found:
            values = tuple(map(rows.decoded, cells))
            row = dict(zip(columns, values[width:], strict=True))
            yield self._record(shape, table, RowKey(shape.name, values[:width], columns), row), row

    def _near(
        self, connection: sqlite3.Connection, shape: Shape, key: RowKey, column: str, back: int
    ) -> Iterator[Record]:
        """The rows soon after one, or up to `back` before it, that agree with it in a column."""
        rowid, name, column = shape.key[0], quoted(shape.name), quoted(column)
        query = (
            f"SELECT {rowid}, {', '.join(map(quoted, key.columns))} FROM {name} NOT INDEXED"
            f" WHERE {rowid} BETWEEN :row - {back} AND :row + {_NEAR} AND {rowid} != :row"
            f" AND {column} = (SELECT {column} FROM {name} WHERE {rowid} = :row) ORDER BY 1"
        )
        found = connection.execute(query, {"row": key.values[0]})
        for record, other in self._read(shape, self.table(shape.name), key.columns, found):
            _settle_generated(record, shape, Hint())
            if described := self.describe(record, other):
                yield described

    def _record(self, shape: Shape, table: Table, key: RowKey, row: Row) -> Record:
        parts = [
            Part(column, content, table.layout(column))
            for column, value in row.items()
            if table.searches(column)
            and (content := _unhexed(table, column, value) or rows.searchable(value))
        ]
        if shape.name == samples.TABLE:
            parts = [Part(samples.COLUMN, samples.unpacked(rows.searchable(row[samples.COLUMN])))]
        project = as_text(row.get(table.project))
        # A rowid may be a phone number.
        is_plain = shape.has_rowid and not (
            rows.searchable(key.values[0]) and key.values[0] in row.values()
        )
        record = Record(
            str(self.path),
            table.kind or self.kind,
            parts,
            {"table": shape.name, "row": key.values[0] if is_plain else short_hash(*key.values)},
            key=key,
            version=rows.version_of(list(row.values())),
            modified=epoch(row.get(table.modified)),
            title=as_text(row.get(table.title)),
            owners=tuple(filter(None, (as_text(row.get(column)) for column in table.owners))),
            projects=(project,) if project else (),
            conversation=as_text(row.get(table.conversation)),
            editing="whole" if shape.name.startswith("sqlite_stat") else table.editing,
            via=self,
        )
        if shape.part_of and not shape.name.endswith("_auxiliary"):
            reason = (
                f"It is in {shape.part_of.name}, which needs the {shape.part_of.module} module."
            )
            step = "Erase it with the application that owns the database."
            record.editing = "never"
            record.obstacle = Problem("unsupported", self.store.id, record.path, reason, step)
        return record

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        if not any(table.fragments for table in self.tables.values()):
            return
        try:
            with reading(self.path) as connection:
                logs = [
                    name
                    for name, shape in Schema(connection).tables.items()
                    if self._must_be_emptied(connection, shape, reach)
                ]
        except _FAILURES as error:
            yield self.problem(error)
            return
        for name in logs:
            kind, where = self.table(name).kind or self.kind, {"table": name}
            record = Record(str(self.path), kind, where=where, key=name, editing="whole", via=self)
            reason = "This log holds text in pieces that no search can find, so it is emptied."
            yield Change(record, delete=True, reason=reason)

    def _must_be_emptied(self, connection: sqlite3.Connection, shape: Shape, reach: Reach) -> bool:
        table = self.table(shape.name)
        if not table.fragments:
            return False
        origins = {table.conversation, table.project} & set(shape.columns) if reach.whole else ()
        unattributed = " AND ".join(f"coalesce({quoted(c)}, '') = ''" for c in origins) or "1"
        query = f"SELECT 1 FROM {quoted(shape.name)} WHERE {unattributed} LIMIT 1"
        return connection.execute(query).fetchone() is not None

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        # Residue goes in `settle`, when the edits have left theirs too.
        edits = [c for c in changes if c.record.editing not in ("residue", "never")]
        problems = {change: change.record.obstacle for change in changes}
        try:
            if edits and self.path.exists():
                errors = apply_changes(self.path, edits, self.table, self.new_values)
                problems |= {change: self.problem(error) for change, error in errors.items()}
        except _FAILURES as error:
            problems |= dict.fromkeys(edits, self.problem(error))
        for change, problem in problems.items():
            yield failure(change, problem) if problem else Result(change, "erased")

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        erased = [result.change.record for result in results if result.outcome == "erased"]
        try:
            if erased and self.path.exists():
                scrub(self.path, [record.key for record in erased if isinstance(record.key, Entry)])
        except _FAILURES as error:
            problem = self.problem(error)
            return (failure(r.change, problem) if r.outcome == "erased" else r for r in results)
        return iter(results)


def _unhexed(table: Table, column: str, value: object) -> bytes:
    is_hex = column in table.hex and isinstance(value, str | bytes)
    return rows.from_hex(rows.searchable(value)) if is_hex else b""


def _sized(cell: bytes) -> bytes:
    """A zstd cell is read in one call, which needs the size that a streamed frame leaves out."""
    if wrapper_of(cell) != "zstd":
        return cell
    import zstandard

    return zstandard.compress(zstandard.ZstdDecompressor().decompressobj().decompress(cell))


def _settle_generated(record: Record, shape: Shape, hint: Hint) -> None:
    """A generated cell follows the others, so it counts only where it alone has the text."""
    if not shape.generated:
        return
    triggers = hint.triggers
    plain = [part for part in record.parts if part.field not in shape.generated]
    if triggers is None or any(formats.fires(part.content, triggers) for part in plain):
        record.parts = plain
    else:
        record.editing = "whole"
