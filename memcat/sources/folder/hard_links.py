"""Keeps the names of a hard-linked file together, although an edit replaces the file.

Each name is planned and edited by itself, since one may be held and another not. Those that come
out the same become one file again.
"""

from __future__ import annotations

import filecmp
import os
from contextlib import suppress
from pathlib import Path

# By the device and inode of a replaced file: where its successor is, and that one's inode.
_successors: dict[tuple[int, int], tuple[Path, int]] = {}


def note_successor(old: os.stat_result, path: Path) -> None:
    if old.st_nlink > 1:
        _successors[old.st_dev, old.st_ino] = (path, path.stat().st_ino)


def link_to_successor(old: os.stat_result, draft: Path) -> None:
    """Make the draft another name of the file that an earlier edit left, if they are the same."""
    key = (old.st_dev, old.st_ino)
    if key not in _successors:
        return
    # The last name frees the inode's number for another file.
    successor, inode = _successors[key] if old.st_nlink > 1 else _successors.pop(key)
    link = draft.with_name(f".link{draft.name}")
    with suppress(OSError):  # then the draft stays a file of its own
        if successor.stat().st_ino == inode and filecmp.cmp(successor, draft, shallow=False):
            os.link(successor, link)
            os.replace(link, draft)
