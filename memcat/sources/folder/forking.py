"""Rules out files in child processes. Threads would spend most of their time passing the GIL."""

from __future__ import annotations

import marshal
import os
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from memcat.formats.limits import MEBIBYTE
from memcat.formats.prefilter import head_if_clean
from memcat.records import Prefilter
from memcat.sources.folder.walk import Entry

WORTH_A_PROCESS = 24 * MEBIBYTE
_OPENING_COST = 16 << 10  # opening a file takes as long as sifting this much
HEAD = 64
Child = tuple[int, IO[bytes], list[Entry]]  # its process id, its answers and its files


def rule_out(entries: Sequence[Entry], triggers: Prefilter, advance: Callable[[int], None]) -> None:
    """Mark the files on which the triggers do not fire. Whatever a child does not vouch for, by
    an error or its own end, is searched as usual."""
    cost = sum(entry.size + _OPENING_COST for entry in entries)
    count = min(16, os.cpu_count() or 1, cost // WORTH_A_PROCESS)
    if count < 2 or not _can_fork():
        return
    triggers.fires(b" ")  # compiles the patterns once, for all children
    children: list[Child] = []
    try:
        with suppress(OSError):  # out of processes or memory
            for share in _shares(entries, count):
                children.append(
                    (*_start(share, triggers, [pipe for _, pipe, _ in children]), share)
                )
    finally:
        with ThreadPoolExecutor(count, "memcat-child") as readers:
            list(readers.map(partial(_collect, triggers, advance), children))


def _can_fork() -> bool:
    """Not where another program's thread may hold a lock, which the child would never get."""
    others = (thread for thread in threading.enumerate() if thread is not threading.main_thread())
    is_alone = all(thread.name.startswith("memcat-") for thread in others)
    is_main = threading.current_thread() is threading.main_thread()
    return sys.platform == "linux" and is_alone and is_main


def _shares(entries: Sequence[Entry], count: int) -> list[list[Entry]]:
    shares: list[list[Entry]] = [[] for _ in range(count)]
    costs = [0] * count
    for entry in sorted(entries, key=lambda entry: -entry.size):
        lightest = costs.index(min(costs))
        shares[lightest].append(entry)
        costs[lightest] += entry.size + _OPENING_COST
    return shares


def _start(
    share: list[Entry], triggers: Prefilter, others: list[IO[bytes]]
) -> tuple[int, IO[bytes]]:
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()
    if pid:
        os.close(writing)
        return pid, open(reading, "rb")
    try:
        # With no reader left open here, a child whose parent was killed ends at its next write.
        for descriptor in (reading, *(pipe.fileno() for pipe in others)):
            os.close(descriptor)
        with open(writing, "wb", 2048) as pipe:
            for entry in share:
                head = None
                with suppress(Exception):
                    head = head_if_clean(Path(entry.path), triggers)
                marshal.dump(head and head[:HEAD], pipe)
    finally:
        os._exit(0)


def _collect(triggers: Prefilter, advance: Callable[[int], None], child: Child) -> None:
    pid, pipe, share = child
    with pipe, suppress(EOFError, ValueError):
        for entry in share:
            if (head := marshal.load(pipe)) is not None:
                entry.ruled_out = (triggers, head)
                advance(entry.size)
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)
