"""Deleted rows linger in free pages, indexes and logs until the database is made to drop them."""

from __future__ import annotations

import secrets

from sqlalchemy import Connection, Table, delete, insert, inspect, select, text
from sqlalchemy.exc import DBAPIError

from memcat.server.database import Database
from memcat.server.tables import scrubs

# Rewriting a Postgres table locks it, so only a purge does that to a larger one.
QUICK_REWRITE_BYTES = 64 * 2**20


def owe_scrub(connection: Connection, table: Table) -> None:
    """Call this in the transaction that erases, so that a crash cannot skip the scrub."""
    connection.execute(insert(scrubs).values(id=secrets.token_hex(8), table_name=table.name))


def scrub(database: Database, *, thorough: bool = False) -> bool:
    """Do what is owed. False if the database was too busy, and it is still owed."""
    try:
        with database.read() as connection:
            owed = {row.id: row.table_name for row in connection.execute(select(scrubs))}
            if not owed:
                return True
            tables = set(owed.values())
            if database.is_postgres:
                done = all(_vacuum_postgres(connection, table, thorough) for table in tables)
            else:
                done = _vacuum_sqlite(connection, tables)
        if done:
            with database.write() as connection:
                connection.execute(delete(scrubs).where(scrubs.c.id.in_(list(owed)[:10_000])))
        return done
    except DBAPIError:
        return False


def _vacuum_sqlite(connection: Connection, tables: set[str]) -> bool:
    for index in (f"{table}_fts" for table in tables):
        if inspect(connection).has_table(index):
            connection.exec_driver_sql(f"INSERT INTO {index}({index}) VALUES ('rebuild')")
    connection.exec_driver_sql("VACUUM")
    return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]


def _vacuum_postgres(connection: Connection, table: str, thorough: bool) -> bool:
    facts = text("SELECT pg_total_relation_size(:table), pg_relation_filenode(:table)")
    size, file = connection.execute(facts, {"table": table}).one()
    if size > QUICK_REWRITE_BYTES and not thorough:
        connection.exec_driver_sql(f"VACUUM (INDEX_CLEANUP ON) {table}")
        return True
    if not _outwait_older_transactions(connection):
        return False
    connection.exec_driver_sql("SET lock_timeout = '5s'")
    try:
        connection.exec_driver_sql(f"VACUUM FULL {table}")
    finally:
        connection.exec_driver_sql("RESET lock_timeout")
    # For a role that does not own the table, VACUUM only warns.
    return bool(connection.execute(facts, {"table": table}).one()[1] != file)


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
