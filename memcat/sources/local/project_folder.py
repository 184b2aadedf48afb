"""An agent's own folder inside a project, such as `.claude`, apart from its rules and notes."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from memcat.env import Env
from memcat.model import Limit, Problem
from memcat.records import Hint, Record
from memcat.sources.folder import Files
from memcat.sources.local.folder import AgentFolder
from memcat.sources.looking import is_folder, paths_in

_NOT_MEMORY = (
    *("worktrees", "node_modules", ".git", ".gitignore", ".DS_Store", ".venv", "venv"),
    *(".env", "auth.json", ".credentials.json"),
)
_RULES = (
    Files("**/{" + ",".join(_NOT_MEMORY) + "}", skip=True),
    Files("*.{json,toml,yaml,yml}", follow=True, fixed_name=True),
)


class FolderWithLinks(AgentFolder):
    """Its links may lead to anything of the user's, so one that leaves it is only noted."""

    def measure(self) -> Iterable[Problem]:
        return [problem for problem in super().measure() if problem.code != "link"]

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        for found in super().records(hint):
            if isinstance(found, Problem) and found.code == "link":
                yield Limit("link", "Links that leave it were not followed.", self.store.id)
            else:
                yield found


class ProjectAgentFolder(FolderWithLinks):
    """Mostly settings and scripts. They are searched, but no purge takes them whole."""

    gives_way = True  # the agent may have been given this folder as its home

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        for found in super().records(hint):
            is_setting = isinstance(found, Record) and found.kind == "cache"
            if hint.triggers is not None or not is_setting:
                yield found
            elif hint.before is None:
                yield Limit("project-file", "Its settings stay with the project.", self.store.id)


def rest_of_agent_folder(
    agent: str,
    env: Env,
    project: Path,
    folder: Path,
    known: Collection[Path] = (),
    rules: Sequence[Files] = (),
) -> Iterator[ProjectAgentFolder]:
    """A store for the folder, if it holds more than the `known` paths, which another store has."""
    if not is_folder(folder) or project == env.home or not env.allows(folder):
        return
    if Path(os.path.realpath(project)).is_relative_to(os.path.realpath(folder)):
        return  # a link back to the project, whose files are the user's
    rest = [path for path in paths_in(folder) if path not in known and path.name not in _NOT_MEMORY]
    if rest:
        all_rules = [*map(_skipping, _checkouts(folder, rest)), *rules, *_RULES]
        yield ProjectAgentFolder(agent, env, folder, str(project), rules=all_rules)


def _checkouts(folder: Path, children: list[Path]) -> Iterator[str]:
    for child in filter(os.path.isdir, children):
        for git in (*paths_in(child, ".git"), *paths_in(child, "*/.git")):
            yield git.parent.relative_to(folder).as_posix()


def _skipping(name: str) -> Files:
    return Files(re.sub(r"[*{,}]", "?", name), skip=True)
