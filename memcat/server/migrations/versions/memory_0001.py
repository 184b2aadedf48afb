"""Team memory and its full-text index."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, Text, text

revision = "memory_0001"
down_revision = "core_0001"

_PERSONAL = ("content", "words", "agent_id", "user_id", "source", "metadata", "authors")
_ADD = "INSERT INTO memories_fts(rowid, words) VALUES (new.seq, new.words);"
_DROP = (
    "INSERT INTO memories_fts(memories_fts, rowid, words) VALUES ('delete', old.seq, old.words);"
)
_SQLITE = (
    "CREATE VIRTUAL TABLE memories_fts"
    " USING fts5(words, content=memories, content_rowid=seq, tokenize='porter ascii')",
    f"CREATE TRIGGER memories_added AFTER INSERT ON memories BEGIN {_ADD} END",
    f"CREATE TRIGGER memories_deleted AFTER DELETE ON memories BEGIN {_DROP} END",
    f"CREATE TRIGGER memories_edited AFTER UPDATE OF words ON memories BEGIN {_DROP} {_ADD} END",
)
_POSTGRES = (
    # English stems without the stop words, among which are names such as Will and Don.
    "CREATE TEXT SEARCH DICTIONARY memcat_stems (TEMPLATE = snowball, LANGUAGE = english)",
    "CREATE TEXT SEARCH CONFIGURATION memcat (COPY = simple)",
    "ALTER TEXT SEARCH CONFIGURATION memcat ALTER MAPPING FOR asciiword WITH memcat_stems",
    "ALTER TABLE memories"
    " ADD stems tsvector GENERATED ALWAYS AS (to_tsvector('memcat', words)) STORED",
    "CREATE INDEX memories_by_stem ON memories USING gin (stems)",
    # The planner's statistics would keep sample values after they are erased.
    *(f"ALTER TABLE memories ALTER {name} SET STATISTICS 0" for name in (*_PERSONAL, "stems")),
)


def upgrade() -> None:
    op.create_table(
        "memories",
        Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        *(Column(name, Text, nullable=False) for name in ("store", "type", *_PERSONAL)),
        Column("confidence", Double, nullable=False),
        Column("version", Integer, nullable=False),
        Column("created", BigInteger, nullable=False),
        *(Column(name, BigInteger) for name in ("expires", "recalled", "archived")),
    )
    op.create_index("memories_by_store", "memories", ["store", "seq"])
    timed = text("expires IS NOT NULL")
    op.create_index(
        "memories_by_expiry", "memories", ["expires"], sqlite_where=timed, postgresql_where=timed
    )
    for statement in _POSTGRES if op.get_bind().dialect.name == "postgresql" else _SQLITE:
        op.execute(statement)
