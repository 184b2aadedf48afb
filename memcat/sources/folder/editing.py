"""Changes files so that a crash or a full disk leaves each wholly old or wholly new."""

from __future__ import annotations

import os
import shutil
import time
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from memcat import system
from memcat.formats.wrappers import is_wrapped, open_content
from memcat.formats.writing import rewritten
from memcat.records import Cut, Part, SourceError
from memcat.sources.drafts import new_draft, put_in_place, sync_folder
from memcat.sources.folder.hard_links import link_to_successor, note_successor
from memcat.sources.locks import try_lock
from memcat.sources.processes import writer_of

_EDGE = 4096
_LINGER_SECONDS, _WRITER_SECONDS, _PURGE_SECONDS = 0.05, 2, 10


class Version(NamedTuple):
    inode: int
    size: int
    modified_ns: int
    edges: int | None = None  # a checksum of both ends, which tells an append from an edit
    # Another purge keeps the time, perhaps the size too, and inode numbers are used again.
    changed_ns: int | None = None


def version_to_edit(path: str, listed: Version) -> Version:
    """Take it before the content is read."""
    with open_content(path) as file:
        status = os.fstat(file.fileno())
        changed_ns = status.st_ctime_ns if status.st_nlink == 1 else None  # links share theirs
        return listed._replace(edges=_edges_of(file, listed.size), changed_ns=changed_ns)


def changed() -> SourceError:
    return SourceError("changed", "It changed while memcat worked.", "Run the purge again.", True)


def edit(path: str, version: Version, part: Part, cuts: Sequence[Cut]) -> None:
    real = Path(os.path.realpath(path))  # a link stays a link
    with open_content(real) as old:
        _take_turn(old)
        _check(real, old, version)
        sees_writers = system.current.has_no_writer(old.fileno(), _LINGER_SECONDS)
        if not sees_writers and _is_busy(old) and (writer := writer_of(path, fresh=True)):
            raise _in_use(writer)
        old.seek(0)
        may_append = not is_wrapped(old.read(256))
        old.seek(0)
        with new_draft(real.parent) as (draft, new):
            new.writelines(rewritten(part, old, cuts))
            copied = old.tell()
            new.flush()
            system.current.sync(new.fileno())
            status = _check(real, old, version)
            if status.st_size != copied and not may_append:
                raise changed()
            system.current.copy_attributes(real, draft, status)
            if sees_writers and not system.current.has_no_writer(old.fileno(), _WRITER_SECONDS):
                raise _in_use(writer_of(path, fresh=True) or "another program")
            old.seek(copied)
            shutil.copyfileobj(old, new)
            new.flush()
            if not system.current.renames_open_files:
                old.close()
            link_to_successor(status, draft)
            put_in_place(draft, new, real)
            note_successor(status, real)
            if not old.closed:
                _carry_over(old, real, sees_writers)
    sync_folder(real.parent)


def delete(path: str, version: Version | None) -> None:
    if version is None:  # a link or an empty folder
        (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
        return
    with _turn_at(Path(path)):
        status = os.stat(path)
        if (status.st_ino, status.st_size, status.st_mtime_ns) != version[:3]:
            raise changed()
        system.current.unlink(os.path.realpath(path))
    Path(path).unlink(missing_ok=True)
    sync_folder(Path(path).parent)


def move(old: Path, new: Path) -> None:
    """Rename, never over another file."""
    wanted, number = new, 1
    missing = [pair for pair in zip(new.parents, old.parents, strict=False) if not pair[0].exists()]
    for folder, model in reversed(missing):
        folder.mkdir(exist_ok=True)
        system.current.copy_attributes(model, folder, model.stat())
    with _turn_at(old):
        while os.path.lexists(new):
            number += 1
            new = wanted.with_stem(f"{wanted.stem}-{number}")
        old.rename(new)
    sync_folder(new.parent)


def prune(folder: Path, kept: Collection[Path]) -> None:
    """Remove the folders that a delete or a move has emptied, up to one that is kept."""
    with suppress(OSError):
        while folder not in kept and any(parent in kept for parent in folder.parents):
            folder.rmdir()
            folder = folder.parent


def _take_turn(file: IO[bytes]) -> None:
    """Another purge may be rewriting it."""
    if not try_lock(file.fileno(), _PURGE_SECONDS):
        raise changed()


@contextmanager
def _turn_at(path: Path) -> Iterator[None]:
    """Without it, another purge's draft could bring back a file that has just gone."""
    is_readable = path.is_file() and os.access(path, os.R_OK)
    if not (is_readable and system.current.renames_open_files):
        yield
        return
    with open_content(path) as file:
        _take_turn(file)
        if os.stat(path).st_ino != os.fstat(file.fileno()).st_ino:
            raise changed()
        yield


def _is_busy(file: IO[bytes]) -> bool:
    return time.time() - os.fstat(file.fileno()).st_mtime < _WRITER_SECONDS


def _in_use(writer: str) -> SourceError:
    step = "End that conversation or program, and run again."
    return SourceError("in-use", f"It is in use by {writer}.", step, retryable=True)


def _edges_of(file: IO[bytes], size: int) -> int:
    file.seek(0)
    head = file.read(min(size, _EDGE))
    file.seek(max(0, size - _EDGE))
    return zlib.crc32(head + file.read(min(size, _EDGE)))


def _check(path: Path, file: IO[bytes], version: Version) -> os.stat_result:
    """The file must be what was searched, perhaps with more at its end."""
    status = os.fstat(file.fileno())
    if not os.stat(path).st_ino == status.st_ino == version.inode:
        raise changed()
    is_untouched = version.changed_ns in (None, status.st_ctime_ns)
    if is_untouched and (status.st_size, status.st_mtime_ns) == (version.size, version.modified_ns):
        return status
    if status.st_size > version.size and _edges_of(file, version.size) == version.edges:
        return status
    raise changed()


def _carry_over(old: IO[bytes], path: Path, sees_writers: bool) -> None:
    """A writer that opened the file just before the rename still appends to the old one."""
    pause = (_LINGER_SECONDS / 10 if sees_writers else _LINGER_SECONDS) if _is_busy(old) else 0
    while True:
        if sees_writers:
            system.current.has_no_writer(old.fileno(), _WRITER_SECONDS)
        if late := old.read():
            with open(path, "ab") as new:
                new.write(late)
            pause = _LINGER_SECONDS
        if not pause:
            return
        time.sleep(pause)
        pause = 0
