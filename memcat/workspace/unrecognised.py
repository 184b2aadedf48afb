"""Stores that no scanner has claimed. They are listed and searched, but never changed."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from memcat.env import Env
from memcat.model import Problem, Skipped
from memcat.records import Change, SourceError
from memcat.sources.local.any_agent import AnyAgentFolder
from memcat.sources.local.project_folder import FolderWithLinks
from memcat.workspace.memory_shapes import Shape, memory_shape
from memcat.workspace.program_folders import is_ordinary_program, program_folders

UNRECOGNISED = "unrecognised"  # as an agent, and as a problem's code


class UnrecognisedFolder(FolderWithLinks, AnyAgentFolder):
    """Without a shape, it is only searched because of a sweep."""

    def __init__(self, env: Env, folder: Path, shape: Shape | None) -> None:
        super().__init__(UNRECOGNISED, env, folder)
        path = f"~/{folder.relative_to(env.home)}" if folder.is_relative_to(env.home) else folder
        adopt = f"`memcat store add {store_name(folder)} {shlex.quote(str(path))} --type agent`"
        accept = f'add `{{path: "{path}", reason: WHY}}` under `accept:` in the policy file'
        if shape:
            reason = "It is in the folder of an agent that memcat does not know, so it stays."
            step = f"To let memcat erase there, run {adopt}. To accept the gap, {accept}."
            self.store.notes.append(
                f"It has {shape.what} ({shape.name}), but no scanner knows it. It is searched and"
                f" never changed; {adopt} adopts it."
            )
        else:
            reason = "The sweep found it in a program's folder, which memcat does not change."
            step = f"Erase it in that program, or {accept}. If it is an agent's, run {adopt}."
        self.barrier: Problem = Problem(UNRECOGNISED, self.store.id, str(folder), reason, step)

    def locked(self, changes: Sequence[Change]) -> AbstractContextManager[object]:
        """Every change passes here, also one to a database or a git folder."""
        raise SourceError(self.barrier.code, self.barrier.reason, self.barrier.next_step)

    def tidy(self) -> None:
        """No purge has left anything here."""


def unrecognised_stores(
    env: Env, claimed: Collection[str], *, sweep: bool
) -> Iterator[UnrecognisedFolder | Skipped]:
    """`claimed` holds real paths. A sweep takes every other folder, whatever its shape."""
    for folder in program_folders(env):
        real = Path(os.path.realpath(folder))
        if any(str(each) in claimed for each in (real, *real.parents)):
            continue
        try:
            shape = None if is_ordinary_program(folder) else memory_shape(str(real), claimed)
        except OSError as error:
            reason = f"memcat could not see whether an agent keeps memory there: {error.strerror}."
            yield Skipped(UNRECOGNISED, reason, str(folder))
            continue
        if shape or sweep:
            yield UnrecognisedFolder(env, folder, shape)


def store_name(folder: Path) -> str:
    """A name for the folder's entry in the policy file."""
    return re.sub(r"\W+", "-", folder.name.lower()).strip("-")[:60] or "agent"
