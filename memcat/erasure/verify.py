"""Checks a receipt's signature, and whether what it erased is still gone."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from memcat.catalog.vault import is_signed_by
from memcat.erasure.plan import Job, Plan, Progress
from memcat.erasure.purge import carry_out
from memcat.erasure.recovery.open_requests import OpenRequest, open_requests
from memcat.erasure.review.decisions import Review, passage_key
from memcat.erasure.review.earlier_rules import EarlierPassages
from memcat.erasure.review.open_reviews import review_of
from memcat.erasure.search import search
from memcat.erasure.selectors.person.selector import People
from memcat.erasure.selectors.project import Projects
from memcat.model import Extent, Hit, Problem
from memcat.receipts.model import Receipt, awaiting
from memcat.subject.masking import MASK
from memcat.subject.person import Person
from memcat.workspace import SearchScope, Workspace


@dataclass
class Verification:
    valid: bool
    status: str | None = None  # the receipt's own
    gone: bool | None = None  # None where nothing was searched
    faults: list[str] = field(default_factory=list)  # why it is not valid
    problems: list[Problem] = field(default_factory=list)
    hits: list[Hit] = field(default_factory=list)
    home: str | None = None  # the one that was searched
    settled_by: str | None = None  # the id of a new receipt that supersedes it
    undecided: int = 0  # passages that await a decision now
    reviewed_in: str | None = None  # the id of the latest receipt, if that is another


def home_of(receipt: Receipt, workspace: Workspace) -> str | None:
    """The home that a receipt speaks for, if it is not the workspace's. No search of one can say
    that the person is gone from another."""
    home = receipt["scope"].get("home")
    own = re.escape(home or "").replace(re.escape(MASK), ".+")
    if not home or re.fullmatch(own, str(workspace.env.home)):
        return None
    return str(home)


def look_again(
    receipt: Receipt, workspace: Workspace, person: Person | None, progress: Progress
) -> Verification:
    """Search as the purge did. Without a person, only an unfinished purge knows whom to seek."""
    result = Verification(True, receipt["status"])
    review = review_of(workspace, receipt["id"])
    if review:
        result.undecided = len(review.awaiting)
        result.reviewed_in = review.receipts[-1] if review.receipts[-1] != receipt["id"] else None
    else:
        result.undecided = awaiting(receipt)
    purges = (receipt["id"], review.purge if review and receipt["action"] == "review" else "")
    request = next((each for each in open_requests(workspace) if each.id in purges), None)
    people = _people(receipt, workspace, person, request)
    selector = people or _projects(request)
    if selector is None:
        return result
    result.home = str(workspace.env.home)
    job = Job(workspace, selector, _search_scope(receipt, request), _kept(receipt), progress)
    job.earlier = _kept_by_earlier_rules(receipt, job, people) if people else None
    if review:
        job.answers.kept_before = {place.key: place.kept for place in review.places if place.kept}
    with search(job, to_erase=bool(request)) as plan:
        result.hits = [each.hit for each in plan.targets if each.is_wanted]
        result.problems = plan.read_problems + _still_pending(receipt, plan)
        result.problems += _out_of_sight(receipt, plan)
        if person and not result.hits and _is_someone_else(receipt, workspace, person):
            reason = "None of these subjects is one that the receipt was made for."
            step = "Check their spelling, or use `memcat find` for another person."
            result.problems.append(Problem("other-subject", None, None, reason, step))
        result.gone = not result.hits and not result.problems
        if result.gone and request and request.id in job.resumed:
            result.settled_by = carry_out(plan).receipts[0]["id"]
    return result


def _people(
    receipt: Receipt, workspace: Workspace, person: Person | None, request: OpenRequest | None
) -> People | None:
    scope = receipt["scope"]
    if request and request.request["kind"] == "subject":
        asked = Person.parse(**request.request["person"])
        person = asked if person is None or asked.covers(person) else person
    if person is None:
        return None
    if not person.exclude:
        for erased in workspace.suppressions.active():
            earlier = Person.parse(erased.subjects, erased.exclude)
            if earlier.covers(Person(person.identifiers)):
                person.exclude += earlier.exclude
    extent: Extent = "mention" if scope.get("extent") == "mention" else "passage"
    return People(
        [person], extent, scope.get("include_possible", False), scope.get("follow", False)
    )


def _projects(request: OpenRequest | None) -> Projects | None:
    if request is None or request.request["kind"] != "origin":
        return None
    return Projects(request.limits(), request.request["asked_at"])


def _search_scope(receipt: Receipt, request: OpenRequest | None) -> SearchScope:
    if request:
        return request.limits()
    scope = receipt["scope"]
    if scope.get("kind") != "subject":
        return SearchScope()
    # A masked limit would match nothing, and a search of nothing finds the person gone.
    limits = {name: scope[name] for name in ("stores", "projects", "clients")}
    readable = {name: values for name, values in limits.items() if MASK not in str(values)}
    return SearchScope.restored(readable | {"local": scope["local"]})


def _kept(receipt: Receipt) -> Review | None:
    counts = Counter(each["fingerprint"] for each in receipt.get("kept", ()))
    kept = {
        e["fingerprint"]: (counts[e["fingerprint"]], e["reason"]) for e in receipt.get("kept", ())
    }
    return Review(kept_passages=kept, strict=False) if kept else None


def _kept_by_earlier_rules(receipt: Receipt, job: Job, people: People) -> EarlierPassages | None:
    """The first release's receipts are those that do not say whether they followed."""
    if "follow" in receipt["scope"] or not job.review:
        return None
    kept, fingerprint = job.review.kept_passages, job.workspace.vault.fingerprint
    return EarlierPassages(
        people, was_kept=lambda store, text: passage_key(store, text, fingerprint) in kept
    )


def _still_pending(receipt: Receipt, plan: Plan) -> list[Problem]:
    found = {each.hit.store for each in plan.targets if each.is_wanted}
    reason, step = "The store still has what it agreed to delete.", "Verify again later."
    return [
        Problem("pending", store["id"], None, reason, step, retryable=True)
        for store in receipt["stores"]
        if store.get("outcome") == "pending" and store.get("id") in found
    ]


def _out_of_sight(receipt: Receipt, plan: Plan) -> list[Problem]:
    """A copy that outlived its record is not gone just because the store cannot list it now."""
    blind = {limit.store for limit in plan.limits if limit.code == "unlisted-history"}
    return [
        Problem(**line)
        for line in receipt["problems"]
        if line["code"].startswith("retained") and line["store"] in blind
    ]


def _is_someone_else(receipt: Receipt, workspace: Workspace, person: Person) -> bool:
    """Only the machine that made the fingerprints can compare them."""
    known = {each["fingerprint"] for each in receipt["scope"].get("identifiers", ())}
    if not known or not person.identifiers or not is_signed_by(receipt, workspace.vault.public_key):
        return False
    if known & {workspace.vault.fingerprint(each.text.casefold()) for each in person.identifiers}:
        return False
    erased = (Person.parse(each.subjects) for each in workspace.suppressions.active())
    return not any(each.covers(Person(person.identifiers[:1])) for each in erased)
