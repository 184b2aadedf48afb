"""The file beside another, in which its next content is written before it takes its place.

A draft is locked while it is written, so one without a lock was left by a killed process.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from memcat import system
from memcat.sources.locks import try_lock

DRAFT_SUFFIX = ".memcat.draft"


@contextmanager
def new_draft(folder: Path, prefix: str = ".") -> Iterator[tuple[Path, IO[bytes]]]:
    """Private to the user, and removed unless it has been renamed."""
    while True:
        path = folder / f"{prefix}{os.urandom(6).hex()}{DRAFT_SUFFIX}"
        try:
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                # Until it is locked, another process may take it for a left-over.
                if try_lock(file.fileno()) and path.exists():
                    yield path, file
                    return
        finally:
            with suppress(OSError):  # the first error says more
                system.current.unlink(path)


def nameless_file() -> tuple[IO[bytes], Path]:
    """A temp file that lasts as long as its handle, and a path by which to open it again."""
    return system.current.nameless_file()


def put_in_place(draft: Path, file: IO[bytes], path: Path) -> None:
    if not system.current.renames_open_files:
        file.close()
    system.current.replace(draft, path)


def remove_draft(path: str) -> None:
    """Unless a running process is still writing it."""
    with suppress(FileNotFoundError), open(path, "rb") as draft:
        if try_lock(draft.fileno()):
            if not system.current.renames_open_files:
                draft.close()
            system.current.unlink(path)


def remove_drafts(folder: Path, prefix: str = ".") -> None:
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.endswith(DRAFT_SUFFIX) and name.startswith(prefix):
                with suppress(OSError):
                    remove_draft(os.path.join(folder, name))


def sync_folder(folder: Path) -> None:
    """Make a rename or a deletion in it outlast a power cut."""
    with suppress(OSError):  # not every system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            system.current.sync(descriptor)
        finally:
            os.close(descriptor)
