"""Opening a database without disturbing it."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from memcat import system
from memcat.records import SourceError
from memcat.sources.sqlite.failures import result_code
from memcat.sources.sqlite.pages import committed_frames, sidecar
from memcat.system.user_files import refuse_placeholder

READ_PATIENCE, WRITE_PATIENCE = 1.0, 3.0  # seconds to wait for another program's lock
_UNLOCKED_VFS = system.current.unlocked_sqlite_vfs
_COLLATION = re.compile(r"""\bcollate\s+["'`\[]?([\w.-]+)""", re.IGNORECASE)
BUILT_IN_COLLATIONS = {"binary", "nocase", "rtrim"}


def quoted(name: str) -> str:
    # In double quotes, a column that does not exist would be taken for a string.
    return "`" + name.replace("`", "``") + "`"


def lenient(text: bytes) -> str:
    return text.decode("utf-8", "surrogateescape")


def _open(path: Path, options: str, patience: float) -> sqlite3.Connection:
    uri = f"{Path(os.path.realpath(path)).as_uri()}?{options}"
    connection = sqlite3.connect(uri, timeout=patience, uri=True, isolation_level=None)
    connection.text_factory = lenient
    connection.execute("PRAGMA fullfsync = ON")  # macOS's plain sync is not enough
    if sqlite3.sqlite_version_info < (3, 43):  # agents bring a newer SQLite than Python may
        connection.create_function("octet_length", 1, _octet_length, deterministic=True)
    return connection


def _octet_length(value: object) -> int | None:
    return (
        None if value is None else len(value if isinstance(value, bytes) else str(value).encode())
    )


def _has_commits(wal: Path) -> bool:
    if not wal.is_file():
        return False
    with wal.open("rb") as file:
        return any(committed_frames(file))


def _read_options(path: Path) -> str:
    """Plain `mode=ro` would create a `-wal` and a `-shm`, and rewrite a stale `-shm`."""
    wal = sidecar(path, "-wal")
    with path.open("rb") as file:
        header = file.read(20)
    if header and not wal.exists() and header[18:] != b"\2\2":
        return "mode=ro"
    if header and wal.is_file() and sidecar(path, "-shm").is_file():
        return "mode=ro&readonly_shm=1"
    if header and _has_commits(wal):
        return f"mode=ro&vfs={_UNLOCKED_VFS}"
    return "mode=ro&immutable=1"


def _begin_reading(path: Path, options: str) -> sqlite3.Connection:
    connection = _open(path, options, READ_PATIENCE)
    try:
        if _UNLOCKED_VFS in options:
            connection.execute("PRAGMA locking_mode=EXCLUSIVE")  # keeps the WAL's index in memory
        connection.execute("PRAGMA temp_store=MEMORY")
        connection.execute("BEGIN")
        stand_in_for_collations(connection)
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One snapshot of the database. No file is changed or created."""
    files = [sidecar(path, suffix) for suffix in ("", "-wal", "-shm", "-journal")]
    for file in files:
        refuse_placeholder(file)
    if any(map(_is_special, files)):
        step = "Remove it, or replace it with the real file, and run again."
        raise SourceError("unreadable", "One of the database's files is not a regular file.", step)
    try:
        connection = _begin_reading(path, _read_options(path))
    except sqlite3.Error as error:
        if result_code(error) not in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            raise
        # A crashed writer's journal cannot be rolled back from here; it is searched as residue.
        wal = _has_commits(sidecar(path, "-wal"))
        options = f"mode=ro&vfs={_UNLOCKED_VFS}" if wal else "mode=ro&immutable=1"
        connection = _begin_reading(path, options)
    with closing(connection):
        yield connection


def _is_special(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection that zeroes what it deletes. What it has not committed is rolled back."""
    before = path.stat()
    try:
        with closing(_open(path, "mode=rw", WRITE_PATIENCE)) as connection:
            for setting in ("secure_delete=ON", "synchronous=FULL", "foreign_keys=OFF"):
                connection.execute(f"PRAGMA {setting}")
            stand_in_for_collations(connection, unless=indexed_collations(connection))
            yield connection
    finally:
        _restore_times(path, before)


def _restore_times(path: Path, before: os.stat_result) -> None:
    try:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    except OSError:
        return  # only a file's owner may set its times, and the edit stands without them


def indexed_collations(connection: sqlite3.Connection) -> set[str]:
    """The application's own collations by which an index is sorted."""
    rows = connection.execute(
        "SELECT lower(x.coll) FROM sqlite_master t, pragma_index_list(t.name) i,"
        " pragma_index_xinfo(i.name) x WHERE t.type = 'table' AND t.rootpage AND x.key"
    )
    return {name for (name,) in rows} - BUILT_IN_COLLATIONS


def stand_in_for_collations(connection: sqlite3.Connection, unless: Collection[str] = ()) -> None:
    """SQLite wants every collation that a table names, even where the order does not matter."""
    for (sql,) in connection.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL").fetchall():
        for name in map(str.lower, _COLLATION.findall(str(sql))):
            if name not in BUILT_IN_COLLATIONS and name not in unless:
                connection.create_collation(name, lambda a, b: (a > b) - (a < b))


def read_rows(path: Path, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
    """The rows of one query, for discovery. Nothing if the database cannot answer it."""
    try:
        with reading(path) as connection:
            return connection.execute(sql, parameters).fetchall()
    except (sqlite3.Error, OSError, UnicodeError, SourceError):
        return []
