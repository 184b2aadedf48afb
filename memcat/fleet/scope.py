"""Which stores the company may list, search and erase."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace

from memcat.model import Problem, Store
from memcat.policy.config import Config
from memcat.workspace import SearchScope, Workspace, discover


@dataclass(frozen=True)
class Scope:
    search_scope: SearchScope
    limits: list[str] = field(default_factory=list)  # codes for what it leaves out
    stores: list[Store] | None = None  # of the one client; None if there is no such limit

    def may_tell(self, problem: Problem) -> bool:
        """Whether its path and reason are the company's business. Its code always is."""
        return self.stores is None or any(store.id == problem.store for store in self.stores)


def without_company(workspace: Workspace) -> Workspace:
    """The workspace under its owner's policy file alone."""
    env, path = workspace.env, workspace.config.path
    own = (
        Config.load(env, path, dict(env.variables)) if os.path.lexists(path) else Config(env, path)
    )
    return replace(workspace, config=own)


def laptop_scope(workspace: Workspace, client: str | None) -> Scope:
    """Vendors' accounts that the owner set up are theirs, and are always left out."""
    if client is None:
        return Scope(SearchScope(local=True))
    # The company must not be able to widen the client by defining it.
    config = (own := without_company(workspace)).config
    config.require_client(client)
    with discover(own, SearchScope(local=True)) as inventory:
        touched = [store for store in inventory.stores if client in store.clients]
    stores = [store for store in touched if _is_only_for(client, store, config)]
    limits = ["one-client", *(["shared-stores"] if len(stores) < len(touched) else [])]
    return Scope(SearchScope(local=True, store_ids=tuple(s.id for s in stores)), limits, stores)


def _is_only_for(client: str, store: Store, config: Config) -> bool:
    if store.clients != [client]:
        return False
    if any(entry.name == store.name and entry.client == client for entry in config.stores):
        return True
    is_theirs = (config.clients_of([project]) == [client] for project in store.projects)
    return store.scope == "project" and all(is_theirs)
