"""Builds the hook's snapshot from a fresh discovery."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from memcat.catalog.private import write_private
from memcat.env import Env, is_within
from memcat.guard.homes import HOME_VARIABLES
from memcat.guard.snapshot import FORMAT, Snapshot, snapshot_path, stamp
from memcat.model import NOTE_KINDS, UsageError
from memcat.records import Source
from memcat.system.paths import folded
from memcat.workspace import SearchScope, Workspace, discover

# Where dotfiles links lie. The agent can reach a note through the link's target too.
_LINKS = ("CLAUDE.md", "AGENTS.md", "memory", "skills", "skills/*", "commands", "agents", "rules")


def refresh(old: Snapshot, data_dir: str, config: str | None) -> Snapshot:
    """For the hook. If the policy file is bad, the old places stay, with the error."""
    caller = Env.current()
    # Each agent passes on only its own variables.
    caller = replace(caller, variables={**old.fields.get("variables", {}), **caller.variables})
    config = config or old.fields.get("config")
    try:
        # A policy file that named clients and has vanished must not take their walls with it.
        workspace = Workspace.open(
            config, data_dir, caller=caller, config_may_be_new=not old.clients
        )
    except UsageError as error:
        path = config or str(caller.own_folder("config") / "catalog.yaml")
        stamps = {name: stamp(name) for name in (path, *old.fields.get("policy_files", ()))}
        failure = {"error": error.message, "policy_files": stamps, "folders": {}}
        return _save(data_dir, old.fields | failure)
    return compile_snapshot(workspace)


def compile_snapshot(workspace: Workspace) -> Snapshot:
    config, variables = workspace.config, workspace.env.variables
    policy_files = map(str, (config.path, workspace.data_dir / "fleet/company.json"))
    fields: dict[str, Any] = {
        "config": str(config.path),
        "policy_files": {path: stamp(path) for path in policy_files},
        "variables": {name: variables[name] for name in HOME_VARIABLES if name in variables},
        "clients": {name: client.projects for name, client in config.file.clients.items()},
        "refuse": vars(config.file.refuse),
    }
    with discover(workspace, SearchScope(local=True)) as inventory:
        sources = [source for source in inventory.sources if source.roots]
        for source in sources:
            if source.store.scope == "pooled" and "memory" in source.store.kinds:
                with suppress(Exception):  # a pool may know more of its projects once measured
                    list(source.measure())
                workspace.config.apply(source.store)
    projects = {project for source in sources for project in source.store.projects}
    fields["projects"] = {project: config.clients_of([project]) for project in projects}
    fields["stores"] = {s.store.id: _describe(s, workspace.env.home) for s in sources}
    fields["roots"] = {folded(path): s.store.id for s in sources for path in _linked(s)}
    fields["roots"] |= {folded(path): s.store.id for s in sources for path in _own(s)}
    # Claude Code adds a folder here for each new project.
    roots = [root for source in sources if source.store.scope == "user" for root in source.roots]
    folders = [str(root / "projects") for root in roots if root.is_dir()]
    fields["folders"] = {folder: stamp(folder) for folder in folders}
    return _save(str(workspace.data_dir), fields)


def _describe(source: Source, home: Path) -> dict[str, Any]:
    store, root = source.store, str(source.roots[0])
    projects = [project for project in store.projects if not home.is_relative_to(project)]
    return {
        **{name: getattr(store, name) for name in ("id", "name", "agent", "scope", "clients")},
        "only_notes": bool(store.kinds) and set(store.kinds) <= set(NOTE_KINDS),
        "in_project": not store.name and any(is_within(root, project) for project in projects),
    }


def _own(source: Source) -> set[str]:
    return {form for root in source.roots for form in (str(root), os.path.realpath(root))}


def _linked(source: Source) -> set[str]:
    paths = (path for root in source.roots for pattern in _LINKS for path in root.glob(pattern))
    return {os.path.realpath(path) for path in paths if path.is_symlink()}


def _save(data_dir: str, fields: dict[str, Any]) -> Snapshot:
    fields |= {"format": FORMAT, "made": time.time()}
    with suppress(OSError):  # then the next call compiles it again
        write_private(Path(snapshot_path(data_dir)), json.dumps(fields).encode())
    return Snapshot(fields)
