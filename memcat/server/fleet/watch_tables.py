"""What the server has seen over time, which no single report says."""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from memcat.server.tables import metadata

hold_uptake = Table(
    "fleet_hold_uptake",
    metadata,
    Column("machine", Text, primary_key=True),
    Column("hold", Text, primary_key=True),
    Column("taken", Double),  # none while it has only been offered
    Column("abandoned", Double),  # when the laptop last left the fleet under it
    Index("fleet_hold_uptake_by_hold", "hold"),
)

# The findings of one rule in one store, folded into a row.
finding_groups = Table(
    "fleet_finding_groups",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("machine", "store", "check", "rule")),
    Column("rank", Integer, primary_key=True, autoincrement=False),
    Column("findings", Integer, nullable=False),
    Column("since", Double),  # none if it was reported before dates were kept
    Index("fleet_finding_groups_by_rank", "rank", "machine", "store", "check", "rule"),
)
