"""Keeps each machine's latest report."""

from __future__ import annotations

import json
import time
from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import Connection, delete, select, update

from memcat.fleet.full_report import FullReport
from memcat.fleet.messages import About, FindingFacts, Report, StoreFacts
from memcat.model import short_hash
from memcat.server.database import Database
from memcat.server.fleet.tables import findings, machines, store_facts, stores, totals
from memcat.server.fleet.watch_tables import finding_groups

SEVERITIES = ("high", "medium", "low")
ACCEPTED = len(SEVERITIES)  # the rank of a finding that its owner accepted, after all others
GROUP = ("machine", "store", "check", "rule", "rank")
_MOST_PROBLEMS = 50
_LONGEST_SEARCHED = 1000
_LONGEST_CLIENTS = 500  # it is part of an index


def save(database: Database, machine: str, report: Report) -> None:
    """Replace all that an active machine reported before, in one transaction."""
    by_id = {store.id: store for store in report.stores}
    found = {finding.id: finding for finding in report.findings}
    told = report.accepted if isinstance(report, FullReport) else []
    accepted = {finding.id: finding for finding in told if finding.id not in found}
    problems = defaultdict(list)
    for problem in report.problems:
        problems[problem.store].append(problem.code)
    summary = {
        **described(machine, report.about),
        "about": _about_with_problems(report),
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
    facts = [_facts(machine, store, problems[store.id]) for store in by_id.values()]
    flagged = [
        *(_finding(machine, each, SEVERITIES.index(each.severity)) for each in found.values()),
        *(_finding(machine, each, ACCEPTED) for each in accepted.values()),
    ]
    with database.write() as connection:
        if connection.execute(changed.values(summary)).rowcount:
            groups = _groups(connection, machine, flagged)
            _drop_rows(connection, machine)
            database.insert_many(connection, stores, rows)
            database.insert_many(connection, store_facts, facts)
            database.insert_many(connection, totals, _totals(rows))
            database.insert_many(connection, findings, flagged)
            database.insert_many(connection, finding_groups, groups)


def forget(connection: Connection, machine: str) -> None:
    emptied = dict.fromkeys(("stores", "bytes", "findings", "problems"), 0)
    connection.execute(update(machines).filter_by(id=machine).values(digest="", **emptied))
    _drop_rows(connection, machine)


def _drop_rows(connection: Connection, machine: str) -> None:
    for table in (stores, store_facts, totals, findings, finding_groups):
        connection.execute(delete(table).where(table.c.machine == machine))


def described(machine: str, about: About) -> dict[str, Any]:
    """The columns of `machines` that a machine fills in itself."""
    return {
        "name": about.name[:200],
        "about": about.model_dump_json(exclude={"name"}),
        "search": f"{about.name[:200]} {machine}".casefold(),
    }


def _about_with_problems(report: Report) -> str:
    problems = [problem.plain() for problem in report.problems[:_MOST_PROBLEMS]]
    return json.dumps(report.about.model_dump(exclude={"name"}) | {"last_problems": problems})


def _scope(store: StoreFacts) -> str:
    """A project's folder that several projects share is a pool too."""
    return "pooled" if store.scope == "project" and len(store.projects) > 1 else store.scope


def _facts(machine: str, store: StoreFacts, problems: list[str]) -> dict[str, Any]:
    facts = store.plain() | {"scope": _scope(store), "problems": problems}
    return {"machine": machine, "id": store.id, "facts": json.dumps(facts, ensure_ascii=False)}


def _finding(machine: str, finding: FindingFacts, rank: int) -> dict[str, Any]:
    return {**finding.plain(), "machine": machine, "store": finding.store or "", "rank": rank}


def _groups(
    connection: Connection, machine: str, flagged: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Each keeps the date on which it was first reported."""
    before = select(finding_groups.c.since, *finding_groups.c[GROUP]).where(
        finding_groups.c.machine == machine
    )
    since = {tuple(row[1:]): row.since for row in connection.execute(before)}
    counts = Counter(tuple(finding[name] for name in GROUP) for finding in flagged)
    now = time.time()
    return [
        {**dict(zip(GROUP, group, strict=True)), "findings": count, "since": since.get(group, now)}
        for group, count in counts.items()
    ]


def _row(machine: str, machine_name: str, store: StoreFacts) -> dict[str, Any]:
    words = [machine_name, store.id, store.name or "", store.location, *store.projects]
    clients = "".join(f"{client}\n" for client in sorted(store.clients))
    return {
        "machine": machine,
        "id": store.id,
        "agent": store.agent[:100],
        "scope": _scope(store),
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
