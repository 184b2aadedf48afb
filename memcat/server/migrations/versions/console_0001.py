"""The console's sessions."""

from alembic import op
from sqlalchemy import Column, Double, Text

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
