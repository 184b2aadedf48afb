"""Hands a plan's changes to their sources, and notes on each target how it went."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from threading import Event

from memcat.erasure.changes import each_change
from memcat.erasure.interruption import Interrupted, deferred_interrupt
from memcat.erasure.plan import Progress
from memcat.erasure.recovery.pending_work import PendingWork
from memcat.erasure.target import Target
from memcat.model import Problem
from memcat.records import FAILURES, Change, Result, Source, as_problem
from memcat.threads import across_stores

Changes = dict[Change, list[Target]]


def mark_in_use(targets: Iterable[Target]) -> None:
    for _, own in each_change(targets):
        problem = _in_use(own[0])
        for each in own:
            each.obstacle, each.hit.status, each.hit.reason = None, "erase", ""
            if problem:
                each.block(problem)


def apply(targets: Sequence[Target], progress: Progress, pending_work: PendingWork) -> None:
    """A target that is left with the status "erase" was erased, as far as its source can tell."""
    mark_in_use(targets)
    free = [each for each in targets if not each.obstacle]
    pending_work.begin(free)
    try:
        with deferred_interrupt() as stop:
            _apply_in_waves(free, progress, stop)
    except KeyboardInterrupt:
        raise Interrupted(erased=[], unsure=[each.hit for each in free]) from None
    if stop.is_set():
        raise Interrupted(erased=[each.hit for each in free if not each.obstacle], unsure=[])
    pending_work.end(free)


def _apply_in_waves(targets: list[Target], progress: Progress, stop: Event) -> None:
    by_source: dict[Source, Changes] = defaultdict(dict)
    for change, own in each_change(targets):
        by_source[own[0].source][change] = own
    progress.start("Erasing", sum(map(len, by_source.values())))
    # Copies go first. What is the person's own goes last, as a rerun starts from there.
    last = [s for s, changes in by_source.items() if any(map(_is_origin, changes.values()))]
    for wave in ([source for source in by_source if source not in last], last):
        work = partial(_apply_to_store, by_source, progress, stop)
        across_stores(work, wave, lambda source: source.store.remote)


def is_free(target: Target) -> bool:
    return _in_use(target) is None


def _in_use(target: Target) -> Problem | None:
    if target.record.obstacle:
        return target.record.obstacle
    try:
        user = target.source.user_of(target.record)
    except FAILURES as error:
        return as_problem(error, target.hit.store, target.record.path)
    if not user:
        return None
    reason, step = f"It is in use by {user}.", "End that conversation or program, and run again."
    return Problem("in-use", target.hit.store, target.record.path, reason, step, retryable=True)


def _is_origin(targets: list[Target]) -> bool:
    return any(each.hit.role in ("own-note", "own-record") for each in targets)


def _apply_to_store(
    by_source: dict[Source, Changes], progress: Progress, stop: Event, source: Source
) -> None:
    changes = by_source[source]
    if stop.is_set():
        for each in chain.from_iterable(changes.values()):
            each.block(Problem("interrupted", source.store.id, None, "Not begun.", "Run again."))
        return
    by_writer: dict[Source, list[Change]] = defaultdict(list)
    for change in sorted(
        changes, key=lambda change: changes[change][0].hit.role != "related-change"
    ):
        by_writer[change.record.via or source].append(change)
    results: dict[Change, Result] = {}
    failure = Problem("crashed", source.store.id, None, "Its scanner gave no result.", "Run again.")
    try:
        with source.locked(list(changes)):
            for writer, own in by_writer.items():
                copies = [change for change in own if not _is_origin(changes[change])]
                origins = [change for change in own if _is_origin(changes[change])]
                results |= _apply_with(writer, (copies, origins), progress)
    except FAILURES as error:
        failure = as_problem(error, source.store.id)
    for change, targets in changes.items():
        result = results.get(change)
        if result is None or result.outcome != "erased":
            for each in targets:
                each.block((result and result.problem) or failure)
                if result and result.outcome in ("pending", "held", "in-use"):
                    each.hit.status = result.outcome


def _apply_with(
    writer: Source, batches: Sequence[list[Change]], progress: Progress
) -> dict[Change, Result]:
    results: dict[Change, Result] = {}
    try:
        for batch in filter(None, batches):
            for result in writer.apply(batch):
                results[result.change] = result
                progress.advance(1)
    except FAILURES as error:
        problem = as_problem(error, writer.store.id)
        unapplied = (change for batch in batches for change in batch if change not in results)
        results |= {change: Result(change, "failed", problem) for change in unapplied}
    try:
        return results | {r.change: r for r in writer.settle(list(results.values()))}
    except FAILURES as error:
        problem = as_problem(error, writer.store.id)
        return {change: Result(change, "failed", problem) for change in results}
