"""Files and folders that only their user can read."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import IO

from memcat import system
from memcat.sources.drafts import new_draft, put_in_place, remove_drafts, sync_folder


def private_folder(folder: Path) -> Path:
    if not folder.is_dir():
        private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def open_lock_file(path: Path) -> IO[bytes]:
    """An empty file to take a lock on, which lasts until it is closed."""
    private_folder(path.parent)
    return open(os.open(path, os.O_CREAT | os.O_RDWR, 0o600), "rb")


def write_private(path: Path, data: bytes, *, replace: bool = True) -> None:
    """Write a whole file or none of it. With `replace=False`, the first writer wins."""
    if not replace and path.exists():
        return
    folder, prefix = private_folder(path.parent), f".{path.name[:50]}."
    remove_drafts(folder, prefix)  # of a writer that was killed
    with new_draft(folder, prefix) as (draft, out):
        out.write(data)
        out.flush()
        system.current.sync(out.fileno())
        if replace:
            put_in_place(draft, out, path)
        else:
            with suppress(FileExistsError):
                os.link(draft, path)
    sync_folder(folder)
