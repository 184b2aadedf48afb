"""The operations that destroy text. Each leaves what a hold covers, and scrubs after itself."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, func

from memcat.server.errors import ApiError
from memcat.server.memory import bodies, rows
from memcat.server.memory.call import Call
from memcat.server.memory.rows import Stored
from memcat.server.memory.tables import memories
from memcat.server.replica import Server
from memcat.server.scrubbing import scrub

_DEMOTION = 0.25
_LONGEST_REASON = 500
_UNSCRUBBED = "Deleted, but the database was too busy to drop the bytes. It retries each minute."


async def forget(call: Call, asked: bodies.Forget) -> bodies.Forgotten:
    """Erase memories for good: those that fit all of ids, user_id and filter."""
    conditions: list[ColumnElement[bool]] = [memories.c.id.in_(asked.ids)] if asked.ids else []
    if asked.user_id:
        conditions.append(memories.c.user_id == asked.user_id)
    free, held = await _select(call, conditions, lambda row: rows.fits(row, asked.filter))
    reason = (asked.reason or "")[:_LONGEST_REASON]
    keep_reason = reason and not any(call.caller.server.rules.flags(reason).values())
    detail = {"reason": reason} if keep_reason else {}
    await call.caller.clear("forget", call.store, detail=detail, held=bool(held and not free))

    gone = await _change(call, "forget", lambda connection: rows.erase(connection, free), held)
    faults = []
    if held:
        faults.append(f"A legal hold keeps {len(held)} of the matching memories.")
    if len(gone) < len(free):
        faults.append(f"{len(free) - len(gone)} changed meanwhile. Ask again.")
    if not await call.caller.server.scrub():
        faults.append(_UNSCRUBBED)
    count = bodies.StoreCount(store=call.store, count=len(gone), error=" ".join(faults) or None)
    return bodies.Forgotten(
        forgotten_ids=gone, stores=[count], hard_delete=True, pending_approval=False
    )


async def expire(call: Call, asked: bodies.Expire) -> bodies.Expired:
    """Erase, archive or demote every memory in the store that fits all of a policy."""
    policy, action, now = (
        asked.policy or bodies.ExpirePolicy(),
        asked.action or "forget",
        rows.now(),
    )
    conditions = []
    if policy.older_than_days:
        conditions.append(memories.c.created <= now - policy.older_than_days * rows.DAY)
    if policy.type:
        conditions.append(memories.c.type == policy.type)
    if policy.confidence_below is not None:
        conditions.append(memories.c.confidence < policy.confidence_below)
    if policy.no_recall_in_days:
        last_used = func.coalesce(memories.c.recalled, memories.c.created)
        conditions.append(last_used <= now - policy.no_recall_in_days * rows.DAY)
    if action != "forget":
        conditions.append(memories.c.archived.is_(None))
    free, held = await _select(call, conditions)
    await call.caller.clear("expire", call.store, held=bool(held and not free))

    def apply(connection: Connection) -> list[str]:
        if action == "archive":
            return rows.mark(connection, free, archived=now)
        if action == "demote":
            return rows.mark(connection, free, confidence=memories.c.confidence * _DEMOTION)
        return rows.erase(connection, free)

    changed = await _change(call, "expire", apply, held)
    await call.caller.server.scrub()
    return bodies.Expired(
        matched_count=len(changed), action_taken=action, stores=[call.store], held_count=len(held)
    )


async def merge(call: Call, asked: bodies.Merge) -> bodies.Merged:
    """Collapse duplicates into one memory. Those that lose are erased."""
    strategy, names = asked.strategy or "keep_canonical", {asked.canonical, *asked.duplicates}
    possible = memories.c.id.in_(names) | memories.c.metadata.contains('"entity_name"')
    free, held = await _select(call, [possible], lambda row: not names.isdisjoint(_names(row)))
    if held:
        await call.caller.clear("merge", call.store, held=True)
    canonical = [row for row in free if asked.canonical in _names(row)]
    if not canonical:
        raise ApiError(404, "not-found", "No memory has the canonical id or entity_name.")

    losers = [row for row in free if asked.canonical not in _names(row)]
    survivor, values, flags = _surest(canonical), {}, {}
    if losers and strategy == "keep_highest_confidence":
        best = _surest([survivor, *losers])
        if best is not survivor:
            survivor, losers = best, [row for row in free if row is not best]
    elif losers and strategy == "merge_content":
        values = _combined(survivor, losers)
        flags = await call.screen(values["content"], metadata=json.loads(values["metadata"]))
    await call.caller.clear("merge", call.store, detail=None, **flags)

    def apply(connection: Connection) -> list[str]:
        # Unchanged rows only: text that a purge cut meanwhile must not come back.
        kept = rows.edit(connection, survivor, **values)
        gone = rows.erase(connection, losers)
        if not kept or len(gone) < len(losers):
            raise ApiError(409, "conflict", "These memories changed meanwhile. Ask again.")
        return gone

    if losers:
        await _change(call, "merge", apply)
        await call.caller.server.scrub()
    winner = asked.canonical if asked.canonical in _names(survivor) else survivor.id
    return bodies.Merged(
        canonical=winner, merged_count=len(losers), strategy_used=strategy, stores=[call.store]
    )


def erase_lapsed(server: Server) -> None:
    """Erase memories past their own `expires_at`. Recall has been leaving them out."""
    rules = server.rules
    lapsed: dict[str, list[Stored]] = {}
    for row in rows.each(server.database, memories.c.expires <= rows.now()):
        # Without its entry, a store's client is unknown, and so is a hold on that client.
        if row.store in rules.stores and not rules.keeps(row.store, rows.text_of(row)):
            lapsed.setdefault(row.store, []).append(row)
    for store, of_store in lapsed.items():
        entry = server.backend.entry(None, "expire", "complete", store=store, rule="expires-at")
        with server.ledger.recording([entry]) as connection:
            rows.erase(connection, of_store)
    if lapsed:
        scrub(server.database)


async def _select(
    call: Call,
    conditions: Sequence[ColumnElement[bool]],
    wanted: Callable[[Stored], bool] = lambda row: True,
) -> tuple[list[Stored], list[Stored]]:
    """The matches that may change, and those that a hold keeps."""
    server = call.caller.server

    def read() -> tuple[list[Stored], list[Stored]]:
        free: list[Stored] = []
        held: list[Stored] = []
        in_store = rows.each(server.database, memories.c.store == call.store, *conditions)
        for row in filter(wanted, in_store):
            (held if server.rules.keeps(call.store, rows.text_of(row)) else free).append(row)
        return free, held

    return await asyncio.to_thread(read)


async def _change(
    call: Call, action: str, apply: Callable[[Connection], list[str]], held: Sequence[Stored] = ()
) -> list[str]:
    """Apply a cleared change, and record how it ended."""
    caller, server = call.caller, call.caller.server

    def run() -> list[str]:
        with server.database.write() as connection:
            changed = apply(connection)
        outcome, detail = "held" if held else "complete", {"count": len(changed)}
        facts = {"ref": caller.ref, "store": call.store, "detail": detail}
        server.ledger.append(server.backend.entry(caller.identity, action, outcome, **facts))
        return changed

    return await asyncio.to_thread(run)


def _names(row: Stored) -> set[str]:
    entity = json.loads(row.metadata).get("entity_name")
    return {row.id, entity} if isinstance(entity, str) else {row.id}


def _surest(run_prefilter: Iterable[Stored]) -> Stored:
    return max(run_prefilter, key=lambda row: row.confidence)


def _combined(survivor: Stored, losers: Sequence[Stored]) -> dict[str, Any]:
    everyone = [survivor, *losers]
    # One person's text under another's user_id would outlive that person's erasure.
    people = {row.user_id for row in everyone if row.user_id}
    if len(people) > 1:
        raise ApiError(409, "conflict", "These memories have different user_ids, so stay apart.")
    metadata: dict[str, Any] = {}
    for row in (*losers, survivor):
        metadata |= json.loads(row.metadata)
    return {
        "content": "\n\n".join(dict.fromkeys(row.content for row in everyone)),
        "user_id": min(people, default=""),
        "metadata": rows.as_json(metadata),
        "authors": rows.as_json([author for row in everyone for author in json.loads(row.authors)]),
        "confidence": _surest(everyone).confidence,
    }
