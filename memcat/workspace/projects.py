"""The project folders in which scanners look for instruction files and histories."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from memcat.env import Env
from memcat.model import Store
from memcat.sources.looking import is_folder, note_refusal, paths_in
from memcat.sources.real_paths import RealPaths
from memcat.workspace.opening import Workspace
from memcat.workspace.search_scope import SearchScope

_MARK = re.compile(
    r"\.(?!DS_Store).*|[A-Z][A-Z.a-z_]*\.md|memory-bank"
)  # as agents name their files
_NO_PROJECTS = re.compile(r"\..*|node_modules|venv|site-packages|Library|AppData")


def project_folders(
    workspace: Workspace, stores: list[Store], search_scope: SearchScope
) -> list[Path]:
    """The folders that any agent has worked in, with those above them up to the repository."""
    env = workspace.env
    recorded = {project for store in stores for project in store.projects}
    recorded |= set(search_scope.projects)
    for client in workspace.config.file.clients.values():
        recorded.update(path for pattern in client.projects for path in _glob(env, pattern))
    for top in workspace.config.file.crawl:
        recorded.update(_crawl(workspace.config.path.absolute().parent / env.rebase(top), env))
    folders: dict[str, Path] = {}
    real_paths = RealPaths()
    for path in sorted(recorded):
        if (folder := env.locate(path) or _in_moved_home(env, path)) and is_folder(folder):
            for each in _up_to_repository(folder, env.home):
                folders.setdefault(real_paths.of(str(each)), each)
    return list(folders.values())


def _in_moved_home(env: Env, recorded: str) -> Path | None:
    """Where a home lay is not always known, so a project is also sought by its path's end."""
    parts = re.split(r"[/\\]", recorded) if env.confined and "\0" not in recorded else []
    folders = (env.home.joinpath(*parts[start:]) for start in range(2, len(parts)))
    return next((each for each in folders if os.path.isdir(each) and env.allows(each)), None)


def _glob(env: Env, written: str) -> list[str]:
    pattern = env.rebase(written)
    if not env.locate(pattern):
        return []
    if is_folder(pattern):
        return [pattern]
    root, *steps = Path(pattern).parts
    return [str(path) for path in paths_in(Path(root), "/".join(steps))]


def _up_to_repository(folder: Path, home: Path) -> list[Path]:
    chain: list[Path] = []
    for each in itertools.chain([folder], folder.parents):
        if each == home and chain:
            break
        chain.append(each)
        if os.path.lexists(os.path.join(each, ".git")):
            return chain
    return [folder]


def _crawl(top: Path, env: Env) -> Iterator[str]:
    if not env.allows(top):
        return
    for folder, folders, files in os.walk(top, onerror=note_refusal):
        if any(map(_MARK.fullmatch, (*folders, *files))):
            yield folder
        folders[:] = [name for name in folders if not _NO_PROJECTS.fullmatch(name)]
