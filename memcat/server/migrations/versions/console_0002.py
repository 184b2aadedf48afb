"""Who has taken each hold, findings folded and dated, and an index of the notable decisions."""

from alembic import op
from sqlalchemy import Column, Double, Integer, Text, text

revision = "console_0002"
down_revision = "console_0001"
depends_on = "fleet_0001"


def upgrade() -> None:
    op.create_table(
        "fleet_hold_uptake",
        Column("machine", Text, primary_key=True),
        Column("hold", Text, primary_key=True),
        Column("taken", Double),
        Column("abandoned", Double),
    )
    op.create_index("fleet_hold_uptake_by_hold", "fleet_hold_uptake", ["hold"])

    key = ["machine", "store", "check", "rule"]
    op.create_table(
        "fleet_finding_groups",
        *(Column(name, Text, primary_key=True) for name in key),
        Column("rank", Integer, primary_key=True, autoincrement=False),
        Column("findings", Integer, nullable=False),
        Column("since", Double),
    )
    op.create_index("fleet_finding_groups_by_rank", "fleet_finding_groups", ["rank", *key])
    group = 'machine, store, "check", rule, rank'
    op.execute(
        f"INSERT INTO fleet_finding_groups ({group}, findings)"
        f" SELECT {group}, count(*) FROM fleet_findings GROUP BY {group}"
    )

    notable = text(
        "(outcome = 'refuse' OR action NOT IN ('view', 'log-view', 'request-read', 'describe',"
        " 'metrics', 'sync', 'report', 'remember', 'recall'))"
    )
    op.create_index(
        "ledger_notable", "ledger", ["time"], postgresql_where=notable, sqlite_where=notable
    )
