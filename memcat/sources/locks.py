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


def has_no_writer(descriptor: int, seconds: float = 0) -> bool:
    """True only if no process has the file open for writing. The descriptor must be read-only.

    Linux tells the file's owner so, by granting a lease. Anywhere else the answer is False.
    """
    if sys.platform != "linux":
        return False
    import fcntl
    import signal

    deadline = time.monotonic() + seconds
    while True:
        try:
            # A writer that comes during the lease causes a signal, by default a deadly one.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except OSError as error:
            if not isinstance(error, BlockingIOError) or time.monotonic() >= deadline:
                return False
            time.sleep(0.001)
        else:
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
