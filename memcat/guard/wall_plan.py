"""Which agent settings keep each client's memory apart."""

from __future__ import annotations

import glob
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcat.agents import CLAUDE_CODE, CODEX
from memcat.agents.names import LONGEST_SLUG, project_slug
from memcat.env import is_within
from memcat.guard.homes import homes_of
from memcat.guard.settings_file import SettingsFile
from memcat.model import Limit, Problem, Store, short_hash
from memcat.records import SourceError, as_problem
from memcat.workspace import SearchScope, Workspace, discover

_CODEX_SWITCHES = (
    "memories.use_memories",  # nothing from the pool is sent
    "memories.generate_memories",  # nothing from here joins the pool
    "features.memories",  # no background job sends other projects' conversations from here
)
_MARKER = ".codex/memcat-wall.toml"
_MEMORY_FOLDER = CLAUDE_CODE.memory_setting


@dataclass
class Setting:
    agent: str
    clients: list[str]
    path: str
    key: str  # dotted
    value: Any
    reason: str
    state: str = "missing"  # "in-place", "applied", "restored", "kept" or "failed"
    stopgap: bool = False  # is taken back once it is not needed


class WallPlan:
    def __init__(self, workspace: Workspace) -> None:
        self.env, self.config = workspace.env, workspace.config
        self.problems: list[Problem] = []
        with discover(workspace, SearchScope(local=True)) as inventory:
            self.stores = inventory.stores
        self.folders = self._working_folders()
        self.settings = [*self._codex(), *self._claude()]
        self.limits = list(self._limits())

    def _working_folders(self) -> dict[Path, list[str]]:
        """Each folder that an agent has started in or may start in, with its clients."""
        paths = {project for store in self.stores for project in store.projects}
        for client in self.config.file.clients.values():
            for pattern in map(self.env.rebase, client.projects):
                pattern = os.path.normpath(self.config.path.absolute().parent / pattern)
                for folder in map(
                    Path, [pattern] if os.path.isdir(pattern) else glob.glob(pattern)
                ):
                    paths.add(str(folder))
                    if not _repository(folder):
                        inner = (*folder.glob("*/.git"), *folder.glob("*/*/.git"))
                        paths.update(str(git.parent) for git in inner)
        folders = {Path(os.path.realpath(path)) for path in paths if os.path.isdir(path)}
        folders = {f for f in folders if self.env.allows(f) and not self.env.home.is_relative_to(f)}
        return {folder: self.config.clients_of([str(folder)]) for folder in sorted(folders)}

    def _codex(self) -> Iterator[Setting]:
        homes = homes_of(self.env, CODEX.name, self.stores)
        users = {home: self._clients_using(home) for home in homes}
        # A client with a config folder of its own is apart already, and keeps its memory.
        own = {
            h: c for h, c in users.items() if h.name != CODEX.folder and len(c) == 1 and "" not in c
        }
        shared = [home for home in homes if home not in own]
        apart = set().union(*own.values()).difference(*(users[home] for home in shared))
        roots = {f: c for f, c in self._codex_roots().items() if shared and set(c) - apart}
        outside_git = [folder for folder in roots if not _repository(folder)]
        for folder, clients in roots.items():
            reason = "Keeps Codex's pooled memory out of this project, and the project out of it."
            for key in _CODEX_SWITCHES:
                yield Setting(
                    CODEX.name, clients, str(folder / ".codex/config.toml"), key, False, reason
                )
            if folder in outside_git:
                reason = "Marks the project's top folder, as there is no git repository to do so."
                yield Setting(
                    CODEX.name, clients, str(folder / _MARKER), "project_root", True, reason
                )
        for home in shared:
            yield from self._codex_home(home / "config.toml", roots, bool(outside_git))

    def _codex_roots(self) -> dict[Path, list[str]]:
        """Codex reads project settings from the repository's top down, so one file covers all."""
        roots: dict[Path, list[str]] = {}
        for folder, clients in self.folders.items():
            covered = any(
                folder.is_relative_to(root) and _repository(root) == _repository(folder)
                for root in roots
            )
            if clients and not covered:
                roots[folder] = clients
        return roots

    def _codex_home(
        self, path: Path, roots: dict[Path, list[str]], marks: bool
    ) -> Iterator[Setting]:
        if marks:
            markers = self._read(path, "project_root_markers")
            markers = markers if isinstance(markers, list) else [".git"]
            markers = list(dict.fromkeys([*markers, _MARKER]))
            reason = "Makes the walls hold in subfolders of projects outside git."
            yield Setting(CODEX.name, [], str(path), "project_root_markers", markers, reason)
        projects = self._read(path, "projects")
        levels = {
            Path(self.env.rebase(project)): fields.get("trust_level")
            for project, fields in (projects.items() if isinstance(projects, dict) else ())
            if isinstance(fields, dict)
        }
        untrusted = [folder for folder in roots if self._trust(folder, levels) != "trusted"]
        if not untrusted:
            return
        clients = sorted({client for folder in untrusted for client in roots[folder]})
        others = f" and {len(untrusted) - 1} more" if untrusted[1:] else ""
        reason = (
            f"Switches Codex's memory off in all projects, because it ignores the settings of "
            f"a project that it does not trust: {untrusted[0]}{others}. Trust each in Codex "
            "and apply again, to have memory back outside client work."
        )
        for key in _CODEX_SWITCHES:
            yield Setting(CODEX.name, clients, str(path), key, False, reason, stopgap=True)

    def _trust(self, folder: Path, levels: dict[Path, Any]) -> Any:
        """Codex goes by the folder, or else by its repository, which for a worktree is the main."""
        tops = self.config.places_of(str(_repository(folder) or folder))
        return next(filter(None, map(levels.get, (folder, *map(Path, tops)))), None)

    def _clients_using(self, home: Path) -> set[str]:
        """An empty name stands for work that is no client's."""
        stores = [
            s for s in self.stores if s.agent == CODEX.name and is_within(s.location, str(home))
        ]
        projects = {project for store in stores for project in store.projects}
        return {client for p in projects for client in self.config.clients_of([p]) or [""]}

    def _claude(self) -> Iterator[Setting]:
        homes = homes_of(self.env, CLAUDE_CODE.name, self.stores)
        if not homes:
            return
        pooled = any(self._read(home / "settings.json", _MEMORY_FOLDER) for home in homes)
        memory_of, users = {}, defaultdict(set)
        for folder, clients in self.folders.items():
            # A repository shares one memory, and one settings file unless clients divide it.
            top = _repository(folder) or folder
            is_shared = self.env.system.local_settings_at_repository_top
            place = top if is_shared and self.config.clients_of([str(top)]) == clients else folder
            memory = self._own_memory(place) or self._own_memory(top)
            memory_of[place] = memory or ("" if pooled else _slug(top))
            users[memory_of[place]].add(tuple(clients))
        for top, memory in memory_of.items():
            clients = self.config.clients_of([str(top)])
            name = f"{_slug(top)[:100]}-{short_hash(top, length=8)}"
            own = self._portable(homes[0] / "projects" / name / "memory")
            if clients and (memory in ("", own) or len(users[memory]) > 1):
                reason = (
                    "Gives this project a memory folder of its own, in place of one that other "
                    "work shares. The notes so far stay where they are."
                )
                path = top / CLAUDE_CODE.local_settings
                yield Setting(CLAUDE_CODE.name, clients, str(path), _MEMORY_FOLDER, own, reason)

    def _own_memory(self, top: Path) -> str:
        files = (top / CLAUDE_CODE.local_settings, top / CLAUDE_CODE.shared_settings)
        return next((str(f) for file in files if (f := self._read(file, _MEMORY_FOLDER))), "")

    def _portable(self, path: Path) -> str:
        inside = path.is_relative_to(self.env.home)
        return f"~/{path.relative_to(self.env.home).as_posix()}" if inside else str(path)

    def _limits(self) -> Iterable[Limit]:
        for client in sorted(set(self.config.file.clients).difference(*self.folders.values())):
            reason = "None of this client's projects is a folder here, so it has no wall."
            yield Limit("no-project", reason, path=client)
        for store in filter(_is_unwallable, self.stores):
            reason = "All projects share it, and memcat knows no setting that divides it."
            yield Limit("no-wall", reason, store.id, store.location)

    def _read(self, path: Path, key: str) -> Any:
        try:
            return SettingsFile(path).get(key) if self.env.allows(path) else None
        except (SourceError, OSError) as error:
            self.problems.append(as_problem(error, None, str(path)))
            return None


def _is_unwallable(store: Store) -> bool:
    return (
        store.scope == "pooled"
        and "memory" in store.kinds
        and store.agent not in (CLAUDE_CODE.name, CODEX.name)
        and store.agent != "quarantine"  # no agent loads it
    )


def _repository(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.lexists(f / ".git")), None)


def _slug(folder: Path) -> str:
    slug = project_slug(str(folder))
    return slug if len(slug) < LONGEST_SLUG else slug + short_hash(folder)
