"""Works on several stores at once."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_REMOTE_AT_ONCE = 16


def side_by_side(
    work: Callable[[T], R],
    items: Sequence[T],
    is_remote: Callable[[T], bool],
    in_turn: bool = False,
) -> list[R]:
    """The results in order. A slow vendor never keeps a local store waiting.

    With `in_turn`, the local ones share a thread: the cores are busy, and more would only contend.
    """
    if len(items) < 2:
        return [work(item) for item in items]
    local = ThreadPoolExecutor(1 if in_turn else min(8, os.cpu_count() or 1), "memcat-local")
    remote = ThreadPoolExecutor(_REMOTE_AT_ONCE, "memcat-remote")
    try:
        futures = [(remote if is_remote(item) else local).submit(work, item) for item in items]
        return [future.result() for future in futures]
    finally:
        local.shutdown(wait=False, cancel_futures=True)
        remote.shutdown(wait=False, cancel_futures=True)
