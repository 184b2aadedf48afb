"""The server's own tables. Times are Unix seconds, except in the ledger."""

from sqlalchemy import BigInteger, Column, Double, Index, MetaData, Table, Text

metadata = MetaData()

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("identity", Text, nullable=False),  # JSON
    Column("created", Double, nullable=False),
    Column("expires", Double, nullable=False),
    Column("revoked", Double),
)

ledger = Table(
    "ledger",
    metadata,
    Column("chain", Text, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    *(
        Column(name, Text, nullable=False)
        for name in ("time", "action", "outcome", "ref", "store", "actor", "rule")
    ),
    Column("previous", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Index("ledger_by_time", "time"),
)

ledger_details = Table(
    "ledger_details",
    metadata,
    Column("chain", Text, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("detail", Text, nullable=False),  # JSON: what and why, which purge may erase
)

ledger_actors = Table(
    "ledger_actors",
    metadata,
    Column("id", Text, primary_key=True),
    Column("identity", Text, nullable=False),  # JSON, which purge may erase
)

ledger_heads = Table(
    "ledger_heads",
    metadata,
    Column("chain", Text, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("hash", Text, nullable=False),
)

restrictions = Table(
    "restrictions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),  # "hold" or "suppression"
    Column("sealed", Text, nullable=False),  # emptied on release
    Column("released", Double),
)

replays = Table(
    "replays",
    metadata,
    Column("key", Text, primary_key=True),
    Column("request", Text, nullable=False),  # a keyed hash of the body
    Column("answer", Text, nullable=False),  # JSON with ids and counts only
    Column("created", Double, nullable=False),
)

scrubs = Table(
    "scrubs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("table_name", Text, nullable=False),  # its deleted rows may still lie on the disk
)
