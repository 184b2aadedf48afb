"""Git history that an agent owns: searched object by object, and erased by dropping it whole."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from memcat import formats
from memcat.model import Kind, Limit, Problem, Store, timestamp
from memcat.records import Change, Hint, Part, Prefilter, Record, Result, Source, as_problem
from memcat.sources.git.dropping import drop
from memcat.sources.git.objects import contents
from memcat.system.user_files import refuse_placeholder


def is_git_folder(path: Path) -> bool:
    """A `.git` folder, whatever is left of it, or a bare repository. Never a link."""
    if os.path.islink(path) or not os.path.isdir(path):
        return False
    is_bare = os.path.isfile(path / "HEAD") and os.path.isdir(path / "refs")
    return path.name == ".git" or (is_bare and os.path.isdir(path / "objects"))


class GitHistory(Source):
    """Only the folder's own files are read: `alternates` may point into the user's repository."""

    def __init__(
        self, store: Store, git_dir: Path, *, kind: Kind = "cache", projects: tuple[str, ...] = ()
    ) -> None:
        super().__init__(store)
        self.git_dir, self.kind, self.projects = git_dir, kind, projects

    def history(self) -> Record:
        """The record that stands for the whole repository."""
        record = self._record({"git": "history"})
        record.modified = max((status.st_mtime for _, status in self._files([])), default=None)
        return record

    def measure(self) -> Iterable[Problem]:
        problems: list[Problem] = []
        stats = [status for _, status in self._files(problems)]
        self.store.items, self.store.bytes = len(stats), sum(status.st_size for status in stats)
        self.store.modified = timestamp(max(s.st_mtime for s in stats)) if stats else None
        return problems

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        if self.git_dir.is_symlink():
            yield self._link_problem()
        elif hint.triggers is None and self.git_dir.exists():
            yield self.history()
        elif hint.triggers is not None:
            problems: list[Problem] = []
            for file, status in self._files(problems):
                yield from self._search(file, hint.triggers)
                hint.advance(status.st_size)
            yield from problems

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        problem = self._link_problem() if self.git_dir.is_symlink() else None
        try:
            if changes and not problem:
                drop(self.git_dir, {change.record.key for change in changes})
        except OSError as error:
            problem = as_problem(error, self.store.id, str(self.git_dir))
        return (Result(change, "failed" if problem else "erased", problem) for change in changes)

    def _search(self, file: Path, triggers: Prefilter) -> Iterator[Record | Problem]:
        try:
            for where, content in contents(file, file.relative_to(self.git_dir).as_posix()):
                if formats.fires(content, triggers):
                    yield self._record(where, [Part("content", content)], file.name)
        except (PermissionError, FileNotFoundError) as error:
            yield as_problem(error, self.store.id, str(file))
        except Exception:  # dulwich raises many kinds on damaged data
            reason = "A git object is damaged, so it could not be searched in full."
            step = f"Delete {self.git_dir} and run again. The agent starts a new history."
            yield Problem("corrupt", self.store.id, str(file), reason, step)

    def _record(self, where: dict[str, Any], parts: Sequence[Part] = (), key: str = "") -> Record:
        record = Record(str(self.git_dir), self.kind, parts, where, key, editing="whole", via=self)
        record.projects = self.projects
        return record

    def _link_problem(self) -> Problem:
        reason = "The git folder is a link, and may lead to a repository of your own."
        step = "Check that repository yourself, or remove the link."
        return Problem("link", self.store.id, str(self.git_dir), reason, step)

    def _files(self, problems: list[Problem]) -> Iterator[tuple[Path, os.stat_result]]:
        def note(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                problems.append(as_problem(error, self.store.id, error.filename))

        for folder, _, names in os.walk(self.git_dir, onerror=note):
            for file in (Path(folder, name) for name in sorted(names)):
                try:
                    refuse_placeholder(file)
                    if stat.S_ISREG((status := file.lstat()).st_mode):
                        yield file, status
                except OSError as error:
                    note(error)
