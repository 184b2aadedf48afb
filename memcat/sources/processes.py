"""Which running programs hold a store's files."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from memcat import system
from memcat.system.paths import folded

if TYPE_CHECKING:
    import psutil

_SWEEP_SECONDS = 3
_REUSE_FACTOR = 10  # a slow sweep serves this many times as long as it took


def describe_process(pid: int) -> str | None:
    """Such as "claude (process 4242)", or None if it has ended."""
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == "zombie" else f"{process.name()} (process {pid})"
    except (psutil.AccessDenied, OSError):
        return f"process {pid}"
    except (psutil.Error, ValueError, OverflowError):
        return None


def writer_of(path: str, *, fresh: bool = False) -> str | None:
    """A process that keeps the file open for writing, whose later writes a rename would lose.

    Unless `fresh`, one that opened it since the last sweep may be missed.
    """
    is_written = os.path.isfile(path) and system.current.is_being_written(path)
    if is_written is not None:
        is_kept = is_written and _at_every_look(lambda: system.current.is_being_written(path))
        return "another program" if is_kept else None
    real = os.path.realpath(path)
    for process in _open_files.holders_of(real, fresh):
        if _keeps_open(process, real) and not system.current.only_reads(process.pid, real):
            return describe_process(process.pid)
    return None


class _OpenFiles:
    """A sweep of every process's open files, which takes seconds on some systems."""

    def __init__(self) -> None:
        self._holders: dict[str, list[psutil.Process]] = {}
        self._good_until = -math.inf

    def holders_of(self, path: str, fresh: bool) -> list[psutil.Process]:
        started = time.monotonic()
        if fresh or started >= self._good_until:
            self._holders = _sweep()
            ended = time.monotonic()
            self._good_until = ended + max(_SWEEP_SECONDS, _REUSE_FACTOR * (ended - started))
        return self._holders.get(folded(path), [])


_open_files = _OpenFiles()


def _keeps_open(process: psutil.Process, path: str) -> bool:
    return _at_every_look(lambda: folded(path) in _written_by(process))


def _at_every_look(is_open: Callable[[], bool | None]) -> bool:
    """A program that opens the file for each append has it closed at one of several looks."""
    for _ in range(8):
        if not is_open():
            return False
        time.sleep(0.005)
    return True


def _sweep() -> dict[str, list[psutil.Process]]:
    import psutil

    writers: dict[str, list[psutil.Process]] = {}
    for process in psutil.process_iter():
        if process.pid != os.getpid():
            for path in _written_by(process):
                writers.setdefault(path, []).append(process)
    return writers


def _written_by(process: psutil.Process) -> list[str]:
    import psutil

    with suppress(psutil.Error, OSError):
        files = process.open_files()  # only Linux tells their mode
        return [folded(file.path) for file in files if getattr(file, "mode", "w") != "r"]
    return []
