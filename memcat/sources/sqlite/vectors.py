"""Deleting from a sqlite-vec table without its module, through its shadow tables."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable

from memcat.sources.sqlite.connect import quoted
from memcat.sources.sqlite.schema import Schema, Virtual


def delete_vectors(
    connection: sqlite3.Connection, schema: Schema, table: Virtual, keys: Iterable[object]
) -> None:
    """Remove the rows with these primary keys, and zero their slots."""
    shadows = [shape for shape in schema.tables.values() if shape.part_of is table]
    for key in keys:
        column = "id" if isinstance(key, str) else "rowid"
        query = (
            f"SELECT r.rowid, chunk_id, chunk_offset, length(c.rowids) / 8"
            f" FROM {table.shadow('rowids')} r JOIN {table.shadow('chunks')} c USING (chunk_id)"
            f" WHERE r.{column} = ?"
        )
        for rowid, chunk, slot, slots in connection.execute(query, (key,)).fetchall():
            for shape in shadows:
                suffix = shape.name.removeprefix(f"{table.name}_")
                if re.fullmatch(r"rowids|auxiliary|metadatatext\d+", suffix):
                    connection.execute(
                        f"DELETE FROM {quoted(shape.name)} WHERE rowid = ?", (rowid,)
                    )
                    continue
                for packed in {"validity", "rowids", "vectors", "data"} & set(shape.columns):
                    with connection.blobopen(shape.name, packed, chunk) as blob:
                        _zero_slot(blob, slot, len(blob) * 8 // slots)


def _zero_slot(blob: sqlite3.Blob, slot: int, bits: int) -> None:
    if bits == 1:
        blob[slot // 8] = blob[slot // 8] & ~(1 << slot % 8)
    else:
        blob.seek(slot * bits // 8)
        blob.write(bytes(bits // 8))
