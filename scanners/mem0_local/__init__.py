"""Mem0's open-source library, in its default folders or those that the policy file names."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from memcat.plugin import (
    Env,
    Problem,
    Scanner,
    Source,
    SourceError,
    Store,
    StoreConfig,
    is_file,
    is_folder,
    is_present,
    mem0_folder,
)

from .installation import Installation
from .qdrant import qdrant_folders, shares_a_memory

_HISTORY, _NODE_VECTORS = "history.db", "vector_store.db"
_HARD_CODED = Path("/tmp/qdrant")  # Mem0 ignores TMPDIR


@dataclass
class Options:
    path: str | None = None  # the Qdrant folder, or a folder that holds it and history.db
    history: str | None = None  # Mem0's `history_db_path`


class Mem0Local(Scanner):
    title = "Mem0 (open source)"
    evidence = "real library"
    options = Options

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterable[Source | Problem]:
        location, folders, files = _configured(env, entry) if entry else _default(env)
        folders = [folder for folder in folders if env.allows(folder)]
        files = [file for file in files if env.allows(file)]
        if folders or files:
            store = Store("mem0-local", str(location), "pooled", ["memory", "transcript"])
            store.name = entry.name if entry else None
            installation = Installation(store, folders, files)
            # The default history belongs with the vectors that the policy file names.
            installation.gives_way = entry is None
            yield installation


def _default(env: Env) -> tuple[Path, list[Path], list[Path]]:
    homes = list(dict.fromkeys([mem0_folder(env), env.home / ".mem0"]))
    files = [home / name for home in homes for name in (_NODE_VECTORS, _HISTORY)]
    files = [file for file in files if is_present(file)]
    folders = [folder for home in homes for folder in qdrant_folders(home)]
    # A temp folder is shared, and Qdrant has other uses.
    for folder in (temp / "qdrant" for temp in env.temp_folders):
        if is_folder(folder / "collection/mem0") and _is_callers(env, folder):
            folders.append(folder)
    for folder in (*(temp / "qdrant" for temp in env.temp_folders), _HARD_CODED):
        if folder not in folders and env.allows(folder) and shares_a_memory(folder, files):
            folders.append(folder)
    return next(iter([*(file.parent for file in files), *folders, *homes])), folders, files


def _configured(env: Env, entry: StoreConfig) -> tuple[Path, list[Path], list[Path]]:
    options: Options = entry.options
    path, history = (entry.path(env, p) if p else None for p in (options.path, options.history))
    for named in filter(None, (path, history)):
        if env.allows(named) and not is_present(named):
            raise SourceError("missing", f"{named} does not exist.", "Correct the policy file.")
    if path is None or is_file(path):
        location, folders, files = _default(env)
        named_files = [file for file in (path, history) if file]
        folders = [f for f in folders if not named_files or shares_a_memory(f, named_files)]
        return path or history or location, folders, named_files or files
    folders = qdrant_folders(path)
    files = [path / name for name in (_NODE_VECTORS, _HISTORY) if is_present(path / name)]
    if history:
        files.append(history)
    elif path / _HISTORY not in files:
        nearby = (path.parent / _HISTORY, mem0_folder(env) / _HISTORY)
        files += [file for file in nearby if is_present(file)][:1]
    if not folders and not any(file.parent == path for file in files):
        reason = f"{path} holds neither a local Qdrant store nor a Mem0 database."
        step = "Set `path` to the vector store's folder. For pgvector, use `type: postgres`."
        raise SourceError("misconfigured", reason, step)
    return path, folders, list(dict.fromkeys(files))


def _is_callers(env: Env, folder: Path) -> bool:
    return env.system.user_id() in (None, folder.stat().st_uid)
