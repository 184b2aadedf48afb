"""Where agents' folders and instruction files are, found without crawling the home."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from memcat.env import Env
from memcat.records import SourceError
from memcat.sources.listings import children_of
from memcat.sources.looking import if_readable, is_file, is_present, note_refusal, paths_in
from memcat.sources.scanner import StoreConfig
from memcat.system.user_files import read_file

_SHELL_FILES = (
    *(".bashrc", ".bash_profile", ".bash_aliases", ".profile", ".aliases"),
    *(".zshrc", ".zshenv", ".zprofile", ".config/fish/config.fish"),
)
_NOT_SOURCE = frozenset(
    {"node_modules", "vendor", "target", "build", "dist", "venv", "__pycache__"}
)
_MOST_FOLDERS = 300
_LARGEST_INDEX = 64 << 20


@dataclass
class PathOption:
    """The options of an entry that only says where something is."""

    path: str

    def __post_init__(self) -> None:
        if not self.path.strip():
            raise ValueError("`path` is empty")


def configured_path(env: Env, entry: StoreConfig) -> Path:
    if "://" in entry.options.path:
        reason = f"`path` is a URL, but the type {entry.type} reads only files on this machine."
        raise SourceError("misconfigured", reason, "Mount its files, or run memcat where they are.")
    path = Path(os.path.normpath(entry.path(env, env.rebase(entry.options.path))))
    if env.allows(path) and not os.path.exists(path):
        step = "Mount it, or correct `path` in the policy file."
        raise SourceError("missing", f"{path} does not exist or cannot be reached.", step, True)
    return path


def configured_folder(env: Env, entry: StoreConfig, meant: str) -> Path:
    """For one that is searched whole. `meant` says what `path` should name."""
    path = configured_path(env, entry)
    if env.home.is_relative_to(path):
        reason = f"{path} holds the whole home folder, whose files are not all memory."
        raise SourceError("too-wide", reason, f"Set `path` to {meant}.")
    return path


def config_folders(env: Env, variable: str, name: str, marks: Sequence[str]) -> list[Path]:
    """An agent's folder `~/.NAME`, and others: in its variable, in a shell alias that sets it, or
    named like it. Those must hold one of `marks`."""
    usual = [*filter(None, [env.variable(variable)]), env.home / f".{name}"]
    others = list(_set_in_shell_files(env, variable))
    for parent, pattern in [
        (env.home, f".{name}?*"),
        *((p, f"{name}*") for p in env.xdg("config")),
    ]:
        others += paths_in(parent, pattern)
    others = [folder for folder in others if any(is_present(folder / m) for m in marks)]
    folders: dict[str, Path] = {}
    for folder in (*usual, *others):
        if is_present(folder):
            folders.setdefault(os.path.realpath(folder), folder)
    return list(folders.values())


def nested_files(env: Env, project: Path, names: Collection[str]) -> list[Path]:
    """Files and folders of these names in the nearest subfolders, and all that git tracks."""
    if project in env.too_wide_for_a_project:
        return []
    top = str(project)
    found: set[Path] = set()
    folders = [top]
    if is_file(os.path.join(top, ".git", "index")):
        found.update(_tracked(env, project, names))
    for folder in folders:
        try:
            for child in children_of(folder):
                if child.name not in names:
                    if len(folders) < _MOST_FOLDERS and _is_source(child):
                        folders.append(child.path)
                elif folder != top:
                    found.add(Path(child.path))
        except OSError as error:
            note_refusal(error)
    return sorted(path for path in found if path.parent != project)


def _is_source(child: os.DirEntry[str]) -> bool:
    is_hidden = child.name[0] == "." and child.name != ".github"
    return child.is_dir(follow_symlinks=False) and not is_hidden and child.name not in _NOT_SOURCE


def _tracked(env: Env, project: Path, names: Collection[str]) -> Iterator[Path]:
    """Git's index holds each path between its length, in two bytes, and a zero."""
    index = project / ".git/index"
    with if_readable():
        if not (index.stat().st_size < _LARGEST_INDEX and env.allows(index)):
            return
        data = read_file(index)
        pattern = b"/(?:%s)(?=[/\0])" % b"|".join(re.escape(name.encode()) for name in names)
        for found in re.finditer(pattern, data):
            end = data.find(b"\0", found.end())
            for start in range(found.start() - 1, max(found.start() - 1024, 1), -1):
                if int.from_bytes(data[start - 2 : start]) & 0xFFF == end - start:
                    path = project / os.fsdecode(data[start : found.end()])
                    if is_present(path) and Path(os.path.normpath(path)).is_relative_to(project):
                        yield path
                        break


def _set_in_shell_files(env: Env, variable: str) -> Iterator[Path]:
    setting = re.compile(rf"""\b{variable}[= ]\\?(?:"([^"\n]+?)\\?"|'([^'\n]+)'|([^\s'";]+))""")
    for file in (env.home / name for name in _SHELL_FILES):
        with if_readable():
            if not (env.allows(file) and file.is_file()):
                continue
            for found in setting.finditer(read_file(file).decode(errors="replace")):
                written = re.sub(r"^\$\{?HOME\}?", "~", found[found.lastindex or 0])
                yield from filter(None, [env.locate(written)])
