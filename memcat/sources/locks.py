"""Advisory locks on files, which end with the process that holds them."""

from __future__ import annotations

import sys
import time


def try_lock(descriptor: int, seconds: float = 0) -> bool:
    """Take an exclusive lock, which lasts until the descriptor is closed."""
    deadline = time.monotonic() + seconds
    while not _lock(descriptor):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.02)
    return True


def _lock(descriptor: int) -> bool:
    if sys.platform == "win32":
        import msvcrt
        import os

        # Windows locks bar reads too, so the locked byte lies far past any content.
        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        os.lseek(descriptor, 1 << 46, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)
    else:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            pass  # a file system without locks, where nobody else can hold one
    return True
