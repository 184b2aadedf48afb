"""Opens the user's files for reading, but never a placeholder, which that would download.

A placeholder is a file or folder whose content lies in iCloud or OneDrive. Whatever hands a path
to a library, such as SQLite or dulwich, calls `refuse_placeholder` first.
"""

from __future__ import annotations

import errno
import os

from memcat import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import IO

# Should a file have become a pipe since it was listed, opening it must not hang.
_READING = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class PlaceholderError(OSError):
    reason = "It is a placeholder whose content lies in iCloud or OneDrive, so it was not searched."
    next_step = "Download it (Download Now, or Always keep on this device), and run again."

    def __init__(self, path: str | Path) -> None:
        super().__init__(errno.EREMOTE, self.reason, os.fspath(path))


def is_placeholder(path: str, status: os.stat_result) -> bool:
    # Before macOS 14, `.NAME.icloud` stood in for NAME, and copies of such homes still have it.
    is_stub = path.endswith(".icloud") and os.path.basename(path).startswith(".")
    return is_stub or system.current.is_placeholder(status)


def refuse_placeholder(path: str | Path) -> None:
    """What else may be wrong with the path is for its reader to find."""
    if not system.current.has_placeholders:
        return
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return
    if system.current.is_placeholder(status):
        raise PlaceholderError(path)


def refuse_placeholders_in(folder: str | Path) -> None:
    if system.current.has_placeholders:
        refuse_placeholder(folder)
        for parent, folders, files in os.walk(folder):
            for name in (*folders, *files):
                refuse_placeholder(os.path.join(parent, name))


def open_descriptor(path: str | Path) -> int:
    refuse_placeholder(path)
    return os.open(path, _READING)


def open_file(path: str | Path, buffering: int = -1) -> IO[bytes]:
    refuse_placeholder(path)
    return open(path, "rb", buffering, opener=lambda name, _: os.open(name, _READING))


def read_file(path: str | Path) -> bytes:
    with open_file(path) as file:
        return file.read()
