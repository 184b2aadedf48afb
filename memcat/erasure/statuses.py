"""Settles each target of a plan: its id, and whether it is kept, held, blocked or erased."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from memcat.erasure.holds import apply_holds
from memcat.erasure.plan import Plan
from memcat.erasure.related_changes import related_changes
from memcat.erasure.review.kept_passages import spare_kept_passages
from memcat.erasure.target import Target
from memcat.model import Problem, short_hash


def decide(plan: Plan, to_erase: bool, again: bool) -> None:
    job = plan.job
    identify(plan.targets)
    if job.review:
        job.review.apply(plan.targets, job.workspace.vault.fingerprint)
    job.answers.apply(plan.targets, job.workspace.vault.fingerprint)
    for each in plan.targets:
        each.obstacle = each.source.barrier or each.obstacle or _own_obstacle(each)
    reviewed = {*job.answers.keep, *(job.review.kept if job.review else ())}
    spare_kept_passages(plan.targets, plan.targets, reviewed)
    if to_erase:
        plan.holds = {each.id for each in job.workspace.holds.active()}
        people = list(map(job.selector.as_known, range(len(job.selector.people))))
        hold = partial(apply_holds, job.workspace, people=people, whole=job.selector.whole)
        hold(plan.targets)
        if job.approval:
            job.approval.hold_back(plan.targets)
        if derived := list(_derived(plan)):
            plan.targets += derived
            spare_kept_passages(derived, plan.targets, reviewed)
            hold(plan.targets)
            _spare_what_must_stay_whole(plan.targets)
    for each in plan.targets:
        if each.obstacle and each.is_wanted:
            each.block(each.obstacle)
    if again:
        # What looks like residue may be the index entries of rows that rightly stay.
        staying = {t.record.path for t in plan.targets if t.hit.status in ("held", "kept")}
        plan.targets = [
            t for t in plan.targets if t.hit.action != "scrub" or t.record.path not in staying
        ]


def _derived(plan: Plan) -> Iterator[Target]:
    review = plan.job.review
    for item in related_changes(plan):
        if isinstance(item, Problem):
            plan.read_problems.append(item)
        else:
            identify([item])
            if review and item.hit.id in review.kept:
                item.keep(review.kept[item.hit.id])
            yield item


def _own_obstacle(target: Target) -> Problem | None:
    record, hit = target.record, target.hit
    if target.question and hit.status == "possible":
        return target.question
    if record.editing == "never" and not record.obstacle:
        step = f"Erase it with {target.source.store.agent}'s own tools."
        return Problem("unsupported", hit.store, record.path, "memcat cannot erase it.", step)
    return record.obstacle


def _spare_what_must_stay_whole(targets: list[Target]) -> None:
    """Signed reasoning that cannot go must not be edited either, or the agent could not resume."""
    blocked = {t.key: t for t in targets if t.is_related_change and t.cuts and t.obstacle}
    if blocked:
        for each in targets:
            block = blocked.get(each.key)
            if block and each.hit.action == "edit" and not each.obstacle and _takes(block, each):
                each.obstacle = block.obstacle


def _takes(target: Target, kept: Target) -> bool:
    return target.hit.action == "delete" or any(
        cut.covers(other) for cut in target.cuts for other in kept.cuts
    )


def passage_id(target: Target) -> str:
    """Saved plans and approved orders hold these, so the recipe must stay."""
    hit, parts = target.hit, target.record.parts
    moves = parts and parts[0].layout.note
    where = {k: v for k, v in hit.where.items() if k != "line"} if moves else hit.where
    return short_hash(hit.store, hit.path, where, hit.text, hit.action)


def identify(targets: Sequence[Target]) -> None:
    """An id outlasts edits elsewhere in the file, but never passes to another copy of its text."""
    targets = [each for each in targets if not each.hit.id]
    for each in targets:
        # The first release would read the plain id as leave to erase all of the sentence.
        key = passage_id(each)
        each.hit.id = short_hash(key, "shared") if each.hit.shared else key
    totals, seen = Counter(each.hit.id for each in targets), Counter[str]()
    for each in targets:
        if totals[key := each.hit.id] > 1:
            seen[key] += 1
            each.hit.id = short_hash(key, seen[key], totals[key])
