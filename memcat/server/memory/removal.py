"""The operations that destroy text. They say which memories go, and the engine erases them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from anyio import from_thread, to_thread
from sqlalchemy import ColumnElement, func, select

from memcat.server.errors import ApiError
from memcat.server.memory import bodies, rows
from memcat.server.memory.call import Call
from memcat.server.memory.rows import Stored
from memcat.server.memory.search import with_copies
from memcat.server.memory.selection import Outcome, Selection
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
    selection = await _select(call, conditions, lambda row: rows.fits(row, asked.filter))
    free, held = selection.free, selection.held
    reason = (asked.reason or "")[:_LONGEST_REASON]
    keep_reason = reason and not any(call.caller.server.rules.flags(reason).values())
    detail = {"reason": reason} if keep_reason else {}
    await call.caller.clear("forget", call.store, detail=detail, held=bool(held and not free))

    outcome = await _change(call, "forget", partial(selection.erase, free), held)
    count = bodies.StoreCount(
        store=call.store, count=len(outcome.changed), error=_faults(outcome, held)
    )
    return bodies.Forgotten(
        forgotten_ids=outcome.changed, stores=[count], hard_delete=True, pending_approval=False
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
    selection = await _select(call, conditions)
    free, held = selection.free, selection.held
    await call.caller.clear("expire", call.store, held=bool(held and not free))

    def apply() -> Outcome:
        if action == "forget":
            return selection.erase(free)
        demoted = {"confidence": memories.c.confidence * _DEMOTION}
        values = {"archived": now} if action == "archive" else demoted
        with call.caller.server.database.write() as connection:
            return Outcome(rows.mark(connection, free, **values))

    outcome = await _change(call, "expire", apply, held)
    return bodies.Expired(
        matched_count=len(outcome.changed),
        action_taken=action,
        stores=[call.store],
        held_count=held,
        error=_faults(outcome),
    )


async def merge(call: Call, asked: bodies.Merge) -> bodies.Merged:
    """Collapse duplicates into one memory. Those that lose are erased."""
    strategy, names = asked.strategy or "keep_canonical", {asked.canonical, *asked.duplicates}
    possible = memories.c.id.in_(names) | memories.c.metadata.contains('"entity_name"')
    selection = await _select(call, [possible], lambda row: not names.isdisjoint(_names(row)))
    free = selection.free
    if selection.held:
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

    outcome = await _change(call, "merge", partial(selection.merge, losers, survivor, values))
    return bodies.Merged(
        canonical=asked.canonical if asked.canonical in _names(survivor) else survivor.id,
        merged_count=len(outcome.changed),
        strategy_used=strategy,
        stores=[call.store],
        error=_faults(outcome),
    )


async def clear_replacement(call: Call, ids: Sequence[str]) -> list[Stored]:
    """The memories that a new one may take the place of. One that is held refuses the call."""
    outdated = await to_thread.run_sync(with_copies, call.caller.server.database, call.store, ids)
    selection = await _select(call, [memories.c.id.in_(outdated)])
    await call.caller.clear("expire", call.store, held=bool(selection.held))
    return selection.free


async def archive(call: Call, outdated: Sequence[Stored]) -> list[str]:
    def apply() -> Outcome:
        with call.caller.server.database.write() as connection:
            return Outcome(rows.mark(connection, outdated, archived=rows.now()))

    return (await _change(call, "expire", apply)).changed


def erase_lapsed(server: Server) -> None:
    """Erase memories past their own `expires_at`. Recall has been leaving them out."""
    lapsed = memories.c.expires <= rows.now()
    with server.database.read() as connection:
        stores = set(connection.scalars(select(memories.c.store).where(lapsed).distinct()))
    # Without its entry, a store's client is unknown, and so is a hold on that client.
    for store in sorted(stores & server.rules.stores.keys()):
        selection = Selection(server, store, [lapsed], _any, partial(scrub, server.database))
        if selection.free:
            entry = partial(server.backend.entry, None, "expire", store=store, rule="expires-at")
            server.ledger.append(entry("intent"))
            server.ledger.append(entry(_ending(selection.erase(selection.free))))


def _any(row: Stored) -> bool:
    return True


async def _select(
    call: Call, conditions: Sequence[ColumnElement[bool]], wanted: Callable[[Stored], bool] = _any
) -> Selection:
    server = call.caller.server
    shared_scrub = partial(from_thread.run, server.scrub)
    return await to_thread.run_sync(Selection, server, call.store, conditions, wanted, shared_scrub)


async def _change(call: Call, action: str, apply: Callable[[], Outcome], held: int = 0) -> Outcome:
    """Apply a cleared change, and record how it ended."""
    caller, server = call.caller, call.caller.server

    def run() -> Outcome:
        outcome = apply()
        facts = {"ref": caller.ref, "store": call.store, "detail": {"count": len(outcome.changed)}}
        ending = _ending(outcome, held)
        server.ledger.append(server.backend.entry(caller.identity, action, ending, **facts))
        return outcome

    return await to_thread.run_sync(run)


def _ending(outcome: Outcome, held: int = 0) -> str:
    if outcome.left:
        return "incomplete"
    if not outcome.scrubbed:
        return "pending"
    return "held" if held else "complete"


def _faults(outcome: Outcome, held: int = 0) -> str | None:
    faults = []
    if held:
        faults.append(f"A legal hold keeps {held} of the matching memories.")
    if outcome.left:
        faults.append(f"{outcome.left} changed meanwhile. Ask again.")
    if not outcome.scrubbed:
        faults.append(_UNSCRUBBED)
    return " ".join(faults) or None


def _names(row: Stored) -> set[str]:
    entity = json.loads(row.metadata).get("entity_name")
    return {row.id, entity} if isinstance(entity, str) else {row.id}


def _surest(candidates: Iterable[Stored]) -> Stored:
    return max(candidates, key=lambda row: row.confidence)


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
