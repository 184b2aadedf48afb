"""Deletes records from a Chroma folder, and all that it keeps of earlier deletes and edits."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path

from memcat.records import SourceError
from memcat.sources.frameworks.chroma.index import VectorIndex, index_folders
from memcat.sources.frameworks.chroma.queue import applied_up_to, clear_history
from memcat.sources.sqlite import fulltext

FULL_TEXT = "embedding_fulltext_search"
_SEGMENTS = (
    "SELECT r.collection, r.id, v.id FROM segments r JOIN segments v USING (collection)"
    " WHERE r.scope = 'METADATA' AND v.scope = 'VECTOR'"
    " AND r.collection IN (SELECT id FROM collections)"
)


def metadata_tables(connection: sqlite3.Connection) -> list[str]:
    """Only newer releases have the one for lists."""
    names = "'embedding_metadata', 'embedding_metadata_array'"
    query = f"SELECT name FROM sqlite_master WHERE name IN ({names}) ORDER BY name"
    return [name for (name,) in connection.execute(query)]


def abandoned_indexes(connection: sqlite3.Connection, folder: Path) -> Iterator[Path]:
    """Deleting a collection leaves its folder."""
    used = {vectors for _, _, vectors in connection.execute(_SEGMENTS)}
    return (index for index in index_folders(folder) if index.name not in used)


def erase(
    connection: sqlite3.Connection,
    folder: Path,
    rows: Collection[int],
    stale: Collection[tuple[str, str]],
) -> None:
    """Commits the open transaction. `stale` has the collection and id of queued text to drop."""
    run = connection.execute
    segments = run(_SEGMENTS).fetchall()
    for collection, records, _ in segments:
        _require_applied(connection, collection, records)
    connection.executemany("DELETE FROM embeddings WHERE id = ?", [(row,) for row in rows])
    for table in metadata_tables(connection):
        run(f"DELETE FROM {table} WHERE id NOT IN (SELECT id FROM embeddings)")
    run(f"DELETE FROM {FULL_TEXT} WHERE rowid NOT IN (SELECT id FROM embeddings)")
    fulltext.command(connection, FULL_TEXT, "optimize")
    replaced = {}
    for collection, records, vectors in segments:
        index = VectorIndex(folder / vectors)
        query = "SELECT embedding_id FROM embeddings WHERE segment_id = ?"
        live = {name for (name,) in run(query, (records,))}
        replaced[vectors] = clear_history(
            connection,
            collection,
            live=live,
            stale={name for owner, name in stale if owner == collection},
            indexed=index.labels,
            indexed_up_to=applied_up_to(connection, vectors) or index.state.get("max_seq_id") or 0,
        )
        # Before the commit, since a rerun finds a vector only by its record's text.
        index.forget(index.labels.keys() - live)
    queued = run("SELECT DISTINCT substr(topic, -36) FROM embeddings_queue").fetchall()
    for deleted in {collection for (collection,) in queued} - {each[0] for each in segments}:
        clear_history(connection, deleted)
    for index_folder in abandoned_indexes(connection, folder):
        shutil.rmtree(index_folder)
    run("COMMIT")
    # After it, since only then is the queue sure to bring these records' new vectors.
    for vectors, ids in replaced.items():
        if ids:
            VectorIndex(folder / vectors).forget(ids)


def _require_applied(connection: sqlite3.Connection, collection: str, segment: str) -> None:
    query = "SELECT 1 FROM embeddings_queue WHERE seq_id > ? AND substr(topic, -36) = ?"
    if connection.execute(query, (applied_up_to(connection, segment), collection)).fetchone():
        reason = "Chroma was stopped before it had applied all the writes in its queue."
        step = "Let Chroma read each collection once, then run again."
        raise SourceError("unfinished-write", reason, step, retryable=True)
