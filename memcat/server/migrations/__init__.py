"""Brings the schema up to date. Revisions may branch: every head is applied."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import inspect, text

from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.server.database import Database

_FOLDER = Path(__file__).parent
_LOCK = 0x6D656D636174  # any number that all replicas agree on


def upgrade(database: Database) -> None:
    revisions = " ".join(sorted(file.stem for file in _FOLDER.glob("versions/[!_]*.py")))
    with database.read() as connection:
        # Alembic takes longer to import than most commands take to run.
        started = inspect(connection).has_table("settings")
        if started and database.setting(connection, "revisions") == revisions:
            return

    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    with database.write() as connection:
        if database.is_postgres:  # on SQLite the transaction is the lock
            connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        try:
            command.upgrade(config, "heads")
        except CommandError:
            raise UsageError(
                f"The database {database} was set up by a newer memcat or by another program.",
                "Upgrade memcat, or give it a database of its own.",
            ) from None
        database.set_setting(connection, "revisions", revisions)
