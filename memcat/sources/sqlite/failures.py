"""Names what went wrong with a database, and the next step."""

from __future__ import annotations

import sqlite3

from memcat.model import Problem
from memcat.records import as_problem


def result_code(error: Exception) -> int:
    """SQLite's primary code, without the extended part."""
    return int(getattr(error, "sqlite_errorcode", 0) or 0) & 0xFF


def is_damage(error: Exception) -> bool:
    # Python fails to decode SQLite's message when that quotes a garbled schema.
    garbled = isinstance(error, UnicodeError)
    return garbled or result_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damaged(store: str, path: str) -> Problem:
    reason = "The database is damaged, so it cannot be searched in full or rewritten."
    step = (
        "Repair it with `.recover` in the sqlite3 shell, or delete it, then run again. If its own"
        f" program still opens it, use a Python with a newer SQLite than {sqlite3.sqlite_version}."
    )
    return Problem("corrupt", store, path, reason, step)


def explain(error: Exception, store: str, path: str) -> Problem:
    """Name the cause of a failure, and the next step."""
    if is_damage(error):
        return damaged(store, path)
    if not isinstance(error, sqlite3.Error):
        return as_problem(error, store, path)
    code, retryable = result_code(error), True
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
        name, reason = "locked", "Another program holds a lock on the database."
        step = "Close that program, or wait until it is idle, and run again."
    elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        name = "disk-full" if code == sqlite3.SQLITE_FULL else "io-error"
        reason, step = f"SQLite reports: {error}.", "Check the disk's free space and run again."
    elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        name, reason = "unreadable", f"SQLite reports: {error}."
        step = "Check that you can write to the database and its folder, then run again."
    elif code == sqlite3.SQLITE_CONSTRAINT:
        name, reason = "constraint", "A rule of the database refuses the edited row."
        step, retryable = "Run again with --extent document, which deletes the row.", False
    else:
        # These messages name a missing function, collation or module, never a cell's content.
        name, reason = "unsupported", f"SQLite lacks something that the database uses: {error}."
        step, retryable = "Erase it with the application that owns the database.", False
    return Problem(name, store, path, reason, step, retryable)
