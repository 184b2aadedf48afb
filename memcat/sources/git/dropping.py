"""Removes a repository in an order that survives a crash."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from memcat import system

_ERASING, _EMPTIED = "memcat-erasing", ".memcat-emptied"


def drop(git_dir: Path, last: Collection[str]) -> None:
    """Remove a repository so that, wherever this stops, git can use it and a rerun finds the rest.

    All history moves to a folder inside it, refs before objects, which leaves a valid repository
    without commits. The files named in `last` hold the hits, and are the last to go.
    """
    emptied = git_dir.with_name(git_dir.name + _EMPTIED)
    _remove(emptied)
    if not git_dir.exists():
        return
    erasing, head = git_dir / _ERASING, git_dir / "HEAD"
    if erasing.is_symlink():
        erasing.unlink()
    erasing.mkdir(exist_ok=True)
    aside = Path(tempfile.mkdtemp(dir=erasing))
    if head.is_file() and not head.read_bytes().startswith(b"ref:"):
        (aside / "HEAD").write_text("ref: refs/heads/main\n")
        os.replace(aside / "HEAD", head)
    skeleton = ("HEAD", "config", "refs", "objects", _ERASING)
    for folder, kept in ((git_dir, skeleton), (git_dir / "refs", ()), (git_dir / "objects", ())):
        if folder.is_dir() and not folder.is_symlink():
            target = Path(tempfile.mkdtemp(dir=aside))
            for entry in [entry for entry in folder.iterdir() if entry.name not in kept]:
                entry.rename(target / entry.name)
    files = [Path(folder, name) for folder, _, names in os.walk(erasing) for name in names]
    for file in sorted(files, key=lambda file: file.name in last):
        _remove(file)
    _remove(erasing)
    git_dir.rename(emptied)
    _remove(emptied)


def remove_emptied(paths: Iterable[str]) -> None:
    """The shell of a dropped repository, if a killed purge left one among these paths."""
    for shell in {path.partition(_EMPTIED)[0] + _EMPTIED for path in paths if _EMPTIED in path}:
        _remove(Path(shell))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
        return
    with suppress(FileNotFoundError):
        system.current.unlink(path)  # git's objects are read-only
