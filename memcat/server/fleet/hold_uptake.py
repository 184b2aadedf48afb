"""Which laptops have taken each hold, and which left the fleet while it was in force."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, update

from memcat.catalog.holds import Hold
from memcat.policy.decide import Identity
from memcat.server.backend import Backend
from memcat.server.database import Database
from memcat.server.errors import ApiError
from memcat.server.fleet.browsing import machine_names
from memcat.server.fleet.machines import ACTIVE, LAPTOP
from memcat.server.fleet.paging import Item, Page, moment, paginate, window
from memcat.server.fleet.tables import machines
from memcat.server.fleet.watch_tables import hold_uptake as uptake

TAKEN, ABANDONED = "hold-taken", "hold-abandoned"  # in the ledger
_SEALED = ("reason", "subjects", "release_reason")


def offer(database: Database, laptop: str, holds: Sequence[Hold]) -> None:
    """These holds go out with a check-in. They count as taken once the laptop reports."""
    if not holds:
        return
    with database.read() as connection:
        known = set(connection.scalars(select(uptake.c.hold).where(uptake.c.machine == laptop)))
    if new := [{"hold": hold.id, "machine": laptop} for hold in holds if hold.id not in known]:
        with database.write() as connection:
            database.insert_many(connection, uptake, new, "ON CONFLICT DO NOTHING")


def confirm(backend: Backend, laptop: str) -> None:
    """A laptop reports only after it has saved the holds of its check-in."""
    offered = (uptake.c.machine == laptop) & uptake.c.taken.is_(None)
    with backend.database.read() as connection:
        holds = list(connection.scalars(select(uptake.c.hold).where(offered)))
    if holds:
        who = Identity(laptop, role="laptop")
        entries = [backend.entry(who, TAKEN, "complete", detail={"hold": hold}) for hold in holds]
        with backend.ledger.recording(entries) as connection:
            these = update(uptake).where(offered, uptake.c.hold.in_(holds))
            connection.execute(these.values(taken=time.time()))


def abandon(backend: Backend, laptop: str, holds: Sequence[Hold]) -> None:
    """The laptop leaves, and stops enforcing these. The mark stays even if it comes back."""
    who, left = Identity(laptop, role="laptop"), {"abandoned": time.time()}
    entries = [backend.entry(who, ABANDONED, "complete", detail={"hold": h.id}) for h in holds]
    with backend.ledger.recording(entries) as connection:
        for hold in holds:
            row = backend.database.insert(uptake).values(hold=hold.id, machine=laptop, **left)
            connection.execute(
                row.on_conflict_do_update(index_elements=["machine", "hold"], set_=left)
            )


def list_holds(backend: Backend, page: int, size: int, *, past: bool, with_person: bool) -> Page:
    """Newest first."""
    holds = backend.restrictions.past_holds() if past else backend.restrictions.holds()
    found, offset, size = window(len(holds), page, size)
    shown = sorted(holds, key=lambda hold: hold.created, reverse=True)[offset : offset + size]
    with backend.database.read() as connection:
        return {**found, "items": _described(connection, shown, with_person)}


def show_hold(backend: Backend, hold_id: str, page: int, size: int, *, with_person: bool) -> Item:
    in_force = [hold for hold in backend.restrictions.holds() if hold.id == hold_id]
    found = in_force or [hold for hold in backend.restrictions.past_holds() if hold.id == hold_id]
    if not found:
        raise ApiError(404, "not-found", "There is no record of such a hold.")
    with backend.database.read() as connection:
        [hold] = _described(connection, found[:1], with_person)
        return {"hold": hold, **_laptops(connection, found[0], page, size, in_force=bool(in_force))}


def _described(connection: Connection, holds: Sequence[Hold], with_person: bool) -> list[Item]:
    """Each with the number of laptops that have `taken` and `abandoned` it."""
    names = machine_names(connection, {hold.machine for hold in holds if hold.machine})
    items = {}
    for hold in holds:
        facts = {n: value for n, value in asdict(hold).items() if with_person or n not in _SEALED}
        name = names.get(hold.machine or "")
        items[hold.id] = facts | {"machine_name": name, "taken": 0, "abandoned": 0}
    query = select(uptake.c.hold, func.count(uptake.c.taken), func.count(uptake.c.abandoned))
    query = query.where(uptake.c.hold.in_(list(items))).group_by(uptake.c.hold)
    for hold_id, taken, abandoned in connection.execute(query):
        items[hold_id].update(taken=taken, abandoned=abandoned)
    return list(items.values())


def _laptops(connection: Connection, hold: Hold, page: int, size: int, *, in_force: bool) -> Page:
    """First those that left under it, then those that have yet to take it."""
    concerned: ColumnElement[bool] = uptake.c.hold.is_not(None)
    if in_force:
        concerned |= machines.c.id == hold.machine if hold.machine else machines.c.status == ACTIVE
    query = (
        select(*machines.c["id", "name", "status"], uptake.c.taken, uptake.c.abandoned)
        .outerjoin(uptake, (uptake.c.machine == machines.c.id) & (uptake.c.hold == hold.id))
        .where(machines.c.kind == LAPTOP, concerned)
        .order_by(uptake.c.abandoned.is_(None), uptake.c.taken.is_not(None), machines.c.name)
        .order_by(machines.c.id)
    )
    return paginate(connection, query, _laptop, page, size)


def _laptop(row: Row[Any]) -> Item:
    return row._asdict() | {"taken": moment(row.taken), "abandoned": moment(row.abandoned)}
