"""Erasure as a store's routine work, such as a server's `forget`.

It has a purge's steps: select, holds, apply, settle, look again. But it is handed its one source,
takes no lock and writes no receipt, so the caller must record it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from memcat.catalog.holds import Hold
from memcat.erasure.apply import apply
from memcat.erasure.holds import apply_holds
from memcat.erasure.plan import Job, Plan
from memcat.erasure.recovery.pending_work import PendingWork
from memcat.erasure.search import search_in
from memcat.erasure.target import Target
from memcat.model import Problem
from memcat.records import Source


@dataclass
class Erased:
    gone: list[Target]  # the source took them, and a new search does not find them
    left: list[Target]  # a new search still finds them
    problems: list[Problem]


def plan_in(job: Job, source: Source, holds: Sequence[Hold]) -> Plan:
    """Changes nothing."""
    plan = search_in(job, [source])
    apply_holds(job.workspace, plan.targets, (), whole=job.selector.whole, holds=holds)
    for each in plan.targets:
        if each.obstacle:
            each.block(each.obstacle)
    return plan


def erase_in(job: Job, source: Source, targets: Sequence[Target]) -> Erased:
    """The targets are some or all of a plan's `erasable`."""
    apply(targets, job.progress, PendingWork(job.workspace))
    last = search_in(job, [source])
    found = {each.key for each in last.targets}
    taken = [each for each in targets if each.hit.status in ("erase", "pending")]
    problems = [*last.read_problems, *(each.obstacle for each in targets if each.obstacle)]
    return Erased(
        gone=[each for each in taken if each.key not in found],
        left=[each for each in targets if each.key in found],
        problems=problems,
    )
