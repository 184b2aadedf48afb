"""Which running programs hold a store's files."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from memcat.sources.locks import has_no_writer

if TYPE_CHECKING:
    import psutil

_SNAPSHOT_SECONDS = 3


def describe_process(pid: int) -> str | None:
    """Such as "claude (process 4242)", or None if it has ended."""
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == "zombie" else f"{process.name()} (process {pid})"
    except psutil.AccessDenied:
        return f"process {pid}"
    except (psutil.Error, ValueError, OverflowError):
        return None


def writer_of(path: str, *, fresh: bool = False) -> str | None:
    """A process that keeps the file open for writing, whose later writes a rename would lose.

    Unless `fresh`, one that opened it in the last few seconds may be missed.
    """
    real = os.path.realpath(path)
    if _is_surely_idle(real):
        return None
    if fresh:
        _writers.cache_clear()
    for process in _writers(int(time.monotonic() / _SNAPSHOT_SECONDS)).get(real, ()):
        if _keeps_open(process, real):
            return describe_process(process.pid)
    return None


def _is_surely_idle(path: str) -> bool:
    """Far quicker than a look at every process."""
    with suppress(OSError):
        if not os.path.isfile(path):
            return True
        with open(path, "rb", 0) as file:
            return has_no_writer(file.fileno())
    return False


def _keeps_open(process: psutil.Process, path: str) -> bool:
    """One that opens the file for each append has it closed at one of several looks."""
    for _ in range(8):
        if path not in _written_by(process):
            return False
        time.sleep(0.005)
    return True


@lru_cache(maxsize=1)
def _writers(period: int) -> dict[str, list[psutil.Process]]:
    import psutil

    writers: dict[str, list[psutil.Process]] = {}
    for process in psutil.process_iter():
        for path in _written_by(process) if process.pid != os.getpid() else ():
            writers.setdefault(path, []).append(process)
    return writers


def _written_by(process: psutil.Process) -> list[str]:
    import psutil

    with suppress(psutil.Error, OSError):
        # Only Linux tells the mode.
        return [file.path for file in process.open_files() if getattr(file, "mode", "w") != "r"]
    return []
