"""One interface to SQLite and Postgres."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from sqlalchemy import URL, Connection, Table, create_engine, event, inspect, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from memcat.catalog.private import write_private
from memcat.model import UsageError
from memcat.server import migrations
from memcat.server.location import need_extra
from memcat.server.tables import ledger_heads, settings

_EXAMPLE = "Write it as postgresql://user@host/name or sqlite:////path/to/server.db."
_BUSY_SECONDS = 30


class Database:
    # One for the whole process, since two copies of SQLite would release each other's file locks.
    sqlite_module: ClassVar[ModuleType] = sqlite3

    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        waits = {"connect_timeout": 5} if self.is_postgres else {"timeout": _BUSY_SECONDS}
        # Parameters hold remembered text, which must stay out of error messages.
        self.engine = create_engine(
            self.url,
            module=None if self.is_postgres else self.sqlite_module,
            connect_args=waits,
            hide_parameters=True,
            pool_size=10,
            pool_pre_ping=self.is_postgres,
        )
        prepare = _prepare_postgres if self.is_postgres else _prepare_sqlite
        event.listen(self.engine, "connect", prepare)

    @classmethod
    def open(cls, url: str, *, create: bool = True) -> Database:
        """Connect, and upgrade the tables. Without `create`, a server must have made them."""
        database = cls(url)
        try:
            if not (create or database._is_in_use()):
                raise UsageError(
                    f"No memcat server has used the database {database}.",
                    "Set MEMCAT_DATABASE_URL to the server's, or run `memcat serve` on this one.",
                )
            if not database.is_postgres:
                write_private(Path(database.url.database or ""), b"", replace=False)
            database._upgrade()
        except (DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            raise UsageError(
                f"The server's database {database} could not be opened: {cause}.",
                "Check that it is running, and the URL in --database or MEMCAT_DATABASE_URL.",
            ) from None
        return database

    def __str__(self) -> str:
        """Its address, without the user or the password."""
        url = self.url
        if not self.is_postgres:
            return str(url.database)
        return f"postgresql://{url.host or ''}{f':{url.port}' if url.port else ''}/{url.database}"

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Each statement stands alone, and sees the newest data."""
        with self.engine.connect() as connection:
            if self.is_postgres:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """All statements see the same moment."""
        with self.engine.connect() as connection:
            if self.is_postgres:
                connection.execution_options(isolation_level="REPEATABLE READ")
            else:
                connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction, committed unless the block raises."""
        with self.engine.begin() as connection:
            if not self.is_postgres:
                # A read that turns into a write would fail at once instead of waiting its turn.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return postgresql.insert(table) if self.is_postgres else sqlite.insert(table)

    def insert_many(
        self,
        connection: Connection,
        table: Table,
        rows: Sequence[Mapping[str, Any]],
        suffix: str = "",
    ) -> list[Any]:
        """Insert rows of text and numbers in one statement; `suffix` is ON CONFLICT or RETURNING.

        They travel as one JSON value, which is several times faster than a parameter a cell.
        """
        if not rows:
            return []
        names = ", ".join(f'"{name}"' for name in rows[0])
        if self.is_postgres:
            source = f"{names} FROM json_populate_recordset(NULL::{table.name}, :rows)"
        else:
            cells = ", ".join(f"json_extract(value, '$.{name}')" for name in rows[0])
            source = f"{cells} FROM json_each(:rows) WHERE true"
        statement = text(f"INSERT INTO {table.name} ({names}) SELECT {source} {suffix}")
        result = connection.execute(statement, {"rows": json.dumps(rows)})
        return list(result.scalars()) if result.returns_rows else []

    def _upgrade(self) -> None:
        revisions = migrations.revisions()
        with self.read() as connection:
            # Alembic takes longer to import than most commands take to run.
            started = inspect(connection).has_table("settings")
            if started and self.setting(connection, "revisions") == revisions:
                return
        with self.write() as connection:
            migrations.upgrade(connection, str(self))
            self.set_setting(connection, "revisions", revisions)

    def setting(self, connection: Connection, name: str) -> str | None:
        value: str | None = connection.scalar(
            select(settings.c.value).where(settings.c.name == name)
        )
        return value

    def set_setting(self, connection: Connection, name: str, value: str) -> None:
        statement = self.insert(settings).values(name=name, value=value)
        connection.execute(
            statement.on_conflict_do_update(index_elements=["name"], set_={"value": value})
        )

    def _is_in_use(self) -> bool:
        if not (self.is_postgres or Path(self.url.database or "").exists()):
            return False
        with self.read() as connection:
            return inspect(connection).has_table(ledger_heads.name)

    def close(self) -> None:
        self.engine.dispose()


def _parse(written: str) -> URL:
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        raise UsageError("The database's URL cannot be read.", _EXAMPLE) from None
    kind = url.get_backend_name()
    if kind in ("postgres", "postgresql"):
        need_extra("psycopg")
        return url.set(drivername="postgresql+psycopg")
    if kind == "sqlite" and url.database and url.database != ":memory:":
        return URL.create("sqlite", database=str(Path(url.database).absolute()))
    raise UsageError("The database must be Postgres or a SQLite file.", _EXAMPLE)


def _prepare_postgres(connection: Any, _record: object) -> None:
    """Behind a pooler, which gives a process id of its own, a prepared statement gets lost."""
    (pid,) = connection.execute("SELECT pg_backend_pid()").fetchone()
    connection.rollback()
    if pid != connection.info.backend_pid:
        connection.prepare_threshold = None


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `Database` begins transactions itself
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except connection.OperationalError as error:  # this one statement does not wait for locks
            if "is locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
    for pragma in ("synchronous=FULL", "secure_delete=ON", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
