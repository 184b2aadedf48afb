"""The console's sessions, and indexes for the filters of its decision log."""

from alembic import op
from sqlalchemy import Column, Double, Text, text

revision = "console_0001"
down_revision = "core_0001"


def upgrade() -> None:
    op.create_table(
        "console_sessions",
        Column("digest", Text, primary_key=True),
        Column("sealed", Text, nullable=False),
        Column("created", Double, nullable=False),
        Column("used", Double, nullable=False),
    )
    # Partial, so that the busiest entries cost no more to write. Those are quick to find by time.
    for name, columns, rare in (
        ("ledger_refusals", ["time"], "outcome = 'refuse'"),
        ("ledger_by_action", ["action", "time"], "action NOT IN ('remember', 'recall', 'sync')"),
    ):
        where = text(rare)
        op.create_index(name, "ledger", columns, postgresql_where=where, sqlite_where=where)
