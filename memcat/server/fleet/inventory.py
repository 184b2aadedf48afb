"""Keeps each machine's latest report."""

from __future__ import annotations

from collections import Counter
from typing import Any

from sqlalchemy import Connection, delete, update

from memcat.fleet.messages import About, Report, StoreFacts
from memcat.model import short_hash
from memcat.server.database import Database
from memcat.server.fleet.tables import findings, machines, store_facts, stores, totals

SEVERITIES = ("high", "medium", "low")
_LONGEST_SEARCHED = 1000
_LONGEST_CLIENTS = 500  # it is part of an index


def save(database: Database, machine: str, report: Report) -> None:
    """Replace all that an active machine reported before, in one transaction."""
    by_id = {store.id: store for store in report.stores}
    found = {finding.id: finding for finding in report.findings}
    summary = {
        **described(machine, report.about),
        "digest": short_hash(report.model_dump_json(), length=32),
        "stores": len(by_id),
        "bytes": min(sum(store.bytes or 0 for store in by_id.values()), 2**50),
        "findings": len(found),
        "problems": len(report.problems),
    }
    changed = update(machines).where(
        machines.c.id == machine,
        machines.c.status == "active",
        machines.c.digest != summary["digest"],
    )
    rows = [_row(machine, report.about.name, store) for store in by_id.values()]
    facts = [{"machine": machine, "id": s.id, "facts": s.model_dump_json()} for s in by_id.values()]
    flagged = [
        {
            **f.plain(),
            "machine": machine,
            "store": f.store or "",
            "rank": SEVERITIES.index(f.severity),
        }
        for f in found.values()
    ]
    with database.write() as connection:
        if connection.execute(changed.values(summary)).rowcount:
            _drop_rows(connection, machine)
            database.insert_many(connection, stores, rows)
            database.insert_many(connection, store_facts, facts)
            database.insert_many(connection, totals, _totals(rows))
            database.insert_many(connection, findings, flagged)


def forget(connection: Connection, machine: str) -> None:
    emptied = dict.fromkeys(("stores", "bytes", "findings", "problems"), 0)
    connection.execute(update(machines).filter_by(id=machine).values(digest="", **emptied))
    _drop_rows(connection, machine)


def _drop_rows(connection: Connection, machine: str) -> None:
    for table in (stores, store_facts, totals, findings):
        connection.execute(delete(table).where(table.c.machine == machine))


def described(machine: str, about: About) -> dict[str, Any]:
    """The columns of `machines` that a machine fills in itself."""
    return {
        "name": about.name[:200],
        "about": about.model_dump_json(exclude={"name"}),
        "search": f"{about.name[:200]} {machine}".casefold(),
    }


def _row(machine: str, machine_name: str, store: StoreFacts) -> dict[str, Any]:
    words = [machine_name, store.id, store.name or "", store.location, *store.projects]
    clients = "".join(f"{client}\n" for client in sorted(store.clients))
    return {
        "machine": machine,
        "id": store.id,
        "agent": store.agent[:100],
        "scope": store.scope,
        "clients": f"\n{clients}"[:_LONGEST_CLIENTS] if clients else "",
        "search": " ".join(dict.fromkeys(words)).casefold()[:_LONGEST_SEARCHED],
        "bytes": store.bytes or 0,
    }


def _totals(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = ("machine", "agent", "scope", "clients")
    counts: Counter[tuple[str, ...]] = Counter()
    sizes: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        group = tuple(row[name] for name in names)
        counts[group] += 1
        sizes[group] = min(sizes[group] + row["bytes"], 2**50)
    return [
        {**dict(zip(names, group, strict=True)), "stores": count, "bytes": sizes[group]}
        for group, count in counts.items()
    ]
