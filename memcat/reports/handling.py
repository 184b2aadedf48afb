"""Why a passage is kept, who gets it, and for how long."""

from __future__ import annotations

from dataclasses import replace

from memcat.erasure.origins import origins_of
from memcat.erasure.plan import Plan
from memcat.model import Kind, Policy


def policies_of(plan: Plan) -> dict[str, Policy]:
    """By hit id. In a pool it is that of the hit's own project, and not the store's."""
    config = plan.job.workspace.config
    known: dict[tuple[object, ...], Policy] = {}
    policies = {}
    for target in plan.targets:
        store, hit, origins = target.source.store, target.hit, origins_of(target, config.env)
        projects = sorted({project for origin in origins for project in origin.projects})
        is_side_file = hit.kind == "cache" and any(origin.conversation for origin in origins)
        kind: Kind = "transcript" if is_side_file else hit.kind  # as `expire` has it
        key = (store.id, hit.kind, kind, *projects)
        if key not in known:
            policy = config.apply(replace(store, kinds=[kind], projects=projects)).policy
            retention: dict[str, str | None] = {hit.kind: policy.retention[kind]}
            known[key] = Policy(policy.owner, policy.purpose, policy.recipients, [], [], retention)
        policies[hit.id] = known[key]
    return policies
