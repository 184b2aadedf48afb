"""Runs numbered tasks in forked processes. Threads would spend most of their time passing the GIL.

A child may die, so callers do themselves whatever none has answered.
"""

from __future__ import annotations

import mmap
import os
import select
import signal
import struct
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from memcat import system

_HEADER = struct.Struct("QQ")  # a task's number, and the size of its answer


def can_fork() -> bool:
    """Not where another program's thread may hold a lock, which the child would never get."""
    others = (thread for thread in threading.enumerate() if thread is not threading.main_thread())
    is_alone = all(thread.name.startswith("memcat-") for thread in others)
    is_main = threading.current_thread() is threading.main_thread()
    return system.current.forks_safely and is_alone and is_main


@contextmanager
def children_at_work(work: Callable[[int], bytes], tasks: int, count: int) -> Iterator[Children]:
    children = Children(work, tasks)
    try:
        with suppress(OSError):  # out of processes or memory
            children.start(count)
        yield children
    finally:
        children.end()


class Children:
    """Each takes the next task that none has taken, and writes its answer to a pipe."""

    def __init__(self, work: Callable[[int], bytes], tasks: int) -> None:
        self._work, self._tasks = work, tasks
        self._pids: list[int] = []
        self._unread: dict[int, bytearray] = {}  # by pipe

    def start(self, count: int) -> None:
        with mmap.mmap(-1, self._tasks) as taken:
            for _ in range(count):
                reading, writing = os.pipe()
                self._unread[reading] = bytearray()
                try:
                    system.current.widen_pipe(writing)
                    # Python and Lance warn of their threads, which no child needs.
                    with warnings.catch_warnings(action="ignore"):
                        pid = os.fork()
                    if not pid:
                        self._serve(taken, writing)
                    self._pids.append(pid)
                finally:
                    os.close(writing)

    def answers(self) -> Iterator[tuple[int, bytes]]:
        """Each with its task's number, as they come, until all children have ended."""
        while self._unread:
            pipes = select.poll()
            for pipe in self._unread:
                pipes.register(pipe, select.POLLIN)
            for pipe, _ in pipes.poll():
                if data := os.read(pipe, 256 << 10):
                    self._unread[pipe] += data
                    yield from _whole_answers(self._unread[pipe])
                else:
                    del self._unread[pipe]
                    os.close(pipe)

    def end(self) -> None:
        for pid in self._pids:
            with suppress(ProcessLookupError, ChildProcessError):
                if not os.waitpid(pid, os.WNOHANG)[0]:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
        while self._unread:
            os.close(self._unread.popitem()[0])

    def _serve(self, taken: mmap.mmap, writing: int) -> NoReturn:
        try:
            # With no reader left open here, a child whose parent was killed ends at its next write.
            for reading in self._unread:
                os.close(reading)
            with open(writing, "wb") as pipe:
                for number in range(self._tasks):
                    if not taken[number]:  # should two take it at once, it is only done twice
                        taken[number] = 1
                        answer = self._work(number)
                        pipe.write(_HEADER.pack(number, len(answer)) + answer)
                        pipe.flush()
        finally:
            os._exit(0)


def _whole_answers(unread: bytearray) -> Iterator[tuple[int, bytes]]:
    while len(unread) >= _HEADER.size:
        number, size = _HEADER.unpack_from(unread)
        if len(unread) < (end := _HEADER.size + size):
            return
        answer = bytes(unread[_HEADER.size : end])
        del unread[:end]
        yield number, answer
