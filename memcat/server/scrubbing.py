"""Deleted rows linger in free pages, indexes and logs until the database is made to drop them."""

from __future__ import annotations

import secrets
import time

from sqlalchemy import Connection, Table, delete, insert, inspect, select, text
from sqlalchemy.exc import DBAPIError

from memcat.server.database import Database
from memcat.server.tables import scrubs

# Rewriting a table locks it, so only a purge does that to a larger one.
QUICK_REWRITE_BYTES = 64 * 2**20
_REWRITE = "rewrite-"  # a debt that only a thorough scrub pays


def owe_scrub(connection: Connection, table: Table) -> None:
    """Call this in the transaction that erases, so that a crash cannot skip the scrub."""
    connection.execute(insert(scrubs).values(id=secrets.token_hex(8), table_name=table.name))


def scrub(database: Database, *, thorough: bool = False) -> bool:
    """Do what is owed. False if the database was too busy, and it is still owed."""
    due = select(scrubs) if thorough else select(scrubs).where(~scrubs.c.id.startswith(_REWRITE))
    try:
        with database.read() as connection:
            owed = {row.id: row.table_name for row in connection.execute(due)}
            if not owed:
                return True
            tables, later = set(owed.values()), set()
            if database.is_postgres:
                later = {table for table in tables if not thorough and _is_large(connection, table)}
                for table in later:
                    connection.exec_driver_sql(f"VACUUM (INDEX_CLEANUP ON) {table}")
                done = all(_rewrite_postgres(connection, table) for table in tables - later)
            else:
                done = _scrub_sqlite(connection, tables, thorough)
        if done:
            with database.write() as connection:
                connection.execute(delete(scrubs).where(scrubs.c.id.in_(list(owed)[:10_000])))
                rest = [{"id": _REWRITE + table, "table_name": table} for table in sorted(later)]
                database.insert_many(connection, scrubs, rest, "ON CONFLICT DO NOTHING")
        return done
    except DBAPIError:
        return False


def awaits_rewrite(database: Database, table: Table) -> bool:
    with database.read() as connection:
        debt = select(scrubs.c.id).where(scrubs.c.id == _REWRITE + table.name)
        return connection.scalar(debt) is not None


def _scrub_sqlite(connection: Connection, tables: set[str], thorough: bool) -> bool:
    run = connection.exec_driver_sql
    size = run("PRAGMA page_count").scalar_one() * run("PRAGMA page_size").scalar_one()
    rewrite = thorough or size <= QUICK_REWRITE_BYTES  # `secure_delete` has zeroed the rows anyway
    for index in (f"{table}_fts" for table in tables):
        if inspect(connection).has_table(index):
            run(f"INSERT INTO {index}({index}) VALUES ('{'rebuild' if rewrite else 'optimize'}')")
    if rewrite:
        run("VACUUM")
    # A checkpoint that meets another process's checkpoint gives up without waiting.
    for _ in range(3):
        if not run("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
            return True
        time.sleep(0.2)
    return False


def _is_large(connection: Connection, table: str) -> bool:
    size = connection.scalar(text("SELECT pg_total_relation_size(:table)"), {"table": table})
    return bool(size > QUICK_REWRITE_BYTES)


def _rewrite_postgres(connection: Connection, table: str) -> bool:
    file = text("SELECT pg_relation_filenode(:table)").bindparams(table=table)
    before = connection.scalar(file)
    if not _outwait_older_transactions(connection):
        return False
    # A pooler would hand a lasting setting to other clients, and VACUUM takes no local one.
    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '5s'; LOCK {table}")
    connection.exec_driver_sql(f"VACUUM FULL {table}")
    # For a role that does not own the table, VACUUM only warns.
    return bool(connection.scalar(file) != before)


def _outwait_older_transactions(connection: Connection) -> bool:
    """A rewrite copies the deleted rows that any open transaction might still see."""
    now = connection.scalar(text("SELECT xid(pg_snapshot_xmax(pg_current_snapshot()))::text"))
    older = text(
        "SELECT count(*) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        " AND backend_type <> 'autovacuum worker'"
        " AND greatest(age(backend_xmin), age(backend_xid)) > age(CAST(:now AS xid))"
    )
    for _ in range(50):
        if not connection.scalar(older, {"now": now}):
            return True
        connection.exec_driver_sql("SELECT pg_sleep(0.1)")
    return False
