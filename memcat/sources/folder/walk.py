"""Lists a store's files, without wandering out of it."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from memcat.env import Env
from memcat.model import Problem
from memcat.records import as_problem
from memcat.sources.folder.entry import Entry, EntryInFolder, Form
from memcat.sources.folder.rules import Files, Rules
from memcat.sources.frameworks.chroma.index import index_folders
from memcat.sources.frameworks.chroma.source import CHROMA_FILE
from memcat.sources.frameworks.lance.source import is_lance_table
from memcat.sources.git import is_git_folder
from memcat.sources.placeholders import is_placeholder, placeholder_error

_JUNCTION = 0xA0000003  # Windows' link to a folder


class Walk:
    """`claimed` holds the real paths of every source's roots: each file is listed by one."""

    def __init__(self, store: str, rules: Rules, env: Env, claimed: Collection[str]) -> None:
        self.store, self.rules, self.env, self.claimed = store, rules, env, claimed
        self.entries: list[Entry] = []
        self.problems: list[Problem] = []
        self.followed: set[str] = set()
        self._pending: list[tuple[str, str, str]] = []  # a folder's path, real path and name

    def add(self, roots: Iterable[tuple[str, str, str]]) -> None:
        """Each root is given by its path, its real path and its name."""
        for root, real, name in roots:
            self._visit(root, real, name, is_root=True)
            while self._pending:
                self._list(*self._pending.pop())
        self.entries.sort(key=lambda entry: entry.path)

    def _list(self, path: str, real: str, name: str) -> None:
        prefix = f"{name}/" if name else ""
        try:
            children = os.listdir(path)
            if CHROMA_FILE in children and not self.rules.match(prefix + CHROMA_FILE).goes_whole:
                indexes = {folder.name for folder in index_folders(Path(path))}
                children = [child for child in children if child not in indexes]  # it reads those
            if not children and name:
                self._keep(path, name, "name", os.stat(path))
        except FileNotFoundError:
            return
        except OSError as error:
            self.problems.append(as_problem(error, self.store, path))
            return
        for child in children:
            if (real_child := f"{real}{os.sep}{child}") not in self.claimed:
                self._visit(f"{path}{os.sep}{child}", real_child, prefix + child)

    def _visit(self, path: str, real: str, name: str, *, is_root: bool = False) -> None:
        rule = self.rules.match(name)
        if rule.skip and name:
            return
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION:
                target = self._follow(path, name, status, is_root)
                if target is None:
                    return
                path, real = (path if os.path.realpath(path) == target else target), target
                status = os.stat(path)
            elif is_root and self.env.confined and not self.env.allows(Path(path)):
                self._report_link(path)
                return
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self.problems.append(as_problem(error, self.store, path))
            return
        if is_placeholder(path, status):
            self.problems.append(placeholder_error().problem(self.store, path))
        elif stat.S_ISREG(status.st_mode):
            self._keep(path, name or os.path.basename(path), "file", status, rule)
        elif not stat.S_ISDIR(status.st_mode):
            return  # pipes, sockets and devices keep no text
        elif is_lance_table(path) and not rule.goes_whole:
            self._keep(path, name, "lance", status, rule)
        elif not _may_be_git(path) or not is_git_folder(Path(path)):
            self._pending.append((path, real, name))
        elif rule.history:
            self._keep(path, name, "git", status, rule)

    def _follow(self, path: str, name: str, status: os.stat_result, is_root: bool) -> str | None:
        target = real_path(Path(path), self.env)
        if not is_root and any(folder in self.claimed for folder in _self_and_parents(target)):
            if os.path.islink(target):  # only a loop resolves to a link
                raise OSError(errno.ELOOP, "It is a link that leads back to itself")
            self._keep(path, name, "name", status)
        elif not self.env.allows(Path(target)):
            self._report_link(path)
        elif _leads_nowhere(target):
            self._keep(path, name, "name", status)
        elif not (is_root or (self.rules.expects_link(name) and self._is_narrow(path, target))):
            self._report_link(path)
        elif target not in self.followed:
            self.followed.add(target)
            return target
        return None

    def _is_narrow(self, link: str, target: str) -> bool:
        """A link to the home folder, or to one above the link, holds more than a store."""
        above = [os.path.realpath(os.path.dirname(link)), os.path.realpath(self.env.home)]
        return not any(Path(folder).is_relative_to(target) for folder in above)

    def _report_link(self, path: str) -> None:
        reason = "It is a link that leaves the store, so it was not followed."
        step = "If it leads to memory, add that as a `type: folder` store; else list it under "
        self.problems.append(Problem("link", self.store, path, reason, step + "`accept:`."))

    def _keep(
        self,
        path: str,
        name: str,
        form: Form,
        status: os.stat_result,
        rule: Files | None = None,
    ) -> None:
        size = status.st_size if form == "file" else 0
        facts = (size, status.st_mtime_ns, status.st_ino, status.st_nlink)
        entry = EntryInFolder(path, name, rule or self.rules.match(name), form, *facts)
        self.entries.append(entry.share_folder())


def real_path(path: Path, env: Env, resolve: Callable[[str], str] = os.path.realpath) -> str:
    """Where a path leads. In a moved home, an absolute link is read as the agent meant it."""
    if env.confined and os.path.islink(path):
        path = path.parent / env.rebase(os.readlink(path))
    return resolve(str(path))


def _leads_nowhere(target: str) -> bool:
    """Raises where a closed folder hides whether it does."""
    try:
        os.lstat(target)
    except (FileNotFoundError, NotADirectoryError):
        return True
    return False


def _may_be_git(path: str) -> bool:
    return path.endswith(".git") or os.path.lexists(f"{path}{os.sep}HEAD")


def _self_and_parents(path: str) -> list[str]:
    return [path, *map(str, Path(path).parents)]
