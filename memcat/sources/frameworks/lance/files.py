"""Reading a Lance table's rows, and those that only its files still have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import lance
import pyarrow as pa
from lance.file import LanceFileReader

from memcat.records import Hint
from memcat.sources.ownership import as_bytes, as_json
from memcat.sources.sqlite.rows import wanted_rows

ROW_ID = "_rowid"
_BATCH_ROWS, _READ_AHEAD_BYTES = 512, 8 << 20
# The indexes that keep a column's values as they are, each with the column that has them.
_INDEX_FILES = {"page_data.lance": "values", "bitmap_page_lookup.lance": "keys"}


class Row(NamedTuple):
    id: int | None  # None if it was read from a file
    cells: dict[str, bytes]


def open_table(folder: Path) -> Any:
    return lance.dataset(str(folder.absolute()))


def is_vector(column: Any) -> bool:
    """Floats or bytes, in a list or in lists of lists."""
    inner = column
    while pa.types.is_nested(inner) and hasattr(inner, "value_type"):
        inner = inner.value_type
    return inner is not column and bool(pa.types.is_floating(inner) or pa.types.is_uint8(inner))


def is_editable(schema: Any, columns: Iterable[str]) -> bool:
    """A vector cannot follow an edit, and only text takes one."""
    texts = (pa.string(), pa.large_string())
    is_text = all(schema.field(column).type in texts for column in columns)
    return is_text and not any(map(is_vector, schema.types))


def current_rows(table: Any, hint: Hint) -> Iterator[Row]:
    scanner = table.scanner(
        columns=_searchable(table.schema),
        with_row_id=True,
        batch_size=_BATCH_ROWS,
        batch_readahead=1,
        fragment_readahead=1,
        io_buffer_size=_READ_AHEAD_BYTES,
        blob_handling="all_binary",
    )
    return _rows(scanner.to_batches(), hint)


def old_files(table: Any, folder: Path) -> list[Path]:
    """The files that may hold more than the table shows: deleted and updated rows, dropped
    columns, the data of older versions and failed writes, and indexed values."""
    columns = {field.id() for field in _all_fields(table.lance_schema.fields())}
    shown = {
        file.path
        for fragment in table.get_fragments()
        if not fragment.metadata.deletion_file
        for file in fragment.metadata.files
        if columns.issuperset(file.fields)
    }
    data = (path for path in folder.glob("data/*.lance") if path.name not in shown)
    indexes = (path for name in _INDEX_FILES for path in folder.glob(f"_indices/*/*{name}"))
    return sorted([*data, *indexes])


def rows_in(paths: Iterable[Path], hint: Hint) -> Iterator[Row]:
    return (row for path in paths for row in _in_file(path, hint))


def _in_file(path: Path, hint: Hint) -> Iterator[Row]:
    location = str(path.absolute())
    indexed = [column for name, column in _INDEX_FILES.items() if path.name.endswith(name)]
    if wanted := indexed or _searchable(LanceFileReader(location).metadata().schema):
        reader = LanceFileReader(location, columns=wanted)
        for start in range(0, total := reader.num_rows(), 8 * _BATCH_ROWS):
            rows = reader.read_range(start, min(8 * _BATCH_ROWS, total - start))
            yield from _rows(rows.to_batches(), hint)


def _all_fields(fields: Iterable[Any]) -> Iterator[Any]:
    for field in fields:
        yield field
        yield from _all_fields(field.children())


def _searchable(schema: Any) -> list[str]:
    return [field.name for field in schema if not is_vector(field.type)]


def _rows(batches: Iterable[Any], hint: Hint) -> Iterator[Row]:
    for batch in batches:
        columns = batch.to_pydict()
        ids = columns.pop(ROW_ID, [None] * batch.num_rows)
        cells = [list(map(_as_cell, values)) for values in columns.values()]
        for position, *row in wanted_rows(zip(range(len(ids)), *cells, strict=True), hint, ()):
            yield Row(ids[position], {n: c for n, c in zip(columns, row, strict=True) if c})


def _as_cell(value: object) -> bytes:
    if value is None or isinstance(value, bytes):
        return value or b""
    return as_json(value) if isinstance(value, dict | list) else as_bytes(str(value))
