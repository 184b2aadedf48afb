"""Connecting, running plain statements, and naming what goes wrong."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from memcat.plugin import (
    ATTEMPTS_WHEN_THROTTLED,
    SourceError,
    StoreConfig,
    retry_delay,
    url_and_password,
)

from .options import Options

Connection = psycopg.Connection[tuple[Any, ...]]
_CHECK_ENTRY = "Check `url` in the policy file and the network, then run again."
_CROWDED = ("too many clients", "too many connections", "connection slots", "is starting up")
_REFUSED = ("authentication failed", "no password supplied", "pg_hba.conf", "permission denied")
_FROM_LIBPQ = {"PGHOST": "host", "PGPORT": "port", "PGDATABASE": "dbname"}


@dataclass(frozen=True)
class Server:
    parameters: dict[str, Any] = field(repr=False)
    timeout: float

    @classmethod
    def of(cls, entry: StoreConfig) -> Server:
        options: Options = entry.options
        url, password = url_and_password(entry, "postgresql://user@host/database")
        try:
            parameters: dict[str, Any] = conninfo_to_dict(url)
        except psycopg.Error:  # its message quotes the URL
            step = "Write it as postgresql://user@host:5432/database."
            raise SourceError("misconfigured", "The address is not a Postgres URL.", step) from None
        if password:
            parameters["password"] = password
        for variable, name in _FROM_LIBPQ.items():
            if value := entry.variables.get(variable):
                parameters.setdefault(name, value)
        return cls(parameters, options.timeout_seconds)

    @property
    def address(self) -> str:
        host, port = self.parameters.get("host", "localhost"), self.parameters.get("port", 5432)
        return f"postgresql://{host}:{port}"

    @contextmanager
    def connect(self, database: str, writing: bool = False) -> Iterator[Connection]:
        """A reader starts inside a transaction; a writer opens its own with `transaction`."""
        with closing(self._open(database)) as connection, postgres_errors():
            if not writing:
                self.begin_reading(connection)
            yield connection
            connection.rollback()

    def begin_reading(self, connection: Connection) -> None:
        """Ends the transaction before, with its locks and any failure."""
        connection.rollback()
        connection.execute("BEGIN READ ONLY")
        self._configure(connection)

    @contextmanager
    def transaction(self, connection: Connection) -> Iterator[None]:
        with connection.transaction():
            self._configure(connection)
            yield

    def _configure(self, connection: Connection) -> None:
        """For this transaction only, since a pooler lends the connection to the application."""
        settings = {
            "row_security": "off",  # fail, rather than search only the rows that show
            "lock_timeout": f"{min(self.timeout, 5) * 1000:.0f}",
            "DateStyle": "ISO",
        }
        for setting in settings.items():
            connection.execute("SELECT set_config(%s, %s, true)", setting)

    def _open(self, database: str) -> Connection:
        parameters = {
            "application_name": "memcat",
            "connect_timeout": max(2, round(min(self.timeout, 10))),
            "keepalives_idle": max(1, round(self.timeout)),
            "tcp_user_timeout": round(self.timeout * 1000),
            **self.parameters,
            "dbname": database,
            "client_encoding": "utf8",
        }
        attempt = 0
        while True:
            try:
                return psycopg.connect(autocommit=True, prepare_threshold=None, **parameters)
            except psycopg.Error as error:
                cause, attempt = _explain_connecting(error), attempt + 1
            if cause.code != "throttled" or attempt == ATTEMPTS_WHEN_THROTTLED:
                raise cause
            time.sleep(retry_delay(attempt))


def _explain_connecting(error: psycopg.Error) -> SourceError:
    message = str(error)
    if any(words in message for words in _CROWDED):
        return SourceError("throttled", "Postgres has no free connection.", "Run again.", True)
    if any(words in message for words in _REFUSED) or ('role "' in message):
        step = "Check the user in `url` and the password in `password_env`, then run again."
        return SourceError("refused", "Postgres refused the user or password.", step)
    if "does not exist" in message:
        return SourceError("missing", "The database does not exist.", _CHECK_ENTRY)
    if isinstance(error, psycopg.errors.ConnectionTimeout):
        return SourceError("timeout", "Postgres did not answer in time.", _CHECK_ENTRY, True)
    return SourceError("unreachable", "Postgres could not be reached.", _CHECK_ENTRY, True)


def explain(error: psycopg.Error) -> SourceError:
    """The server's own message is left out, as it may quote a row."""
    state = error.sqlstate or ""
    cause = f"({type(error).__name__}{state and ', '}{state})"
    if state == "42501":
        reason = f"The user lacks a right on the table, or row security hides rows {cause}."
        step = "Use a role that may read, update and delete all of its rows."
        return SourceError("refused", reason, step)
    if state in ("55P03", "40001", "40P01"):
        reason = f"Another transaction holds a lock {cause}."
        return SourceError("in-use", reason, "Run again when it has ended.", True)
    if state == "25006":
        return SourceError("read-only", "The server is read-only.", "Point `url` at the primary.")
    if state.startswith(("22", "23")):
        step = "Delete the rows that refer to it, or run again with --extent document."
        return SourceError("constraint", f"A rule of the table refuses the change {cause}.", step)
    if not state or state.startswith(("08", "53", "57")):
        return SourceError("unavailable", f"Postgres broke off {cause}.", "Run again.", True)
    step = "Look up the cause in the server's log, then run again."
    return SourceError("rejected", f"Postgres rejected a statement {cause}.", step, True)


