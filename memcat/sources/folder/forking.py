"""Prefilters files in child processes. Threads would spend most of their time passing the GIL."""

from __future__ import annotations

import json
import mmap
import os
import select
import signal
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn

from memcat import system
from memcat.formats.limits import CHUNK, MEBIBYTE
from memcat.formats.prefilter import Prefiltered, prefilter_file
from memcat.records import Prefilter
from memcat.sources.folder.prefiltering import HEAD, batches_of
from memcat.sources.folder.walk import Entry

WORTH_A_PROCESS = 24 * MEBIBYTE
_OPENING_COST = 64 << 10  # opening a file takes as long as prefiltering this much
_CLOCK_TICK_NS = 50_000_000  # the times of files lag behind the clock
Answer = tuple[str, list[int]]  # a file's head, in hexadecimal, and its offsets


@contextmanager
def prefiltering_ahead(entries: Sequence[Entry], triggers: Prefilter) -> Iterator[bool]:
    """Children go through the files in order while the caller reads those with hits.

    Gives whether it is worth any. What no child vouches for is prefiltered as usual.
    """
    cost = sum(entry.size + _OPENING_COST for entry in entries)
    count = min(16, os.cpu_count() or 1, cost // WORTH_A_PROCESS)
    if count < 2 or not _can_fork():
        yield False
        return
    triggers.fires(b" ")  # compiles the patterns once, for all children
    # Once it has freed a block this large, glibc reuses the memory of chunks instead of asking
    # the kernel for each.
    bytes(16 * CHUNK)
    # A very large file goes first, or all would wait for it at the end.
    children = _Children(sorted(entries, key=lambda each: each.size < cost / count / 4), triggers)
    try:
        with suppress(OSError):  # out of processes or memory
            children.start(count)
        for entry in entries:
            entry.sifted = children.answer
        yield True
    finally:
        for entry in entries:
            entry.sifted = None
        children.end()


class _Children:
    """Each takes the next batch that none has taken, and writes a line with its answers."""

    def __init__(self, entries: Sequence[Entry], triggers: Prefilter) -> None:
        self._batches, self._triggers = list(batches_of(entries)), triggers
        self._started_ns = time.time_ns() - _CLOCK_TICK_NS
        self._pids: list[int] = []
        self._unread: dict[int, bytearray] = {}  # by pipe
        self._answers: dict[str, Answer | None] = {}
        self._lock = threading.Lock()

    def start(self, count: int) -> None:
        with mmap.mmap(-1, len(self._batches)) as taken:
            for _ in range(count):
                reading, writing = os.pipe()
                self._unread[reading] = bytearray()
                try:
                    system.current.widen_pipe(writing)
                    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                        pid = os.fork()
                    if not pid:
                        self._serve(taken, writing)
                    self._pids.append(pid)
                finally:
                    os.close(writing)

    def answer(self, entry: Entry, triggers: Prefilter) -> Prefiltered | None:
        """None if there is none, or if its offsets are those of a file that has changed since."""
        if triggers is not self._triggers:
            return None
        with self._lock:
            while self._unread and entry.path not in self._answers:
                self._listen()
            head, offsets = self._answers.pop(entry.path, None) or (None, [])
        if head is None or (offsets and not _is_unchanged(entry, self._started_ns)):
            return None
        return Prefiltered(offsets, bytes.fromhex(head))

    def end(self) -> None:
        for pid in self._pids:
            with suppress(ProcessLookupError, ChildProcessError):
                if not os.waitpid(pid, os.WNOHANG)[0]:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
        with self._lock:
            while self._unread:
                os.close(self._unread.popitem()[0])

    def _listen(self) -> None:
        pipes = select.poll()
        for pipe in self._unread:
            pipes.register(pipe, select.POLLIN)
        for pipe, _ in pipes.poll():
            self._unread[pipe] += (data := os.read(pipe, 64 << 10))
            if b"\n" in data:
                *lines, self._unread[pipe] = self._unread[pipe].split(b"\n")
                for number, answers in map(json.loads, lines):
                    paths = (entry.path for entry in self._batches[number])
                    self._answers.update(zip(paths, answers, strict=True))
            elif not data:
                del self._unread[pipe]
                os.close(pipe)

    def _serve(self, taken: mmap.mmap, writing: int) -> NoReturn:
        try:
            # With no reader left open here, a child whose parent was killed ends at its next write.
            for reading in self._unread:
                os.close(reading)
            with open(writing, "w", 1, "ascii") as pipe:
                for number, batch in enumerate(self._batches):
                    if not taken[number]:  # should two take it at once, it is only done twice
                        taken[number] = 1
                        answers = [_answer(entry, self._triggers) for entry in batch]
                        pipe.write(json.dumps([number, answers]) + "\n")
        finally:
            os._exit(0)


def _answer(entry: Entry, triggers: Prefilter) -> Answer | None:
    with suppress(Exception):
        found = prefilter_file(entry.path, entry.size, triggers)
        if found.damage is None:
            return found.head[:HEAD].hex(), found.offsets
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
    return system.current.forks_safely and is_alone and is_main
