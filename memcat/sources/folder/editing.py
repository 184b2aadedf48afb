"""Changes files so that a crash or a full disk leaves each wholly old or wholly new."""

from __future__ import annotations

import os
import shutil
import sys
import time
import zlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from memcat.formats.wrappers import is_wrapped, open_content
from memcat.formats.writing import rewritten
from memcat.records import Cut, Part, SourceError
from memcat.sources.locks import try_lock

DRAFT_SUFFIX = ".memcat-draft"
_EDGE = 4096
_LINGER_SECONDS = 0.05


class Version(NamedTuple):
    inode: int
    size: int
    modified_ns: int
    edges: int | None = None  # a checksum of both ends, which tells an append from an edit


def edges_of(file: IO[bytes], size: int) -> int:
    file.seek(0)
    head = file.read(min(size, _EDGE))
    file.seek(max(0, size - _EDGE))
    return zlib.crc32(head + file.read(min(size, _EDGE)))


def changed() -> SourceError:
    return SourceError("changed", "It changed while memcat worked.", "Run the purge again.", True)


def edit(path: str, version: Version, part: Part, cuts: Sequence[Cut]) -> None:
    real = Path(os.path.realpath(path))  # a link stays a link
    draft = real.with_name(f".{os.urandom(6).hex()}{DRAFT_SUFFIX}")
    with open_content(real) as old:
        # Another purge may be rewriting it.
        if not try_lock(old.fileno(), seconds=10):
            raise changed()
        _check(real, old, version)
        old.seek(0)
        may_append = not is_wrapped(old.read(256))
        old.seek(0)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as new:
                try_lock(new.fileno())  # tells `remove_draft` that it is in use
                new.writelines(rewritten(part, old, cuts))
                copied = old.tell()
                new.flush()
                os.fsync(new.fileno())
                status = _check(real, old, version)
                if status.st_size != copied and not may_append:
                    raise changed()
                old.seek(copied)
                shutil.copyfileobj(old, new)
                new.flush()
                _copy_attributes(real, draft, status)
                if sys.platform == "win32":  # it renames no open file
                    new.close()
                    old.close()
                os.replace(draft, real)
        finally:
            draft.unlink(missing_ok=True)
        if may_append and not old.closed:
            _carry_over(old, real, was_busy=time.time() - status.st_mtime < 2)
    sync_folder(real.parent)


def delete(path: str, version: Version | None) -> None:
    if version is None:  # a link or an empty folder
        (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
        return
    status = os.stat(path)
    if (status.st_ino, status.st_size, status.st_mtime_ns) != version[:3]:
        raise changed()
    os.unlink(os.path.realpath(path))
    Path(path).unlink(missing_ok=True)
    sync_folder(Path(path).parent)


def move(old: Path, new: Path) -> None:
    """Rename, never over another file."""
    wanted, number = new, 1
    while os.path.lexists(new):
        number += 1
        new = wanted.with_stem(f"{wanted.stem}-{number}")
    missing = [pair for pair in zip(new.parents, old.parents, strict=False) if not pair[0].exists()]
    for folder, model in reversed(missing):
        folder.mkdir()
        _copy_attributes(model, folder, model.stat())
    old.rename(new)
    sync_folder(new.parent)


def prune(folder: Path, kept: Collection[Path]) -> None:
    """Remove the folders that a delete or a move has emptied, up to one that is kept."""
    with suppress(OSError):
        while folder not in kept and any(parent in kept for parent in folder.parents):
            folder.rmdir()
            folder = folder.parent


def remove_draft(path: str) -> None:
    """Remove what a killed purge left, unless a running one is still writing it."""
    with suppress(FileNotFoundError):
        with open(path, "rb") as draft:
            if not try_lock(draft.fileno()):
                return
        os.unlink(path)


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # not every system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _check(path: Path, file: IO[bytes], version: Version) -> os.stat_result:
    """The file must be what was searched, perhaps with more at its end."""
    status = os.fstat(file.fileno())
    if not os.stat(path).st_ino == status.st_ino == version.inode:
        raise changed()
    if (status.st_size, status.st_mtime_ns) == (version.size, version.modified_ns):
        return status
    if status.st_size > version.size and edges_of(file, version.size) == version.edges:
        return status
    raise changed()


def _copy_attributes(old: Path, new: Path, status: os.stat_result) -> None:
    now = new.stat()
    if sys.platform != "win32" and (now.st_uid, now.st_gid) != (status.st_uid, status.st_gid):
        os.chown(new, status.st_uid, status.st_gid)
    shutil.copystat(old, new)


def _carry_over(old: IO[bytes], path: Path, *, was_busy: bool) -> None:
    """A writer that opened the file just before the rename still appends to the old one."""
    if was_busy:
        time.sleep(_LINGER_SECONDS)
    while late := old.read():
        with open(path, "ab", 0) as new:
            new.write(late)
        time.sleep(_LINGER_SECONDS)
