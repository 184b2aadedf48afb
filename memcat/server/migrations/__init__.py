"""Brings the schema up to date. Revisions may branch: every head is applied."""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import Connection, text

from memcat.model import UsageError

_FOLDER = Path(__file__).parent
_LOCK = 0x6D656D636174  # any number that all replicas agree on


def revisions() -> str:
    return " ".join(sorted(file.stem for file in _FOLDER.glob("versions/[!_]*.py")))


def upgrade(connection: Connection, database_name: str) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    if connection.dialect.name == "postgresql":  # on SQLite the transaction is the lock
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    try:
        command.upgrade(config, "heads")
    except CommandError:
        raise UsageError(
            f"The database {database_name} was set up by a newer memcat or by another program.",
            "Upgrade memcat, or give it a database of its own.",
        ) from None
