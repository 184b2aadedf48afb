"""Settings, tokens, the ledger, holds and suppressions, and what makes retries safe."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Text

revision = "core_0001"
down_revision = None


def _key(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def _position() -> list[Column[Any]]:
    return [_key("chain"), Column("seq", BigInteger, primary_key=True, autoincrement=False)]


def upgrade() -> None:
    op.create_table("settings", _key("name"), *_texts("value"))
    op.create_table(
        "tokens",
        _key("id"),
        Column("digest", Text, nullable=False, unique=True),
        *_texts("identity"),
        Column("created", Double, nullable=False),
        Column("expires", Double, nullable=False),
        Column("revoked", Double),
    )
    chained = _texts("time", "action", "outcome", "ref", "store", "actor", "rule")
    op.create_table("ledger", *_position(), *chained, *_texts("previous", "hash"))
    op.create_index("ledger_by_time", "ledger", ["time"])
    op.create_table("ledger_details", *_position(), *_texts("detail"))
    op.create_table("ledger_actors", _key("id"), *_texts("identity"))
    op.create_table(
        "ledger_heads", _key("chain"), Column("seq", BigInteger, nullable=False), *_texts("hash")
    )
    op.create_table(
        "restrictions", _key("id"), *_texts("kind", "sealed"), Column("released", Double)
    )
    op.create_table(
        "replays",
        _key("key"),
        *_texts("request", "answer"),
        Column("created", Double, nullable=False),
    )
    op.create_table("scrubs", _key("id"), *_texts("table_name"))
    if op.get_bind().dialect.name == "postgresql":
        # The planner's statistics would keep sample values after they are erased.
        op.execute("ALTER TABLE ledger_details ALTER detail SET STATISTICS 0")
        op.execute("ALTER TABLE ledger_actors ALTER identity SET STATISTICS 0")
        op.execute("ALTER TABLE tokens ALTER identity SET STATISTICS 0")
