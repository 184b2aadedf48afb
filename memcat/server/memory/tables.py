"""Times are Unix milliseconds, as on the wire. Each database adds its own index on `words`."""

from sqlalchemy import (
    ARRAY,
    REAL,
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from memcat.server.tables import metadata

memories = Table(
    "memories",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    *(
        Column(name, Text, nullable=False)
        for name in ("store", "type", "content", "words", "agent_id", "user_id", "source")
    ),
    Column("metadata", Text, nullable=False),  # JSON
    Column("authors", Text, nullable=False),  # JSON: who wrote it and from where, by the token
    Column("confidence", Double, nullable=False),
    Column("version", Integer, nullable=False),  # rises whenever its text changes
    Column("created", BigInteger, nullable=False),
    Column("expires", BigInteger),
    Column("recalled", BigInteger),
    Column("archived", BigInteger),
    # In the memory's own row, so whatever erases and scrubs the one does so to the other.
    Column("vector", LargeBinary().with_variant(ARRAY(REAL), "postgresql")),
    Column("embedder", Text),  # the model that made the vector
    Index("memories_by_store", "store", "seq"),
    Index("memories_by_age", "store", "created"),
)

TEXTS = ("content", "metadata", "source", "user_id", "agent_id", "authors")
