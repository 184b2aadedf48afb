"""Carries out one order with the erasure engine, on a laptop or on the server."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from memcat.catalog.vault import Vault
from memcat.erasure.plan import Job, Plan
from memcat.erasure.purge import carry_out, plan_purge
from memcat.erasure.recovery import open_requests
from memcat.erasure.review.decisions import Review
from memcat.erasure.review.earlier_rules import EarlierPassages, Listed
from memcat.erasure.review.kept_passages import is_snapshot
from memcat.erasure.review.undecided import Answers, is_shared
from memcat.erasure.search import search
from memcat.erasure.selectors.person.selector import People
from memcat.fleet.facts import folded_passages, problem_details, store_facts
from memcat.fleet.messages import (
    LARGEST_MESSAGE,
    MOST_IDENTIFIERS,
    Answer,
    Context,
    MachineReceipt,
    Order,
    Passage,
    Refusal,
    StorePolicy,
)
from memcat.fleet.requester import Requester
from memcat.fleet.scope import Scope
from memcat.model import Hit, Problem, UsageError, timestamp, to_json
from memcat.receipts.model import erased_now, found_now
from memcat.records import as_problem
from memcat.reports.handling import policies_of
from memcat.workspace import Workspace

_KEPT = "The company's reviewer kept it; the combined receipt says why."
_TAG = "fleet_request"
_WHOLE = "-whole"  # after the id of a shared hit, it stands for all of the sentence


@dataclass
class Machine:
    id: str
    workspace: Workspace
    vault: Vault  # signs its receipts
    scope: Scope
    owner: Sequence[str] = field(default_factory=tuple)  # identifiers of its own user
    may_erase: bool = True


def answer(
    machine: Machine, order: Order, allowance: int | None = None, earlier: Sequence[Passage] = ()
) -> Answer:
    """`allowance` is how many more passages this request may erase here. `earlier` are those that
    this machine sent for it under an earlier release's rules, since an order holds only ids."""
    try:
        person = Requester.checked(order.subjects, order.namesakes, order.ids)
    except UsageError:
        return _refusal(machine, order, "bad-order")
    if person.is_one_of(machine.owner):
        return _refusal(machine, order, "own-user")
    # No suppression: it would keep the identifiers, and later erase what nobody approved.
    selector, search_scope = _Requested(person, order.request), machine.scope.search_scope
    job = Job(machine.workspace, selector, search_scope, resumable=False, suppress=False)
    if order.step == "erase" and not (order.kind == "erasure" and machine.may_erase):
        return _refusal(machine, order, "report-only" if order.kind == "erasure" else "bad-order")
    try:
        if order.step == "plan":
            return _plan(machine, order, job)
        job.review = review = Review(set(order.approved), dict.fromkeys(order.kept, _KEPT))
        if earlier:
            job.earlier = EarlierPassages(selector, _listed(earlier, order, review))
        return _erase(machine, order, job, review, allowance)
    except UsageError as error:
        problem = Problem("stopped", None, None, error.message, error.next_step, True)
    except Exception as error:
        problem = as_problem(error, None)
    # The officers must see it, and a machine that broke off an erasure must stop the rollout.
    facts = {
        "status": "incomplete",
        "failed": len(order.approved) if order.step == "erase" else 0,
        "problems": [{"code": problem.code}],
    }
    details = problem_details([problem], machine.scope)
    return Answer(receipt=_signed(machine, order, facts), problems=details)


def forget_unfinished(workspace: Workspace, *, except_of: Collection[str]) -> None:
    """What the engine saved to resume holds the identifiers, which go when the request ends."""
    for saved in open_requests.open_requests(workspace):
        if _TAG in saved.request and saved.request[_TAG] not in except_of:
            open_requests.close(workspace, saved.id)


class _Requested(People):
    """Marks what the engine saves, and never takes over a purge of the owner's."""

    def __init__(self, person: Requester, request: str) -> None:
        person.reference = self._request = request
        super().__init__([person])

    def request(self, person: int) -> dict[str, Any]:
        return {**super().request(person), _TAG: self._request}

    def resume(self, request: dict[str, Any]) -> int | None:
        return super().resume(request) if request.get(_TAG) == self._request else None


def _plan(machine: Machine, order: Order, job: Job) -> Answer:
    with plan_purge(job) if order.kind == "erasure" else search(job) as plan:
        plan.suggestions()  # marks likely namesakes
        hits = [hit for hit in plan.hits if hit.role != "related-change"]
        found = Counter(hit.store for hit in hits)
        outcomes = dict.fromkeys(found, "found")
        outcomes |= {problem.store: "failed" for problem in plan.read_problems if problem.store}
        facts = {
            "found": len(hits),
            "stores": [{"id": s, "outcome": o, "found": found[s]} for s, o in outcomes.items()],
            "namesakes": len(plan.kept),
        }
        if order.kind == "erasure":
            hits += [_whole_sentence(each.hit) for each in plan.undecided if is_shared(each)]
        return _answer(machine, order, plan, _undecided(hits, order), plan.read_problems, facts)


def _whole_sentence(shared: Hit) -> Hit:
    """Offered as one more possible passage, which any server lets a reviewer include or keep."""
    text = f"All of this shared sentence, not only the name: {shared.text}"
    return replace(shared, id=shared.id + _WHOLE, text=text, certainty="possible", shared=False)


def _sentences_among(ids: Sequence[str]) -> set[str]:
    return {each.removesuffix(_WHOLE) for each in ids if each.endswith(_WHOLE)}


def _listed(passages: Sequence[Passage], order: Order, review: Review) -> list[Listed]:
    decided = {*order.approved, *order.kept, *order.passed_over}
    return [
        Listed.decided(hit, passage.text, passage.shared, review)
        for passage in passages
        for hit in passage.hits
        if hit in decided
    ]


