"""Which stores and projects a command is limited to."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from memcat.env import Env, is_within
from memcat.model import Store, UsageError
from memcat.policy.config import Config


@dataclass(frozen=True)
class SearchScope:
    """Each kind of limit applies on top of the others. Within one kind, any value will do."""

    stores: tuple[str, ...] = ()  # ids, their beginnings, entry names, agents or projects
    projects: tuple[str, ...] = ()  # absolute, from `project_path`
    clients: tuple[str, ...] = ()
    local: bool = False
    store_ids: tuple[str, ...] | None = None  # exactly these, even if that is none
    configured_only: bool = False  # no look at the home folder

    @classmethod
    def typed(
        cls,
        env: Env,
        stores: Sequence[str] = (),
        projects: Sequence[str | os.PathLike[str]] = (),
        clients: Sequence[str] = (),
        local: bool = False,
    ) -> SearchScope:
        paths = tuple(project_path(env, project) for project in projects)
        return cls(tuple(stores), paths, tuple(clients), local)

    @classmethod
    def restored(cls, saved: dict[str, Any]) -> SearchScope:
        """From its fields as JSON."""
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in saved.items()
        }
        return cls(**fields)

    @property
    def by_origin(self) -> bool:
        return bool(self.projects or self.clients)

    @property
    def leaves_stores_out(self) -> bool:
        return bool(self.stores) or self.by_origin or self.store_ids is not None

    def wants_project(self, project: str, config: Config) -> bool:
        forms = {form for own in self.projects for form in (own, config.env.resolved(own))}
        in_projects = not forms or any(
            _is_part_of(place, form, config.env)
            for form in forms
            for place in config.places_of(project)
        )
        return in_projects and (
            not self.clients or bool(set(self.clients) & set(config.nearest_clients(project)))
        )

    def wants_all_of(self, store: Store, config: Config) -> bool:
        """Whether the policy file gives the whole store to a wanted client."""
        entries = (entry for entry in config.stores if entry.name == store.name)
        return not self.projects and any(entry.client in self.clients for entry in entries)


def project_path(env: Env, typed: str | os.PathLike[str]) -> str:
    """A project as the user typed it, in the form that stores list it."""
    if not (path := os.fspath(typed).strip()):
        raise UsageError("The project's path is empty.", "Give the folder that the agent ran in.")
    path = env.rebase(path)
    return path if path[1:2] == ":" else os.path.abspath(path)


def find_stores(name: str, stores: Iterable[Store]) -> list[Store]:
    """The stores that an id, an entry's name, a location, an agent, a project or the start of an
    id means. A project means its own stores, and none that pools it with others."""
    stores = list(stores)
    found = [store for store in stores if name in (store.id, store.name, store.location)]
    found = found or [store for store in stores if store.agent == name]
    found = found or _of_project(name, stores)
    if not found and name:
        found = [store for store in stores if _starts_id(name, store)]
        if len(found) > 1:
            raise UsageError(f"{name!r} could be {_some(found)}.", "Give the whole id.")
    if not found:
        raise UsageError(
            f"There is no store {name!r}.", "`memcat scan` lists the ids and projects."
        )
    return found


def _of_project(name: str, stores: Sequence[Store]) -> list[Store]:
    """By its whole path, or by as much of its end as tells it from the others."""
    ending = PurePath(name.removeprefix("~/")).parts
    own = [store for store in stores if store.scope == "project" and not store.pools_projects]
    projects = {
        project
        for store in own
        for project in store.projects
        if ending and PurePath(project).parts[-len(ending) :] == ending
    }
    if len(projects) > 1:
        some = " or ".join(sorted(projects)[:4])
        raise UsageError(f"{name!r} could be {some}.", "Give more of the project's path.")
    return [store for store in own if projects.intersection(store.projects)]


def _starts_id(name: str, store: Store) -> bool:
    """The agent's name may be left off, before four digits or more."""
    digits = store.id.rpartition("-")[2]
    return store.id.startswith(name) or (len(name) >= 4 and digits.startswith(name))


def _is_part_of(project: str, folder: str, env: Env) -> bool:
    """The home folder is one project like any other, not all those that lie in it."""
    if is_within(str(env.home), folder):
        return is_within(project, folder) and is_within(folder, project)
    return is_within(project, folder)


def _some(stores: Sequence[Store]) -> str:
    return " or ".join(store.id for store in stores[:4])
