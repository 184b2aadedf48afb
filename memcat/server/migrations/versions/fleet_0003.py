"""The snapshot in which a passage lies."""

from alembic import op
from sqlalchemy import Column, Text

revision = "fleet_0003"
down_revision = "fleet_0002"


def upgrade() -> None:
    op.add_column("fleet_passages", Column("snapshot", Text))
