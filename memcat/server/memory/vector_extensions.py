"""Has the database compare vectors: SQLite with sqlite-vec, and Postgres with pgvector."""

from __future__ import annotations

import sqlite3
from contextlib import suppress
from typing import Any

import sqlite_vec
from sqlalchemy import ColumnElement, cast, event, func, literal
from sqlalchemy.exc import DBAPIError
from sqlalchemy.types import UserDefinedType

from memcat.model import UsageError
from memcat.server.database import Database
from memcat.server.memory.embedder import Vector
from memcat.server.memory.tables import memories


class _PgVector(UserDefinedType[Any]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "vector"


def distance(query: Vector, is_postgres: bool) -> ColumnElement[float]:
    """For an exact search. An approximate index would be rebuilt, under a lock, by every scrub."""
    if not is_postgres:
        return func.vec_distance_cosine(memories.c.vector, query.tobytes())
    asked = cast(literal(str(query.tolist())), _PgVector())
    return cast(memories.c.vector, _PgVector()).op("<=>")(asked)


def choose_sqlite() -> None:
    """Call this before any database is opened. Some builds of Python cannot load extensions."""
    if not hasattr(sqlite3.Connection, "enable_load_extension"):
        with suppress(ImportError):
            import pysqlite3.dbapi2

            Database.sqlite_module = pysqlite3.dbapi2


def need_extension(database: Database) -> None:
    if database.is_postgres:
        _need_pgvector(database)
    else:
        _need_sqlite_vec(database)


def _need_sqlite_vec(database: Database) -> None:
    if not hasattr(database.sqlite_module.Connection, "enable_load_extension"):
        raise UsageError(
            "--semantic needs sqlite-vec, and this Python's sqlite3 cannot load extensions.",
            "Use a Python that can, such as uv's or Homebrew's, or give --database a Postgres.",
        )

    def load(connection: sqlite3.Connection, _record: object) -> None:
        connection.enable_load_extension(True)
        sqlite_vec.load(connection)
        connection.enable_load_extension(False)

    event.listen(database.engine, "connect", load)
    database.engine.dispose()  # the connections so far lack it


def _need_pgvector(database: Database) -> None:
    try:
        with database.write() as connection:
            # Replicas may start together.
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('memcat vector'))")
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        raise UsageError(
            f"--semantic needs pgvector in {database}: {cause}.",
            "Install pgvector, and have a superuser run CREATE EXTENSION vector there.",
        ) from None
