"""Reads the server's ledger for people, newest first."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection

from memcat.catalog.chain import Entry
from memcat.model import UsageError, epoch, timestamp
from memcat.server import ledger
from memcat.server.backend import Backend
from memcat.server.fleet import machines
from memcat.server.fleet.browsing import machine_names
from memcat.server.fleet.paging import Item, storable

_MOMENT = re.compile(r"[12]\d{3}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")
_MOST_READ = 100_000
# Other details are free text, which may name a person.
_FOR_VIEWERS = (ledger.WHO, "request", "machine", "hold", "kind")


@dataclass(frozen=True)
class LogFilter:
    action: str = ""
    outcome: str = ""
    officer: str = ""
    laptop: str = ""  # an id or name
    hold: str = ""
    routine: bool = False  # with page views, check-ins and agents' everyday calls
    until: str = ""  # a day or a second
    skip: int = 0  # entries of that second that were shown before


def read_log(backend: Backend, wanted: LogFilter, size: int, *, with_text: bool) -> Item:
    """`items`, the `names` of their machines, and the filters that give the `older` ones."""
    if not (size > 0 and 0 <= wanted.skip <= _MOST_READ - size):
        raise UsageError("That is too far into the log.", "Give the day at which to start.")
    chosen = {"action": wanted.action, "outcome": wanted.outcome}
    equal = {name: storable(value) for name, value in chosen.items() if value}
    with backend.database.read() as connection:
        where = _conditions(connection, wanted)
    last = wanted.skip + size
    read = backend.ledger.entries(last + 1, before=_after(wanted.until), where=where, **equal)
    older = None
    if len(read) > last:
        read.pop()
        older = {"until": read[-1].time, "skip": sum(e.time == read[-1].time for e in read)}
    shown = read[wanted.skip :]
    with backend.database.read() as connection:
        names = machine_names(connection, {each for entry in shown for each in _named_in(entry)})
    return {"items": [_item(entry, with_text) for entry in shown], "names": names, "older": older}


def _conditions(connection: Connection, wanted: LogFilter) -> list[Any]:
    where: list[Any] = [] if wanted.routine or wanted.action else [ledger.NOTABLE]
    if officer := wanted.officer.strip():
        where.append(ledger.done_by(officer))
    if laptop := wanted.laptop.strip():
        where.append(ledger.about_machine(machines.resolve(connection, laptop)))
    if hold := wanted.hold.strip():
        where.append(ledger.about_hold(hold))
    return where


def _after(until: str) -> str | None:
    if not until:
        return None
    last_second = epoch(until if "T" in until else f"{until}T23:59:59Z")
    if last_second is None or not _MOMENT.fullmatch(until):
        raise UsageError("That is not a day.", "Write it as 2026-03-02.")
    return timestamp(last_second + 1)


def _named_in(entry: Entry) -> set[str]:
    user = entry.detail.get(ledger.WHO, {}).get("user", "")
    return {storable(str(each)) for each in (user, entry.detail.get("machine", ""), entry.store)}


def _item(entry: Entry, with_text: bool) -> Item:
    item = asdict(entry)
    if not with_text:
        item["detail"] = {
            name: item["detail"][name] for name in _FOR_VIEWERS if name in entry.detail
        }
    return item
