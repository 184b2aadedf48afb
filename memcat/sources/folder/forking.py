"""Sifts files in child processes. Threads would spend most of their time passing the GIL."""

from __future__ import annotations

import marshal
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NoReturn

from memcat.formats.limits import CHUNK, MEBIBYTE
from memcat.formats.prefilter import Candidates, candidates
from memcat.records import Prefilter
from memcat.sources.folder.walk import Entry

WORTH_A_PROCESS = 24 * MEBIBYTE
_OPENING_COST = 64 << 10  # opening a file takes as long as sifting this much
HEAD = 64
_CLOCK_TICK_NS = 50_000_000  # the times of files lag behind the clock
Answer = tuple[bytes, list[int]]  # a file's head and its offsets


@contextmanager
def sifting_ahead(entries: Sequence[Entry], triggers: Prefilter) -> Iterator[bool]:
    """Children go through the files in order while the caller reads those with hits.

    Gives whether any started. What a child does not vouch for is sifted as usual.
    """
    cost = sum(entry.size + _OPENING_COST for entry in entries)
    count = min(16, os.cpu_count() or 1, cost // WORTH_A_PROCESS)
    children: list[_Child] = []
    try:
        if count > 1 and _can_fork():
            triggers.fires(b" ")  # compiles the patterns once, for all children
            # Once it has freed a block this large, glibc reuses the memory of chunks instead of
            # asking the kernel for each.
            bytes(16 * CHUNK)
            with suppress(OSError):  # out of processes or memory
                for share in _shares(entries, count):
                    children.append(_Child(share, triggers, children))
        yield bool(children)
    finally:
        for entry in entries:
            entry.sifted = None
        for child in children:
            child.end()


class _Child:
    def __init__(self, share: list[Entry], triggers: Prefilter, elders: list[_Child]) -> None:
        import fcntl

        self._started_ns = time.time_ns() - _CLOCK_TICK_NS
        reading, writing = os.pipe()
        with suppress(OSError):  # so that it can run far ahead
            fcntl.fcntl(writing, getattr(fcntl, "F_SETPIPE_SZ", 1031), MEBIBYTE)
        self._pipe = open(reading, "rb")  # noqa: SIM115  (`end` closes it)
        with open(writing, "wb", 2048) as answers:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                self._pid = os.fork()
            if not self._pid:
                _serve(share, triggers, answers, [each._pipe for each in (*elders, self)])
        self._triggers, self._lock = triggers, threading.Lock()
        self._waiting = deque(share)
        self._answers: dict[str, Answer | None] = {}
        for entry in share:
            entry.sifted = self.answer

    def answer(self, entry: Entry, triggers: Prefilter) -> Candidates | None:
        """None if it has none, or if its offsets are those of a file that has changed since."""
        if triggers is not self._triggers:
            return None
        with self._lock:
            try:
                while self._waiting and entry.path not in self._answers:
                    self._answers[self._waiting.popleft().path] = marshal.load(self._pipe)
            except (EOFError, ValueError):
                self._waiting.clear()
            answer = self._answers.pop(entry.path, None)
        head, offsets = answer or (None, [])
        if head is None or (offsets and not _is_unchanged(entry, self._started_ns)):
            return None
        return Candidates(offsets, head)

    def end(self) -> None:
        with suppress(ProcessLookupError, ChildProcessError):
            if not os.waitpid(self._pid, os.WNOHANG)[0]:
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)
        with self._lock:
            self._pipe.close()


def _serve(
    share: list[Entry], triggers: Prefilter, answers: IO[bytes], readers: list[IO[bytes]]
) -> NoReturn:
    try:
        # With no reader left open here, a child whose parent was killed ends at its next write.
        for reader in readers:
            os.close(reader.fileno())
        for entry in share:
            marshal.dump(_answer(entry, triggers), answers)
        answers.flush()
    finally:
        os._exit(0)


def _answer(entry: Entry, triggers: Prefilter) -> Answer | None:
    with suppress(Exception):
        found = candidates(Path(entry.path), triggers)
        if found.damage is None:
            return found.head[:HEAD], found.offsets
    return None


def _is_unchanged(entry: Entry, since_ns: int) -> bool:
    try:
        status = os.stat(entry.path)
    except OSError:
        return False
    is_as_listed = (status.st_ino, status.st_size) == (entry.inode, entry.size)
    return is_as_listed and status.st_ctime_ns < since_ns


def _can_fork() -> bool:
    """Not where another program's thread may hold a lock, which the child would never get."""
    others = (thread for thread in threading.enumerate() if thread is not threading.main_thread())
    is_alone = all(thread.name.startswith("memcat-") for thread in others)
    is_main = threading.current_thread() is threading.main_thread()
    return sys.platform == "linux" and is_alone and is_main


def _shares(entries: Sequence[Entry], count: int) -> list[list[Entry]]:
    """As even as may be, and each in the order given."""
    shares: list[list[int]] = [[] for _ in range(count)]
    costs = [0] * count
    for at in sorted(range(len(entries)), key=lambda at: -entries[at].size):
        lightest = costs.index(min(costs))
        shares[lightest].append(at)
        costs[lightest] += entries[at].size + _OPENING_COST
    return [[entries[at] for at in sorted(share)] for share in shares]
