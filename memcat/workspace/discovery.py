"""Finds the stores afresh, gives each path to one of them, and keeps those that are wanted."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress

from memcat.env import is_within
from memcat.model import Problem, Skipped, Store, UsageError
from memcat.records import Source, as_problem
from memcat.sources.folder.walk import real_path
from memcat.sources.looking import Refusals, collecting_refusals
from memcat.sources.real_paths import RealPaths
from memcat.sources.scanner import load_scanners
from memcat.workspace.asking import Found, ask_everywhere
from memcat.workspace.inventory import Inventory
from memcat.workspace.opening import Workspace
from memcat.workspace.search_scope import SearchScope, find_stores
from memcat.workspace.unrecognised import unrecognised_stores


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
        found = ask_everywhere(workspace, search_scope, inventory)
    found.sort(key=lambda item: isinstance(item, Source) and item.gives_way)
    claimed = {os.path.realpath(workspace.data_dir)}
    _register(workspace, inventory, found, claimed)
    inventory.problems += _refused(workspace, inventory, search_scope, refusals)
    if unrecognised and not search_scope.configured_only:
        others = list(unrecognised_stores(workspace.env, claimed, sweep=sweep))
        _register(workspace, inventory, others, claimed)
    _narrow(workspace, inventory, search_scope, again)
    return inventory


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
