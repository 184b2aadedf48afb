"""Finds where matches end, with a table of moves that fills in as the data asks for them."""

import os
import threading
from array import array
from collections.abc import Mapping
from functools import cache
from typing import Any

from memcat.subject.prefilter.native._walk import walk
from memcat.subject.prefilter.native.shapes import Shapes
from memcat.subject.prefilter.native.steps import Steps

_SYMBOLS = 512  # a byte, plus 256 if a match may start at it
_ENDS = 0x8000  # set in a move that ends a match
_UNKNOWN_MOVES = array("H", [0xFFFF]) * _SYMBOLS
MAX_STATES = 8192  # of 1 KiB each

# One for all: a walk keeps the GIL anyway, and no child process may inherit it taken.
_lock = threading.Lock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


class NativeSearch:
    """A thread-safe search for the patterns that are the keys of `tags`.

    With `padded`, it reads the data as if a line break followed.
    """

    def __init__(self, tags: Mapping[str, Any], padded: bool = False) -> None:
        self._steps, self._padded = Steps(tags), padded
        shapes = Shapes(self._steps)
        self.share, self._shapes = shapes.share, shapes.packed()
        self._taking = cache(self._steps.taking)
        self._forget()

    def __call__(self, data: bytes) -> list[tuple[int, Any]]:
        found: list[tuple[int, Any]] = []
        position = state = 0
        with _lock:
            while position <= len(data):
                ends: list[tuple[int, int]] = []
                position, state, symbol = walk(
                    data, position, state, self._shapes, self._moves, ends
                )
                if ends:
                    found += [(end, tag) for end, reached in ends for tag in self._tags[reached]]
                if symbol < 0 and not (self._padded and state):
                    break
                state = self._move(state, ord("\n") if symbol < 0 else symbol)
                position += 1
                found += [(position, tag) for tag in self._tags[state]]
        return found

    def _move(self, state: int, symbol: int) -> int:
        possible = self._following[state] | (self._steps.first if symbol > 255 else 0)
        taken = possible & self._taking(symbol & 255)
        if (reached := self._numbers.get(taken)) is None:
            if len(self._numbers) >= MAX_STATES:
                self._forget()
                return self._add(taken)
            reached = self._add(taken)
        self._moves[state * _SYMBOLS + symbol] = reached | _ENDS * bool(self._tags[reached])
        return reached

    def _add(self, taken: int) -> int:
        """A state is the set of steps that took the last byte."""
        self._numbers[taken] = len(self._numbers)
        self._following.append(self._steps.after(taken))
        self._tags.append([tag for tag, last in self._steps.last_by_tag.items() if taken & last])
        self._moves += _UNKNOWN_MOVES
        return self._numbers[taken]

    def _forget(self) -> None:
        self._numbers: dict[int, int] = {}
        self._following: list[int] = []
        self._tags: list[list[Any]] = []
        self._moves = array("H")
        self._add(0)
