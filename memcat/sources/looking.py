"""Looks for files while stores are discovered, without taking a refusal for absence.

`os.path.exists` and `Path.glob` answer "nothing" where they may not look. These answer the same,
so that a scanner goes on to its other stores, but they also note the refusal for a problem.
"""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fnmatch import fnmatch
from pathlib import Path

from memcat.sources.listings import is_unlisted

Refusals = dict[str, OSError]  # by the path that could not be read

_refusals: ContextVar[Refusals] = ContextVar("refusals")
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL)


@contextmanager
def collecting_refusals(refusals: Refusals) -> Iterator[None]:
    token = _refusals.set(refusals)
    try:
        yield
    finally:
        _refusals.reset(token)


def note_refusal(error: OSError) -> None:
    """A closed folder is noted once, however many paths inside it were asked for."""
    refusals = _refusals.get(None)
    if refusals is not None and error.errno not in _ABSENT and error.filename:
        path = Path(os.fsdecode(error.filename))
        closed = next((each for each in (path, *path.parents) if os.path.lexists(each)), path)
        refusals.setdefault(str(closed), error)


@contextmanager
def if_readable() -> Iterator[None]:
    """In place of `suppress(OSError)`."""
    try:
        yield
    except OSError as error:
        note_refusal(error)


def is_present(path: str | Path) -> bool:
    """A link counts, wherever it leads."""
    return _mode(path, follow_links=False) != 0


def is_surely_absent(path: str | Path) -> bool:
    """Behind a closed folder, nothing is."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return True
    except OSError:
        pass
    return False


def is_folder(path: str | Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def is_file(path: str | Path) -> bool:
    return stat.S_ISREG(_mode(path))


def is_users_own(path: str | Path, user_id: int | None) -> bool:
    """For the temp folder, where other users leave files and links of the same names."""
    with if_readable():
        return user_id in (None, os.lstat(path).st_uid)
    return False


def paths_in(folder: Path, pattern: str = "*") -> list[Path]:
    """What matches, in order. A pattern that ends in a slash matches only folders."""
    found = [folder]
    for step in pattern.rstrip("/").split("/"):
        found = [path for parent in found for path in _matching(parent, step)]
    return list(filter(is_folder, found)) if pattern.endswith("/") else found


def _matching(folder: Path, step: str) -> list[Path]:
    if not any(wildcard in step for wildcard in "*?["):
        return [folder / step] if is_present(folder / step) else []
    with if_readable():
        return [folder / name for name in sorted(os.listdir(folder)) if fnmatch(name, step)]
    return []


def _mode(path: str | Path, follow_links: bool = True) -> int:
    path = os.fspath(path)
    if is_unlisted(path):
        return 0
    try:
        return os.stat(path, follow_symlinks=follow_links).st_mode
    except OSError as error:
        note_refusal(error)
    except ValueError:  # a recorded path may hold a zero byte
        pass
    return 0
