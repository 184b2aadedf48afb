"""Measures every store and updates the catalog."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from memcat.model import Problem, Skipped, Store
from memcat.policy.config import disagreements
from memcat.records import FAILURES, Source, as_problem
from memcat.sources.folder import FolderSource
from memcat.threads import across_stores
from memcat.workspace.discovery import accept_gaps, discover
from memcat.workspace.opening import Workspace
from memcat.workspace.search_scope import SearchScope


@dataclass
class Scan:
    home: str
    stores: list[Store]
    problems: list[Problem]
    skipped: list[Skipped]
    new: list[str]  # ids
    gone: list[Store]
    roots: dict[str, list[Path]] = field(default_factory=dict, repr=False)  # by store id


def scan(
    workspace: Workspace, search_scope: SearchScope | None = None, *, save: bool = True
) -> Scan:
    search_scope = search_scope or SearchScope()
    with discover(workspace, search_scope, unrecognised=True) as inventory:
        measured = across_stores(_measure, inventory.sources, lambda source: source.store.remote)
    stores = sorted(inventory.stores, key=lambda store: (store.agent, store.location))
    for store in stores:
        workspace.config.apply(store)
        store.notes += disagreements(store)
    found = [*inventory.problems, *(problem for each in measured for problem in each)]
    problems, accepted = accept_gaps(workspace, found, stores)
    before = workspace.catalog.stores()
    ids = {store.id for store in stores}
    # What was not looked at, or did not answer, is not gone.
    unseen = {item.store for item in inventory.skipped} | {p.store for p in inventory.problems}
    missing = [store for store in before if store.id not in ids]
    kept = [
        s for s in missing if search_scope.leaves_stores_out or {s.id, s.name} & (unseen - {None})
    ]
    if save:
        workspace.catalog.replace([*stores, *kept])
    new = sorted(ids - {store.id for store in before})
    gone = [store for store in missing if store not in kept]
    roots = {source.store.id: _roots(source) for source in inventory.sources}
    skipped = inventory.skipped + accepted
    return Scan(str(workspace.env.home), stores, problems, skipped, new, gone, roots)


def _roots(source: Source) -> list[Path]:
    linked = source.linked if isinstance(source, FolderSource) else ()
    return [*source.roots, *map(Path, linked)]


def _measure(source: Source) -> list[Problem]:
    try:
        return list(source.measure())
    except FAILURES as error:
        return [as_problem(error, source.store.id)]
