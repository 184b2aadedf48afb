"""Prefilters files in child processes, while the parent reads those with hits."""

from __future__ import annotations

import marshal
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from memcat.formats.limits import CHUNK, MEBIBYTE
from memcat.formats.prefilter import Prefiltered
from memcat.records import Prefilter
from memcat.sources.folder.entry import Entry
from memcat.sources.folder.prefiltering import batches_of, prefilter_entry, still_to_look_for
from memcat.system.children import Children, can_fork, children_at_work
from memcat.threads import cores

WORTH_A_PROCESS = 24 * MEBIBYTE
_OPENING_COST = 64 << 10  # opening a file takes as long as prefiltering this much
_CLOCK_TICK_NS = 50_000_000  # the times of files lag behind the clock
Answer = tuple[bytes, list[int]]  # a file's head, and its offsets


@contextmanager
def prefiltering_ahead(entries: Sequence[Entry], triggers: Prefilter) -> Iterator[bool]:
    """Gives whether it is worth any children. What none vouches for is prefiltered as usual."""
    cost = sum(entry.size + _OPENING_COST for entry in entries)
    count = min(cores(16), cost // WORTH_A_PROCESS)
    if count < 2 or not can_fork():
        yield False
        return
    for earlier in {None, *(entry.silent_for for entry in entries)}:
        still_to_look_for(triggers, earlier).fires(b" ")  # compiles it once, for all children
    # Once it has freed a block this large, glibc reuses the memory of chunks instead of asking
    # the kernel for each.
    bytes(16 * CHUNK)
    # A very large file goes first, or all would wait for it at the end.
    batches = list(batches_of(sorted(entries, key=lambda each: each.size < cost / count / 4)))
    started_ns = time.time_ns() - _CLOCK_TICK_NS

    def work(number: int) -> bytes:
        return marshal.dumps([_answer(entry, triggers) for entry in batches[number]])

    with children_at_work(work, len(batches), count) as children:
        answers = _Answers(children, batches, triggers, started_ns)
        try:
            ask = answers.about
            for entry in entries:
                entry.sifted = ask
            yield True
        finally:
            for entry in entries:
                entry.sifted = None


class _Answers:
    def __init__(
        self, children: Children, batches: list[list[Entry]], triggers: Prefilter, started_ns: int
    ) -> None:
        self._coming, self._batches = children.answers(), batches
        self._triggers, self._started_ns = triggers, started_ns
        self._by_path: dict[str, Answer | None] = {}
        self._lock = threading.Lock()

    def about(self, entry: Entry, triggers: Prefilter) -> Prefiltered | None:
        """None if there is none, or if its offsets are those of a file that has changed since."""
        if triggers is not self._triggers:
            return None
        with self._lock:
            while entry.path not in self._by_path and (arrived := next(self._coming, None)):
                paths = (each.path for each in self._batches[arrived[0]])
                self._by_path.update(zip(paths, marshal.loads(arrived[1]), strict=True))
            head, offsets = self._by_path.pop(entry.path, None) or (None, [])
        if head is None or (offsets and not _is_unchanged(entry, self._started_ns)):
            return None
        return Prefiltered(offsets, head)


def _answer(entry: Entry, triggers: Prefilter) -> Answer | None:
    with suppress(Exception):
        found = prefilter_entry(entry, triggers)
        if found.damage is None:
            return found.head, found.offsets
    return None


def _is_unchanged(entry: Entry, since_ns: int) -> bool:
    try:
        status = os.stat(entry.path)
    except OSError:
        return False
    is_as_listed = (status.st_ino, status.st_size) == (entry.inode, entry.size)
    return is_as_listed and status.st_ctime_ns < since_ns
