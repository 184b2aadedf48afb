"""Local Qdrant: a folder of collections, each a SQLite file of pickled points."""

from __future__ import annotations

import base64
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcat.plugin import (
    Record,
    Row,
    SqliteSource,
    Store,
    Table,
    Undecodable,
    describe_memory,
    paths_in,
    read_pickle,
    read_rows,
)


def qdrant_folders(folder: Path) -> list[Path]:
    markers = [*paths_in(folder, "collection"), *paths_in(folder, "*/collection")]
    return [marker.parent for marker in markers if collections(marker.parent)]


def collections(folder: Path) -> list[Path]:
    files = sorted(paths_in(folder, "collection/*/storage.sqlite"))
    return [file for file in files if file.parent.name != "mem0migrations"]


def shares_a_memory(folder: Path, histories: list[Path]) -> bool:
    """Whether one of these histories was written together with this Qdrant folder."""
    if not histories:
        return False
    for file in collections(folder):
        for (key,) in read_rows(file, "SELECT id FROM points ORDER BY rowid DESC LIMIT 20"):
            query = "SELECT 1 FROM history WHERE memory_id = ? LIMIT 1"
            if any(read_rows(history, query, [_point_id(key)]) for history in histories):
                return True
    return False


def _point_id(key: str) -> str:
    try:
        return str(read_pickle(base64.b64decode(key)))
    except (Undecodable, ValueError, TypeError):
        return str(key)


class Collection(SqliteSource):
    """One collection of local Qdrant, whose points are pickles."""

    def __init__(self, store: Store, path: Path) -> None:
        points = Table("memory", columns=("point",), editing="whole")
        super().__init__(store, path, kind="memory", tables={"points": points})

    def describe(self, record: Record, row: Row) -> Record:
        point = row.get("point")
        if isinstance(point, bytes):
            with suppress(Undecodable, RecursionError, ValueError):  # it is then searched as bytes
                describe_memory(record, _point_id(str(row["id"])), _payload(read_pickle(point)))
        return record


def _payload(point: Any) -> dict[str, Any]:
    states = [s for s in point if isinstance(s, dict)] if isinstance(point, list) else []
    for state in states:
        fields = state.get("__dict__", state)
        if isinstance(fields, dict) and isinstance(payload := fields.get("payload"), dict):
            return payload
    raise Undecodable
