"""Runs work side by side, on threads."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Input = TypeVar("Input")
Output = TypeVar("Output")
_REMOTE_AT_ONCE = 16


def cores(at_most: int) -> int:
    return min(at_most, os.cpu_count() or 1)


@contextmanager
def workers(threads: int, *, wait: bool = True) -> Iterator[Executor]:
    """On leaving, work that has not begun is dropped. With `wait`, the rest is waited for."""
    pool = _pool(threads)
    try:
        yield pool
    finally:
        pool.shutdown(wait=wait, cancel_futures=True)


def side_by_side(
    work: Callable[[Input], Output], inputs: Iterable[Input], threads: int = 4
) -> Iterator[Output]:
    """Like `map`, on threads. It runs only a little ahead, so memory stays flat."""
    started: deque[Future[Output]] = deque()
    with workers(threads) as pool:
        for each in inputs:
            started.append(pool.submit(work, each))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


def across_stores(
    work: Callable[[Input], Output],
    stores: Sequence[Input],
    is_remote: Callable[[Input], bool],
    in_turn: bool = False,
) -> list[Output]:
    """The results in order. A slow vendor never keeps a local store waiting.

    With `in_turn`, the caller's thread does the local ones. That is quicker where the cores are
    busy or each store is little work, since threads would only pass the GIL around.
    """
    if len(stores) < 2:
        return [work(store) for store in stores]
    local = [each for each in stores if not is_remote(each)]
    with (
        workers(_REMOTE_AT_ONCE, wait=False) as for_remote,
        workers(cores(8), wait=False) as for_local,
    ):
        calls = iter([for_remote.submit(work, each) for each in stores if is_remote(each)])
        results = map(work, local) if in_turn else for_local.map(work, local)
        done = iter(list(results))
        return [next(calls).result() if is_remote(each) else next(done) for each in stores]


def in_background(work: Callable[[Input], Output], given: Input) -> Future[Output]:
    return _background().submit(work, given)


def _pool(threads: int) -> Executor:
    from concurrent.futures import ThreadPoolExecutor

    # A search forks only while all other threads have this prefix.
    return ThreadPoolExecutor(threads, "memcat-worker")


@cache
def _background() -> Executor:
    return _pool(cores(4))


def _finish_background_work() -> None:
    """A child process has none of the threads, and would wait for their work for ever."""
    if _background.cache_info().currsize:
        _background().shutdown()
        _background.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_background_work)