def _erase(
    machine: Machine, order: Order, job: Job, review: Review, allowance: int | None
) -> Answer:
    job.answers = Answers(
        _sentences_among(order.approved), dict.fromkeys(_sentences_among(order.kept), _KEPT)
    )
    with _reviewed_plan(job, review, order) as plan:
        passages = folded_passages(
            [each.hit for each in plan.erasable if not each.is_related_change]
        )
        if allowance is not None and len(passages) > allowance:
            return _refusal(machine, order, "over-cap")
        plan.suggestions()
        purged = carry_out(plan)
    [local] = purged.receipts
    erasable = {hit for passage in passages for hit in passage.hits}
    remaining = {hit.id for hit in purged.remaining}
    # The server adds up a machine's answers, so each tells only of its own run.
    lines = [
        line
        for line in local["stores"]
        if found_now(line) or line["outcome"] not in ("clean", "erased")
    ]
    facts = {
        "found": found_now(local["totals"]),
        "erased": erased_now(local["totals"]),
        "erased_passages": sum(remaining.isdisjoint(passage.hits) for passage in passages),
        "failed": sum(hit.status == "failed" and hit.id in erasable for hit in purged.remaining),
        "stores": [
            {"id": s["id"], "outcome": s["outcome"], "found": found_now(s), "erased": erased_now(s)}
            for s in lines
        ],
        "local_receipt": local["id"],
    }
    wanted = [hit for hit in purged.remaining if hit.status != "possible"]
    namesakes = {hit.id for hit in plan.hits if hit.other_address}
    for hit in wanted:
        hit.other_address = hit.id in namesakes
    problems = [Problem(**problem) for problem in local["problems"]]
    return _answer(machine, order, plan, _undecided(wanted, order), problems, facts)


def _reviewed_plan(job: Job, review: Review, order: Order) -> Plan:
    """Free pages shift as an agent works, and scrubbing them takes nothing that a store holds."""
    plan = plan_purge(job)
    shifted = {hit.id for hit in _undecided(plan.hits, order) if hit.action == "scrub"}
    if not shifted:
        return plan
    plan.inventory.close()
    review.approved |= shifted
    return plan_purge(job)


def _undecided(hits: Sequence[Hit], order: Order) -> list[Hit]:
    decided = {*order.approved, *order.kept, *order.passed_over}
    return [hit for hit in hits if hit.id not in decided and hit.role != "related-change"]


def _answer(
    machine: Machine,
    order: Order,
    plan: Plan,
    hits: Sequence[Hit],
    problems: Sequence[Problem],
    facts: dict[str, Any],
) -> Answer:
    details = problem_details(problems, machine.scope)
    codes = dict.fromkeys((each.code, each.store) for each in details)
    unseen = [*plan.limits, *(limit for _, limit in plan.user_files)]
    limits = [*machine.scope.limits, *(limit.code for limit in unseen)]
    if plan.skipped and machine.scope.stores is None:
        limits.append("skipped-stores")
    facts = facts | {
        "status": "incomplete" if problems else "complete",
        "searched": len(plan.stores),
        "problems": [{"code": code, "store": store} for code, store in codes],
        "limits": sorted(set(limits)),
    }
    touched = {hit.store for hit in hits}
    passages, context = _passages_in_context(order, plan, hits)
    told = Answer(
        receipt=_signed(machine, order, facts),
        passages=passages,
        context=context if passages and context != Context() else None,
        stores=[store_facts(store) for store in plan.stores if store.id in touched],
        problems=details[:100],
    )
    if _size(told) < LARGEST_MESSAGE * 0.9:
        return told
    too_large = facts | {"status": "incomplete", "refusal": "too-large"}
    return Answer(receipt=_signed(machine, order, too_large))


def _passages_in_context(
    order: Order, plan: Plan, hits: Sequence[Hit]
) -> tuple[list[Passage], Context]:
    learned = [
        {"text": each.text, "kind": each.kind, "source": each.source}
        for each in plan.job.selector.identifiers(0)
        if each.source != "given"
    ]
    context = Context.model_validate({"identifiers": learned[:MOST_IDENTIFIERS]})
    if order.kind != "access":
        wholes = {each.hit.id: each.hit.path for each in plan.targets if is_snapshot(each)}
        passages = _folded_within(hits, wholes)
        context.snapshots = {p.hits[0]: p.path for p in passages if p.hits[0] in wholes}
        return passages, context
    # Copies that a pool keeps for two clients are two passages, since their purposes differ.
    policies = policies_of(plan)
    passages = _folded_within(hits, policies)
    firsts = (passage.hits[0] for passage in passages)
    context.policies = {hit: StorePolicy(**to_json(policies[hit])) for hit in firsts}
    return passages, context


def _folded_within(hits: Sequence[Hit], groups: Mapping[str, object]) -> list[Passage]:
    """Only copies in the same group, by their ids, are one passage."""
    alike = defaultdict(list)
    for hit in hits:
        alike[repr(groups.get(hit.id))].append(hit)
    return [passage for group in alike.values() for passage in folded_passages(group)]


def _size(told: Answer) -> int:
    return len(told.model_dump_json().encode("ascii", "backslashreplace")) * 3 // 2


def _refusal(machine: Machine, order: Order, why: Refusal) -> Answer:
    return Answer(receipt=_signed(machine, order, {"status": "incomplete", "refusal": why}))


def _signed(machine: Machine, order: Order, facts: dict[str, Any]) -> dict[str, Any]:
    ids = {"request": order.request, "machine": machine.id, "order": order.id, "step": order.step}
    receipt = MachineReceipt.model_validate({**ids, "time": timestamp(), **facts})
    return machine.vault.sign(receipt.plain())
