"""Hits in the stores that memcat searches but must not change."""

from __future__ import annotations

from memcat.erasure.plan import Plan


def report_barriers(plan: Plan) -> None:
    """Such a hit is a problem even for a mere search. If the policy file accepts the gap, the
    store's hits are dropped, and the problem is later listed as skipped."""
    config = plan.job.workspace.config
    with_hits = {each.source for each in plan.targets if each.is_wanted}
    for source in plan.inventory.sources:
        if not source.barrier:
            continue
        if source in with_hits:
            plan.read_problems.append(source.barrier)
        if config.gap_for(source.barrier, source.store):
            plan.targets = [each for each in plan.targets if each.source is not source]
