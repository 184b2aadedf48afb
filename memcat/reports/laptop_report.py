"""One page on the state of a machine's stores."""

from __future__ import annotations

import os
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcat.audit.running import audit
from memcat.formats.pages import render_page
from memcat.model import Problem, Store, epoch, timestamp, to_json
from memcat.policy.holds import covers
from memcat.workspace import SearchScope, Workspace, scan

_MOST_MAPPED, _ROW = 40, 30


@dataclass
class Report:
    page: str
    problems: list[Problem]


def build_report(workspace: Workspace, search_scope: SearchScope) -> Report:
    scanned, audited = scan(workspace, search_scope), audit(workspace, search_scope)
    problems = list(dict.fromkeys([*scanned.problems, *audited.problems]))
    holds = workspace.holds.active()
    found = Counter(finding.store for finding in audited.findings)
    largest = max((store.bytes or 0 for store in scanned.stores), default=0) or 1
    stores = [
        to_json(store)
        | {
            "label": _label(store, scanned.home),
            "share": round(100 * (store.bytes or 0) / largest),
            "age": None
            if (at := epoch(store.modified)) is None
            else int((time.time() - at) / 86_400),
            "pools": store.pools_projects,
            "findings": found[store.id],
            "held": bool(covers(holds, store, clients=store.clients)),
        }
        for store in scanned.stores
    ]
    page = render_page(
        Path(__file__).with_name("laptop_report.html"),
        home=to_json(scanned.home),
        created=timestamp(),
        stores=stores,
        map=_map(stores),
        findings=to_json(audited.findings),
        # A hold on a person is shown without who it is, or why.
        holds=[
            {"id": h.id, "kind": h.kind, "on": h.store or h.client, "created": h.created}
            | {"reason": "" if h.subjects else h.reason}
            for h in holds
        ],
        problems=to_json(problems),
        skipped=to_json(list(dict.fromkeys([*scanned.skipped, *audited.skipped]))),
    )
    return Report(page, problems)


def _label(store: Store, home: str) -> str:
    if store.name:
        return store.name
    if store.scope == "project" and store.projects:
        names = ", ".join(os.path.basename(project) for project in store.projects)
        return f"{names} (own files)" if store.projects == [store.location] else names
    return store.location.replace(home, "~", 1)


def _map(stores: list[dict[str, Any]]) -> dict[str, Any]:
    """Three columns: agents, their stores, and the clients whose material those hold."""
    notable = sorted(stores, key=lambda s: (not s["pools"], -s["findings"], -(s["bytes"] or 0)))
    shown = [store for store in stores if store in notable[:_MOST_MAPPED]]
    heights = {store["id"]: _ROW * (number + 1) for number, store in enumerate(shown)}
    agents: dict[str, list[int]] = {}
    clients: dict[str, list[int]] = {}
    for store in shown:
        agents.setdefault(store["agent"], []).append(heights[store["id"]])
        for client in store["clients"]:
            clients.setdefault(client, []).append(heights[store["id"]])
    columns = {"agents": _spread(agents), "clients": _spread(clients)}
    lowest = max([0, *heights.values(), *columns["clients"].values()])
    return columns | {"stores": shown, "heights": heights, "height": lowest + _ROW}


def _spread(links: dict[str, list[int]]) -> dict[str, int]:
    """Each node level with the middle of what it links to, and clear of the one above."""
    places, floor = {}, 0
    for name, heights in sorted(links.items(), key=lambda item: sum(item[1]) / len(item[1])):
        places[name] = floor = max(floor + _ROW, sum(heights) // len(heights))
    return places
