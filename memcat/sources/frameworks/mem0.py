"""What Mem0 derives from a memory and keeps elsewhere: its entities and its history."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from memcat.env import Env
from memcat.model import Problem
from memcat.records import Change, Hint, Reach, Record, Source
from memcat.sources.ownership import json_object, owned_by


def mem0_folder(env: Env) -> Path:
    return env.variable("MEM0_DIR") or env.home / ".mem0"


def payload_of(record: Record) -> dict[str, Any]:
    """Empty unless the record is a memory or an entity."""
    return next((json_object(p.content) for p in record.parts if p.field == "payload"), {})


def linked_memories(record: Record) -> list[str]:
    linked = payload_of(record).get("linked_memory_ids")
    return [str(memory) for memory in linked] if isinstance(linked, list) else []


def mem0_related_changes(
    reach: Reach,
    path_is_ours: Callable[[str], bool],
    vectors: Callable[[Hint], Iterable[object]],
    histories: Iterable[Source],
) -> Iterator[Change | Problem]:
    """The history of each deleted memory, and the entities that only such memories mention."""
    planned = {_identity(change.record) for change in reach.changes}
    deleted = {
        change.record.where["memory"]: change.record
        for change in reach.changes
        if change.delete and path_is_ours(change.record.path)
        if "memory" in change.record.where
    }
    if not deleted:
        return
    # An entity has the scope of its memories, which narrows the search for it.
    scopes = {scope for record in deleted.values() for scope in _scopes(record)}
    for found in vectors(owned_by(scopes)):
        if isinstance(found, Record) and _identity(found) not in planned:
            linked = set(linked_memories(found))
            if linked and linked <= deleted.keys():
                yield Change(found, delete=True, reason="Only erased memories mention this entity.")
    for history in histories:
        for found in history.records(Hint()):
            if isinstance(found, Problem):
                yield found
            elif (
                isinstance(found, Record)
                and found.where.get("memory") in deleted
                and _identity(found) not in planned
            ):
                yield Change(found, delete=True, reason="It is the history of an erased memory.")


def _scopes(record: Record) -> list[str]:
    payload = payload_of(record)
    return [*record.owners, *(str(payload[n]) for n in ("agent_id", "run_id") if payload.get(n))]


def _identity(record: Record) -> tuple[str, str]:
    return record.path, repr(record.where)
