"""Asks every scanner: in its usual places, about the policy file's entries, and in projects."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from memcat.model import Problem, Skipped, Store
from memcat.records import FAILURES, Source, SourceError, as_problem
from memcat.sources.listings import looking_in
from memcat.sources.looking import Refusals, collecting_refusals
from memcat.sources.scanner import Scanner, StoreConfig, crash, load_scanners
from memcat.threads import across_stores
from memcat.workspace.inventory import Inventory
from memcat.workspace.opening import Workspace
from memcat.workspace.projects import project_folders
from memcat.workspace.search_scope import SearchScope

Found = Source | Problem | Skipped


def ask_everywhere(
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
