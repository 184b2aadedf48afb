"""The catalog's tables. A released migration never changes; a new one is added at the end."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator

from sqlite_utils import Database


def m001_initial(database: Database) -> Iterator[str]:
    table = database.create_table_sql
    yield table("stores", {"id": str, "home": str, "store": str}, pk=("home", "id"))
    hold = dict.fromkeys(("id", "kind", "target", "sealed", "origin", "created"), str)
    yield table("holds", hold, pk="id")
    yield table("suppressions", dict.fromkeys(("id", "sealed", "created"), str), pk="id")
    chained = ("time", "action", "outcome", "ref", "store", "actor", "rule", "previous", "hash")
    place = {"chain": str, "seq": int}
    yield table("ledger", place | dict.fromkeys(chained, str), pk=("chain", "seq"))
    yield table("ledger_details", place | {"detail": str}, pk=("chain", "seq"))
    yield table("ledger_heads", place | {"hash": str}, pk="chain")


def m002_past_holds(database: Database) -> Iterator[str]:
    yield database.create_table_sql("past_holds", {"sealed": str})


MIGRATIONS = (m001_initial, m002_past_holds)


def migrate(connection: sqlite3.Connection) -> None:
    """All steps and the version in one transaction, since two commands may start at once."""
    database = Database(memory=True)
    connection.execute("BEGIN IMMEDIATE")
    done = connection.execute("PRAGMA user_version").fetchone()[0]
    for migration in MIGRATIONS[done:]:
        for statement in migration(database):
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    connection.execute("COMMIT")
