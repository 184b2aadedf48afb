"""A request's history, duplicates and outcome, and which passages are copies of each other."""

import json

from alembic import op
from sqlalchemy import Column, Text, text

revision = "fleet_0002"
down_revision = "fleet_0001"


def upgrade() -> None:
    for name in ("history", "duplicates", "outcome"):
        op.add_column("fleet_requests", Column(name, Text))
    op.add_column("fleet_passages", Column("digest", Text))
    op.execute("UPDATE fleet_passages SET digest = id")  # sealed, so each stands for itself
    connection = op.get_bind()
    combined = text("SELECT request, signed FROM fleet_receipts WHERE machine = ''")
    for request, signed in connection.execute(combined).all():
        receipt = json.loads(signed)
        outcome = "cancelled" if receipt["cancelled"] else receipt["status"]
        connection.execute(
            text("UPDATE fleet_requests SET outcome = :outcome WHERE id = :id"),
            {"outcome": outcome, "id": request},
        )
