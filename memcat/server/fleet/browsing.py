"""Reads the inventory, a page at a time."""

from __future__ import annotations

import json
import time
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, case, func, or_, select, tuple_

from memcat.server.errors import ApiError
from memcat.server.fleet.finding_advice import advice
from memcat.server.fleet.inventory import ACCEPTED, GROUP, SEVERITIES
from memcat.server.fleet.machines import ACTIVE, LAPTOP, get, resolve
from memcat.server.fleet.paging import (
    Item,
    Page,
    containing,
    equal,
    has,
    moment,
    paginate,
    storable,
    window,
)
from memcat.server.fleet.tables import findings, machines, store_facts, stores, totals
from memcat.server.fleet.watch_tables import finding_groups

SILENT_AFTER = 7 * 86400
SEVERAL_CLIENTS = "*"
RANKS = (*SEVERITIES, "accepted")
_FEW, _NEAR_PAGES = 5000, 10
_BY_SIZE = (stores.c.bytes, stores.c.machine, stores.c.id)
# The size, rounded down to its first one or two digits.
_BAND = case(
    *((stores.c.bytes < 100 * unit, stores.c.bytes // unit * unit) for unit in (10, 10**3, 10**5)),
    else_=stores.c.bytes // 10**7 * 10**7,
)


@dataclass(frozen=True)
class StoreFilter:
    machine: str | None = None  # an id
    agent: str | None = None
    scope: str | None = None
    client: str | None = None  # a name, or SEVERAL_CLIENTS
    text: str | None = None  # words in the machine's name, or the store's id, name or paths

    def on(self, table: Table) -> list[ColumnElement[bool]]:
        conditions = equal(table, machine=self.machine, agent=self.agent, scope=self.scope)
        if self.client == SEVERAL_CLIENTS:
            conditions.append(table.c.clients.like("\n%\n%\n"))
        elif self.client:
            line = f"\n{storable(self.client)}\n"
            conditions.append(has(table.c.clients, line))
        return conditions + (containing(stores.c.search, self.text) if table is stores else [])


def overview(connection: Connection, chosen: StoreFilter) -> Item:
    """Figures for charts, largest first. They follow each filter but `text`."""
    groups = [totals.c.agent, totals.c.scope, totals.c.clients]
    sums = select(*groups, *(func.sum(totals.c[n]).label(n) for n in ("stores", "bytes")))
    rows = connection.execute(sums.where(*chosen.on(totals)).group_by(*groups)).all()
    laptops = select(
        func.count(),
        func.count(case((_is_silent(), 1))),
        func.count(case((machines.c.problems > 0, 1))),
    ).where(machines.c.kind == LAPTOP, machines.c.status == ACTIVE)
    active, silent, troubled = connection.execute(laptops).one()
    by_rank = select(findings.c.rank, func.count()).where(*equal(findings, machine=chosen.machine))
    ranks = dict(connection.execute(by_rank.group_by(findings.c.rank)).all())
    return {
        "laptops": active,
        "silent_laptops": silent,
        "laptops_with_problems": troubled,
        "stores": sum(int(row.stores) for row in rows),
        "bytes": sum(int(row.bytes) for row in rows),
        "by_agent": _bars([(row.agent, row) for row in rows]),
        "by_scope": _bars([(row.scope, row) for row in rows]),
        "by_client": _bars([(c, row) for row in rows for c in row.clients.split("\n") if c]),
        "findings": {severity: ranks.get(rank, 0) for rank, severity in enumerate(SEVERITIES)},
    }


def list_machines(
    connection: Connection,
    page: int,
    size: int,
    *,
    kind: str | None = None,
    status: str | None = None,
    text: str | None = None,
) -> Page:
    """By name. `status` may also be "silent" (no check-in for a week) or "problems"."""
    derived = {"silent": _is_silent(), "problems": machines.c.problems > 0}
    query = select(machines).where(
        *equal(machines, kind=kind, status=ACTIVE if status in derived else status),
        *containing(machines.c.search, text),
    )
    if status in derived:
        query = query.where(derived[status])
    return paginate(
        connection, query.order_by(machines.c.name, machines.c.id), _machine, page, size
    )


def show_machine(connection: Connection, machine: str) -> Item:
    row = get(connection, resolve(connection, machine))
    assert row
    return _machine(row)


def list_stores(connection: Connection, chosen: StoreFilter, page: int, size: int) -> Page:
    """Largest first. Each way reads the whole table once at most."""
    conditions = chosen.on(stores)
    count = select(func.sum(totals.c.stores)).where(*chosen.on(totals))
    if (chosen.text or "").strip():
        # No index finds words, so where few stores match, one pass gives both count and page.
        matches = select(*_BY_SIZE).where(*conditions).limit(_FEW + 1)
        if len(few := connection.execute(matches).all()) <= _FEW:
            found, offset, size = window(len(few), page, size)
            shown = sorted(map(tuple, few), reverse=True)[offset : offset + size]
            return {**found, "items": _facts(connection, [(row[1], row[2]) for row in shown])}
        count = select(func.count()).where(*conditions)
    if conditions and page > _NEAR_PAGES:
        return _stores_by_bands(connection, conditions, page, size)
    total = int(connection.scalar(count) or 0)
    found, offset, size = window(total, page, size)
    return {**found, "items": _stretch(connection, conditions, total, offset, size)}


def _stores_by_bands(
    connection: Connection, conditions: list[ColumnElement[bool]], page: int, size: int
) -> Page:
    """Counts the stores in bands of similar size, and then sorts only the page's own bands."""
    smallest, largest = func.min(stores.c.bytes), func.max(stores.c.bytes)
    query = select(smallest, largest, func.count()).where(*conditions).group_by(_BAND)
    bands = connection.execute(query.order_by(largest.desc())).all()
    starts = [0, *accumulate(count for _, _, count in bands)]
    found, offset, size = window(starts[-1], page, size)
    if not bands:
        return found
    first, last = (bisect_right(starts, place) - 1 for place in (offset, offset + size - 1))
    within = [*conditions, stores.c.bytes.between(bands[last][0], bands[first][1])]
    total, offset = starts[last + 1] - starts[first], offset - starts[first]
    return {**found, "items": _stretch(connection, within, total, offset, size)}


def _stretch(
    connection: Connection, conditions: list[ColumnElement[bool]], total: int, start: int, size: int
) -> list[Item]:
    """Of the `total` stores that fit, read from the nearer end."""
    from_end = total - start - size
    backwards = from_end < start
    query = select(stores.c.machine, stores.c.id).where(*conditions)
    query = query.order_by(*(each.asc() if backwards else each.desc() for each in _BY_SIZE))
    rows = connection.execute(query.limit(size).offset(min(start, from_end))) if total else ()
    keys = [(row.machine, row.id) for row in rows]
    return _facts(connection, keys[::-1] if backwards else keys)


def show_store(connection: Connection, machine: str, store: str) -> Item:
    for facts in _facts(connection, [(storable(machine), storable(store))]):
        return facts
    raise ApiError(404, "not-found", "That machine has not reported such a store.")


def list_findings(connection: Connection, page: int, size: int, **filters: str | None) -> Page:
    """Worst first, accepted last. `since` is when its rule first fired in its store."""
    order = (findings.c.rank, findings.c.machine, findings.c.id)
    its_group = (finding_groups.c[name] == findings.c[name] for name in GROUP)
    since = select(finding_groups.c.since).where(*its_group).scalar_subquery()
    query = select(findings, since.label("since")).where(*equal(findings, **filters))
    query = query.order_by(*order)
    found = paginate(connection, query, lambda row: row._asdict(), page, size)
    names = machine_names(connection, {item["machine"] for item in found["items"]})
    for item in found["items"]:
        item["accepted"] = item.pop("rank") == ACCEPTED
        item.update(machine_name=names[item["machine"]], store=item["store"] or None)
        item["since"] = moment(item["since"])
    return found


def list_finding_groups(
    connection: Connection, page: int, size: int, severity: str | None = None, **filters: str | None
) -> Page:
    """As `list_findings`, with repeats folded. `severity` is one of `RANKS`."""
    query = select(finding_groups).where(*equal(finding_groups, **filters))
    if severity:
        query = query.filter_by(rank=RANKS.index(severity) if severity in RANKS else -1)
    order = finding_groups.c["rank", "machine", "store", "check", "rule"]
    found = paginate(connection, query.order_by(*order), lambda row: row._asdict(), page, size)
    names = machine_names(connection, {item["machine"] for item in found["items"]})
    for item in found["items"]:
        item.update(machine_name=names[item["machine"]], since=moment(item["since"]))
        item.update(advice(item["check"], item["rule"])._asdict(), severity=RANKS[item["rank"]])
    return found


def findings_in(connection: Connection, group: Item, page: int, size: int) -> Page:
    query = select(findings.c.id, findings.c.severity).filter_by(**{n: group[n] for n in GROUP})
    return paginate(connection, query.order_by(findings.c.id), lambda r: r._asdict(), page, size)


def machine_names(connection: Connection, ids: set[str]) -> dict[str, str]:
    query = select(machines.c.id, machines.c.name).where(machines.c.id.in_(ids))
    return dict(connection.execute(query).all())


def _is_silent() -> ColumnElement[bool]:
    return or_(machines.c.seen.is_(None), machines.c.seen < time.time() - SILENT_AFTER)


def _bars(labelled: list[tuple[str, Row[Any]]]) -> list[Item]:
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for name, row in labelled:
        counts[name] += int(row.stores)
        sizes[name] += int(row.bytes)
    return [{"name": name, "stores": n, "bytes": sizes[name]} for name, n in counts.most_common()]


def _machine(row: Row[Any]) -> Item:
    shown = ("id", "kind", "name", "status", "stores", "bytes", "findings", "problems")
    return {
        **{name: getattr(row, name) for name in shown},
        **dict.fromkeys(("platform", "version", "limits")),
        "last_problems": [],
        **json.loads(row.about),
        "enrolled": moment(row.enrolled),
        "seen": moment(row.seen),
    }


def _facts(connection: Connection, keys: list[tuple[str, str]]) -> list[Item]:
    owners = {machine for machine, _ in keys}
    query = select(store_facts).where(
        store_facts.c.machine.in_(owners),  # lets SQLite use the index
        tuple_(store_facts.c.machine, store_facts.c.id).in_(keys),
    )
    facts = {(row.machine, row.id): row.facts for row in connection.execute(query)}
    names = machine_names(connection, owners)
    return [
        {"problems": [], **json.loads(facts[key]), "machine": key[0], "machine_name": names[key[0]]}
        for key in keys
        if key in facts
    ]
