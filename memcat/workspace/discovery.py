"""Asks every scanner for its stores, afresh."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from memcat.env import is_within
from memcat.model import Problem, Skipped, Store, UsageError
from memcat.records import FAILURES, Source, SourceError, as_problem
from memcat.sources.folder.walk import real_path
from memcat.sources.listings import looking_in
from memcat.sources.looking import Refusals, collecting_refusals
from memcat.sources.real_paths import RealPaths
from memcat.sources.scanner import Scanner, StoreConfig, crash, load_scanners
from memcat.threads import across_stores
from memcat.workspace.opening import Workspace
from memcat.workspace.projects import project_folders
from memcat.workspace.search_scope import SearchScope, find_stores
from memcat.workspace.unrecognised import unrecognised_stores

Found = Source | Problem | Skipped


@dataclass
class Inventory:
    sources: list[Source] = field(default_factory=list)
    failed: list[Store] = field(default_factory=list)  # entries whose stores could not be listed
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def stores(self) -> list[Store]:
        return [*(source.store for source in self.sources), *self.failed]

    def leave_out(self, ids: Collection[str]) -> None:
        Inventory([source for source in self.sources if source.store.id in ids]).close()
        self.sources = [source for source in self.sources if source.store.id not in ids]
        self.failed = [store for store in self.failed if store.id not in ids]
        self.problems = [problem for problem in self.problems if problem.store not in ids]

    def close(self) -> None:
        for source in self.sources:
            with suppress(*FAILURES):
                source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def discover(
    workspace: Workspace,
    search_scope: SearchScope | None = None,
    *,
    again: bool = False,
    unrecognised: bool = False,
    sweep: bool = False,
) -> Inventory:
    """With `again`, a named store that is gone is no error: a purge may have removed it.

    `unrecognised` adds the folders that look like an agent's but that no scanner claims, and
    `sweep` widens that to the folder of every program.
    """
    search_scope = search_scope or SearchScope()
    for client in search_scope.clients:
        workspace.config.require_client(client)
    inventory = Inventory(problems=list(load_scanners()[1]))
    refusals: Refusals = {}
    with collecting_refusals(refusals):
        found = _ask_everywhere(workspace, search_scope, inventory)
    found.sort(key=lambda item: isinstance(item, Source) and item.gives_way)
    claimed = {os.path.realpath(workspace.data_dir)}
    _register(workspace, inventory, found, claimed)
    inventory.problems += _refused(workspace, inventory, search_scope, refusals)
    if unrecognised and not search_scope.configured_only:
        others = list(unrecognised_stores(workspace.env, claimed, sweep=sweep))
        _register(workspace, inventory, others, claimed)
    _narrow(workspace, inventory, search_scope, again)
    return inventory


def _ask_everywhere(
    workspace: Workspace, search_scope: SearchScope, inventory: Inventory
) -> list[Found]:
    scanners = load_scanners()[0]
    found: list[Found] = []
    automatic = {name: scanner for name, scanner in scanners.items() if scanner.automatic}
    for name, scanner in automatic.items():
        if not search_scope.configured_only or scanner.beyond_home:
            found += _ask(name, partial(scanner.discover, workspace.env, None))
    entries = [e for e in workspace.config.stores if _is_asked(e, workspace, search_scope)]
    ask = partial(_ask_about_entry, workspace, search_scope, inventory)
    for answer in across_stores(ask, entries, lambda entry: scanners[entry.type].remote):
        found += answer
    _name_unknown_projects(workspace, found, search_scope)
    if not search_scope.configured_only:
        stores = [item.store for item in found if isinstance(item, Source)]
        found += _ask_in_projects(workspace, search_scope, stores)
    return found


def accept_gaps(
    workspace: Workspace, problems: Iterable[Problem], stores: Iterable[Store]
) -> tuple[list[Problem], list[Skipped]]:
    """Problems of reading, parted from those that the policy file accepts."""
    by_id = {store.id: store for store in stores}
    open_problems, skipped = [], []
    for problem in dict.fromkeys(problems):
        if gap := workspace.config.gap_for(problem, by_id.get(problem.store or "")):
            reason = f"{problem.reason} Accepted in the policy file: {gap.reason}"
            skipped.append(Skipped(problem.store or "", reason, problem.path))
        else:
            open_problems.append(problem)
    return open_problems, skipped


def _ask(name: str, listing: Callable[[], Iterable[Source | Problem]]) -> list[Found]:
    found: list[Found] = []
    try:
        for item in listing():
            if not isinstance(item, Problem) and not isinstance(item.store, Store):
                raise TypeError
            found.append(item)
    except SourceError as error:
        found.append(error.problem(None))
    except FAILURES as error:
        found.append(crash(name, error))
    return found


def _ask_in_projects(
    workspace: Workspace, search_scope: SearchScope, stores: list[Store]
) -> list[Found]:
    found: list[Found] = []
    scanners = {
        name: scanner
        for name, scanner in load_scanners()[0].items()
        if type(scanner).discover_in is not Scanner.discover_in
    }
    for project in project_folders(workspace, stores, search_scope):
        with looking_in(project):
            for name, scanner in scanners.items():
                found += _ask(name, partial(scanner.discover_in, workspace.env, project))
    return found


def _refused(
    workspace: Workspace, inventory: Inventory, search_scope: SearchScope, refusals: Refusals
) -> Iterator[Problem]:
    """The places that could not be looked into, where they may hide a store that is wanted."""
    stores = inventory.stores
    named = search_scope.stores or search_scope.store_ids
    if named and {name for store in stores for name in (store.id, store.name)}.issuperset(named):
        return
    if not refusals:
        return
    roots = [str(root) for source in inventory.sources for root in source.roots]
    projects = {project for store in stores for project in store.projects}
    for path, error in refusals.items():
        if any(is_within(path, root) for root in roots):
            continue  # the search of that store reports it
        near = [each for each in projects if is_within(path, each) or is_within(each, path)]
        may_hide = [*near, path, *(each for each in search_scope.projects if is_within(each, path))]
        if not near or any(search_scope.wants_project(each, workspace.config) for each in may_hide):
            yield as_problem(error, None, path)


def _is_asked(entry: StoreConfig, workspace: Workspace, search_scope: SearchScope) -> bool:
    """A vendor is not called for a command that names only other entries."""
    names = {other.name for other in workspace.config.stores}
    return entry.name in search_scope.stores or not (
        search_scope.stores and names.issuperset(search_scope.stores)
    )


def _ask_about_entry(
    workspace: Workspace, search_scope: SearchScope, inventory: Inventory, entry: StoreConfig
) -> list[Found]:
    scanner = load_scanners()[0][entry.type]
    if scanner.remote and search_scope.local:
        return [Skipped(entry.name, "It is remote, and --local was given.")]
    outside = Skipped(entry.name, "It lies outside the home given with --home.")
    if scanner.remote and not workspace.reaches_outside:
        return [outside]
    refusals: Refusals = {}
    with collecting_refusals(refusals):
        found = _ask(entry.type, partial(scanner.discover, workspace.env, entry))
    found += [as_problem(error, None, path) for path, error in refusals.items()]
    sources = [item for item in found if isinstance(item, Source)]
    if not all(workspace.env.allows(root) for source in sources for root in source.roots):
        return [outside]
    for source in sources:
        source.store.name = entry.name
        source.store.remote = source.store.remote or scanner.remote
    ids = {source.store.id for source in sources}
    for number, item in enumerate(found):
        if isinstance(item, Problem) and item.store not in ids:
            found[number] = replace(item, store=entry.name)
            if not any(store.id == entry.name for store in inventory.failed):
                store = Store(entry.type, entry.name, "team", name=entry.name, id=entry.name)
                store.remote, store.items, store.bytes = scanner.remote, None, None
                inventory.failed.append(workspace.config.apply(store))
    return found


def _name_unknown_projects(
    workspace: Workspace, found: list[Found], search_scope: SearchScope
) -> None:
    clients = workspace.config.file.clients.values()
    named = [
        *search_scope.projects,
        *(workspace.env.rebase(p) for c in clients for p in c.projects),
    ]
    for item in found:
        if isinstance(item, Source) and item.store.scope == "project" and not item.store.projects:
            item.store.projects = [project for project in named if item.recognises(project)]


def _register(
    workspace: Workspace, inventory: Inventory, found: Iterable[Found], claimed: set[str]
) -> None:
    """Each path goes to the first source that starts from it, and is added to `claimed`."""
    env, earlier = workspace.env, len(inventory.sources)
    owners: dict[str, Store] = {}
    by_id: dict[str, Store] = {}
    real_paths = RealPaths()
    for item in found:
        if isinstance(item, Problem):
            inventory.problems.append(item)
        elif isinstance(item, Skipped):
            inventory.skipped.append(item)
        else:
            store = item.store
            real = {root: real_path(root, env, real_paths.of) for root in item.roots}
            roots = [root for root in item.roots if owners.setdefault(real[root], store) is store]
            twin = by_id.get(store.id) or (owners[real[item.roots[0]]] if real else None)
            if twin and (store.id in by_id or not roots):
                twin.name = twin.name or store.name
                continue
            item.real_roots = [real[root] for root in roots]
            claimed.update(item.real_roots)
            item.roots, item.claimed, by_id[store.id] = roots, claimed, store
            store.projects = sorted({env.rebase(project) for project in store.projects})
            inventory.sources.append(item)
    for source in inventory.sources[earlier:]:
        workspace.config.apply(source.store)


def _narrow(
    workspace: Workspace, inventory: Inventory, search_scope: SearchScope, again: bool
) -> None:
    stores = inventory.stores
    wanted = {store.id for store in stores}
    if search_scope.stores:
        named: set[str] = set()
        for name in set(search_scope.stores) - {skipped.store for skipped in inventory.skipped}:
            if any(entry.name == name for entry in workspace.config.stores):
                named |= {store.id for store in stores if store.name == name}
                continue
            with suppress(UsageError) if again else nullcontext():
                named |= {store.id for store in find_stores(name, stores)}
        wanted &= named
    if search_scope.store_ids is not None:
        wanted &= set(search_scope.store_ids)
    if search_scope.local:
        remote = [store.id for store in stores if store.remote and store.id in wanted]
        inventory.skipped += [Skipped(id, "It is remote, and --local was given.") for id in remote]
        wanted -= set(remote)
    inventory.leave_out({store.id for store in stores} - wanted)