@contextmanager
def postgres_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise explain(error) from None


@dataclass
class Session:
    """Statements on one schema, in which every cell travels as bytes."""

    connection: Connection
    schema: str
    types: Mapping[str, Mapping[str, str]]  # of each table's columns
    for_update: bool = False

    def select(
        self, table: str, columns: Sequence[str], equal: Mapping[str, str] | None = None
    ) -> Iterator[Sequence[Any]]:
        cells = sql.SQL(", ").join(
            sql.SQL("{}" if self._is_bytes(table, c) else "convert_to({}::text, 'UTF8')").format(
                sql.Identifier(c)
            )
            for c in columns
        )
        query = sql.SQL("SELECT {} FROM {}").format(cells, sql.Identifier(self.schema, table))
        query += _where(equal or {}) + sql.SQL(" FOR UPDATE" if self.for_update else "")
        size = 64 if psycopg.capabilities.has_stream_chunked() else 1
        values = list((equal or {}).values())
        return psycopg.RawCursor(self.connection).stream(query, values, binary=True, size=size)

    def update(self, table: str, values: Mapping[str, bytes], equal: Mapping[str, str]) -> int:
        query = sql.SQL("UPDATE {} SET {}").format(
            sql.Identifier(self.schema, table), _pairs(values, ", ", first=len(equal) + 1)
        )
        cells = [v if self._is_bytes(table, c) else v.decode() for c, v in values.items()]
        return self._run(query + _where(equal), [*equal.values(), *cells])

    def delete(self, table: str, equal: Mapping[str, str]) -> int:
        query = sql.SQL("DELETE FROM {}").format(sql.Identifier(self.schema, table))
        return self._run(query + _where(equal), list(equal.values()))

    def _run(self, query: sql.Composed, values: Sequence[str | bytes]) -> int:
        # Values stay out of the statement, which the server logs when it fails.
        return psycopg.RawCursor(self.connection).execute(query, values).rowcount

    def _is_bytes(self, table: str, column: str) -> bool:
        return self.types[table].get(column) == "bytea"


def _pairs(columns: Iterable[str], joint: str, first: int = 1) -> sql.Composed:
    return sql.SQL(joint).join(
        sql.Identifier(column) + sql.SQL(f" = ${number}")
        for number, column in enumerate(columns, first)
    )


def _where(equal: Mapping[str, str]) -> sql.Composed:
    return sql.SQL(" WHERE " if equal else "") + _pairs(equal, " AND ")
