"""The copies of index entries that ANALYZE keeps for the query planner, in a build with STAT4.

They are read and deleted as plain tables, which any build of SQLite can do.
"""

from __future__ import annotations

import sqlite3

from memcat.sources.sqlite.pages import varint

TABLE, COLUMN = "sqlite_stat4", "sample"
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_FLOAT, _FIRST_STRING = 7, 12


def unpacked(sample: bytes) -> bytes:
    """A value a line. In the record, the header and the next value run into each one."""
    values = []
    try:
        start, at = varint(sample, 0)
        header_end = start
        while at < header_end:
            kind, at = varint(sample, at)
            if kind >= _FIRST_STRING:
                size = (kind - _FIRST_STRING) // 2
                values.append(sample[start : start + size])
            elif size := _INTEGER_SIZES.get(kind, 0):
                values.append(b"%d" % int.from_bytes(sample[start : start + size], signed=True))
            elif kind == _FLOAT:
                size = 8
            start += size
    except IndexError:
        return sample
    return b"\n".join(values)


def forget(connection: sqlite3.Connection) -> None:
    """A sample may be of a row that went without naming anyone. The next ANALYZE takes new ones."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'sqlite_stat[234]'"
    for (table,) in connection.execute(query).fetchall():
        connection.execute(f"DELETE FROM {table}")
