"""Which repository a git worktree was checked out from."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

from memcat.env import Env
from memcat.system.user_files import read_file

_LINK = re.compile(r"gitdir: ((.+?)(?:[/\\]\.git)?[/\\]worktrees[/\\][^/\\\n]+)\s*")


def in_repository(env: Env, recorded: str) -> str | None:
    """The same place in the main repository, if the path lies in a worktree."""
    path = env.locate(recorded)
    if path is None:
        return None
    top = str(path)
    while not os.path.lexists(link := os.path.join(top, ".git")):
        if top == os.path.dirname(top):
            return None
        top = os.path.dirname(top)
    repository = _repository(env, Path(link)) if os.path.isfile(link) else None
    return str(repository / path.relative_to(top)) if repository else None


def _repository(env: Env, link: Path) -> Path | None:
    with suppress(OSError, ValueError):
        if env.allows(link) and link.stat().st_size < 8192:
            if not (found := _LINK.fullmatch(os.fsdecode(read_file(link)))):
                return None
            entry, repository = (
                Path(os.path.normpath(link.parent / env.rebase(path))) for path in found.groups()
            )
            # A repository that is still there must know the worktree, or any folder could claim it.
            if entry.is_dir() or not repository.exists():
                return repository
    return None
