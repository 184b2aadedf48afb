"""Stems and tags that memcat makes itself, and a place for each memory's vector."""

from alembic import op
from sqlalchemy import ARRAY, REAL, Column, LargeBinary, Text, text

from memcat.server.memory.indexing import indexed

revision = "memory_0002"
down_revision = "memory_0001"

_ADD = "INSERT INTO memories_fts(rowid, words) VALUES (new.seq, new.words);"
_DROP = (
    "INSERT INTO memories_fts(memories_fts, rowid, words) VALUES ('delete', old.seq, old.words);"
)
_BEFORE = {
    "sqlite": (
        *(f"DROP TRIGGER memories_{name}" for name in ("added", "deleted", "edited")),
        "DROP TABLE memories_fts",
    ),
    "postgresql": (
        "ALTER TABLE memories DROP stems",
        "DROP TEXT SEARCH CONFIGURATION memcat",
        "DROP TEXT SEARCH DICTIONARY memcat_stems",
    ),
}
_AFTER = {
    "sqlite": (
        "CREATE VIRTUAL TABLE memories_fts USING fts5(words, content=memories,"
        " content_rowid=seq, tokenize=ascii, detail=none, columnsize=0)",
        "INSERT INTO memories_fts(memories_fts) VALUES ('rebuild')",
        f"CREATE TRIGGER memories_added AFTER INSERT ON memories BEGIN {_ADD} END",
        f"CREATE TRIGGER memories_deleted AFTER DELETE ON memories BEGIN {_DROP} END",
        f"CREATE TRIGGER memories_edited AFTER UPDATE OF words ON memories BEGIN {_DROP}{_ADD} END",
    ),
    "postgresql": (
        "ALTER TABLE memories ADD stems tsvector GENERATED ALWAYS AS"
        " (array_to_tsvector(array_remove(string_to_array(words, ' '), ''))) STORED",
        # Each search reads all of the index's pending list.
        "CREATE INDEX memories_by_stem ON memories USING gin (stems)"
        " WITH (gin_pending_list_limit = 256)",
        # The planner's statistics would keep sample values after they are erased.
        "ALTER TABLE memories ALTER stems SET STATISTICS 0, ALTER vector SET STATISTICS 0",
    ),
}


def upgrade() -> None:
    dialect = op.get_bind().dialect.name
    for statement in _BEFORE[dialect]:
        op.execute(statement)
    _index_anew()
    vector = LargeBinary().with_variant(ARRAY(REAL), "postgresql")
    op.add_column("memories", Column("vector", vector))
    op.add_column("memories", Column("embedder", Text))
    op.create_index("memories_by_age", "memories", ["store", "created"])
    waiting = text("embedder IS NULL")
    op.create_index(
        "memories_to_embed", "memories", ["seq"], sqlite_where=waiting, postgresql_where=waiting
    )
    for statement in _AFTER[dialect]:
        op.execute(statement)


def _index_anew() -> None:
    connection, last = op.get_bind(), 0
    read = text("SELECT * FROM memories WHERE seq > :last ORDER BY seq LIMIT 1000")
    write = text("UPDATE memories SET words = :words WHERE seq = :seq")
    while page := connection.execute(read, {"last": last}).mappings().all():
        connection.execute(write, [{"seq": row["seq"], "words": indexed(row)} for row in page])
        last = page[-1]["seq"]
