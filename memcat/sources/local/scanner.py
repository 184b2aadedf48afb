"""Looking for an agent in its usual folders, and in projects."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from memcat.env import Env
from memcat.model import Problem
from memcat.records import Source
from memcat.sources.folder import Files
from memcat.sources.listings import lists_none_of
from memcat.sources.local.folder import AgentFolder
from memcat.sources.local.project_folder import rest_of_agent_folder
from memcat.sources.looking import if_readable, is_present, paths_in
from memcat.sources.scanner import Scanner, StoreConfig

_CODE_FOLDERS = ("code", "dev", "git", "projects", "Projects", "repos", "src", "work", "Developer")
# In a project, any other dot-folder that `in_project` leads into is the agent's own.
_SHARED_FOLDERS = (".github", ".vscode", ".idea", ".config")


@dataclass
class FolderOption:
    path: str


class LocalScanner(Scanner):
    """An entry of its type in the policy file names one more of the agent's folders."""

    evidence = "published format"
    options = FolderOption
    agent: ClassVar[str]
    folder: ClassVar[type[AgentFolder]] = AgentFolder
    in_project: ClassVar[tuple[Files, ...]] = ()  # plain paths, with `*` only in the last name
    lists_no_projects: ClassVar[bool] = False  # so it is also sought in the usual places for them

    def folders(self, env: Env) -> Iterable[Path | None]:
        """Where the agent may keep its data. None stands for an unset variable."""
        return ()

    def sources(self, env: Env, root: Path) -> Iterable[Source | Problem]:
        return [self.folder(self.agent, env, root)]

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source | Problem]:
        if entry is None:
            roots = {os.path.realpath(root): root for root in self.folders(env) if root}
            for root in filter(is_present, roots.values()):
                yield from self.sources(env, root)
            if self.lists_no_projects:
                for project in likely_projects(env):
                    yield from self.discover_in(env, project)
        elif not is_present(root := entry.path(env, entry.options.path)):
            reason = f"The store {entry.name!r} does not exist."
            yield Problem(
                "missing", None, str(root), reason, "Correct its path in the policy file."
            )
        else:
            yield from self.sources(env, root)

    def discover_in(self, env: Env, project: Path) -> Iterator[Source | Problem]:
        if lists_none_of(project, self._tops):  # this runs for every project and agent
            return
        tops = [top for top in self._tops if is_present(f"{project}/{top}")]
        rules = [rule for rule in self.in_project if rule.glob.partition("/")[0] in tops]
        known = [path for rule in rules for path in paths_in(project, rule.glob)]
        only = [path.relative_to(project).as_posix() for path in known]
        if only and project == env.home:  # there, the agent's folder is the user-wide one
            only = [name for name in only if project / name.split("/")[0] not in self.folders(env)]
        if only:
            yield AgentFolder(self.agent, env, project, str(project), only, self.in_project)
        for top in tops:
            is_own = top.startswith(".") and top not in _SHARED_FOLDERS
            if is_own and project / top not in known:
                yield from rest_of_agent_folder(self.agent, env, project, project / top, known)

    @cached_property
    def _tops(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule.glob.partition("/")[0] for rule in self.in_project))


def likely_projects(env: Env) -> Iterator[Path]:
    """For agents that keep no list of projects: the folders directly in the usual places."""
    yield env.home
    seen = set()
    for name in (*_CODE_FOLDERS, "source/repos"):
        with if_readable():
            folder = env.home / name
            if env.allows(folder) and (inode := folder.stat().st_ino) not in seen:
                seen.add(inode)  # some file systems ignore case
                yield from (child for child in sorted(folder.iterdir()) if env.allows(child))
