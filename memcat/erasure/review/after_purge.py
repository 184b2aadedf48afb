"""Decides, after a purge, on the passages that it left."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from memcat.erasure.plan import Plan, Progress
from memcat.erasure.purge import carry_out, plan_purge
from memcat.erasure.review.decisions import Review
from memcat.erasure.review.open_reviews import OpenReview, review_of
from memcat.erasure.review.places import Place
from memcat.erasure.review.remainder import is_gone, job_for
from memcat.erasure.review.undecided import Answers
from memcat.model import Limit, Problem, UsageError
from memcat.receipts.files import receipt_path
from memcat.receipts.fleet_model import FleetReceipt
from memcat.receipts.model import FORMAT, NOT_FOUND, Receipt, awaiting
from memcat.receipts.signature import signature_faults
from memcat.workspace import Workspace


@dataclass
class Missing:
    """An undecided passage that is not as the purge left it."""

    id: str
    store: str
    path: str
    state: str  # "changed", "gone" or "unread"


@dataclass
class LaterReview:
    workspace: Workspace
    review: OpenReview
    purge: Receipt
    progress: Progress = field(default_factory=Progress)

    @staticmethod
    def checked(receipt: Receipt | FleetReceipt, workspace: Workspace) -> Receipt:
        if "machines" in receipt or receipt.get("format") != FORMAT:
            step = "Review a machine's own receipt, on that machine."
            raise UsageError("This is not the receipt of one machine's purge.", step)
        if faults := signature_faults(receipt, workspace.vault):
            step = "Review it on the machine, and with the data folder, that made it."
            raise UsageError(
                f"The receipt cannot be reviewed here. {faults[0].split('.')[0]}.", step
            )
        return receipt

    @classmethod
    def of(cls, receipt: Receipt, workspace: Workspace, progress: Progress) -> LaterReview:
        """Of a receipt that is `checked`."""
        review = review_of(workspace, receipt["id"])
        if review is None:
            if awaiting(receipt):
                step = "Run the purge again to see what a search for the person still finds."
                raise UsageError("memcat has no record of where this receipt's passages are.", step)
            review = OpenReview(receipt["id"], [receipt["id"]], workspace.home_key, [], {})
        # A run that was killed has left an id, but no receipt.
        review.receipts = [
            name
            for name in review.receipts
            if name == receipt["id"] or receipt_path(workspace, name).exists()
        ]
        stored = receipt_path(workspace, review.purge)
        purge = json.loads(stored.read_bytes()) if stored.exists() else receipt
        return cls(workspace, review, purge, progress)

    def plan(self, answers: Answers | None = None) -> Plan:
        """Changes nothing."""
        answers = answers or Answers()
        job = job_for(
            self.review.places, self.workspace, self.progress, self.review.stores, answers.erase
        )
        answers.keep |= {place.id: place.kept for place in self.review.places if place.kept}
        job.answers, job.strict = answers, self.review.strict
        job.pending = {agent: set(names) for agent, names in self.review.pending.items()}
        job.reviewing, job.amends = self.review, self.purge
        job.review = Review(strict=False)  # one round: nothing goes but what was shown
        return plan_purge(job)

    def answers(self, erase: Sequence[str], keep: Sequence[str], reason: str) -> Answers:
        """Each takes ids or "all", which means all that the other does not name."""
        awaiting = {place.id for place in self.review.awaiting}
        if unknown := {*erase, *keep} - awaiting - {"all"}:
            step = f"`memcat review {self.review.receipts[-1]}` lists the ids."
            raise UsageError(f"No undecided passage has the id {min(unknown)!r}.", step)
        if both := set(erase) & set(keep):
            raise UsageError(f"{min(both)!r} is to be both erased and kept.", "Choose one.")
        if keep and not reason.strip():
            raise UsageError("What is kept needs a reason, for the receipt.", "Add --reason TEXT.")
        to_erase = awaiting - set(keep) if "all" in erase else set(erase)
        to_keep = awaiting - set(erase) if "all" in keep else set(keep)
        return Answers(to_erase, dict.fromkeys(to_keep, reason.strip()))

    def missing(self, plan: Plan) -> list[Missing]:
        found = {each.hit.id for each in plan.targets}
        lost = (place for place in self.review.awaiting if place.id not in found)
        return [Missing(place.id, place.store, place.path, _state(place, plan)) for place in lost]

    def carry_out(self, plan: Plan) -> Receipt:
        for each in self.missing(plan):
            if each.state == "gone":
                reason = "An undecided passage was gone before it was reviewed."
                plan.limits.append(Limit("passage-gone", reason, each.store, each.path))
            elif each.id in plan.job.answers.erase:
                plan.read_problems.append(_not_found(each))
        return carry_out(plan).receipts[0]


def _state(place: Place, plan: Plan) -> str:
    if is_gone(place, plan):
        return "gone"
    return "changed" if plan.job.selector.has_changed(place.id) else "unread"


def _not_found(passage: Missing) -> Problem:
    if passage.state == "unread":
        reason = f"The passage {passage.id} was not erased, as its store was not found or read."
        step = "Give the --config and --crawl of the purge, and run again."
        return Problem(NOT_FOUND, passage.store, passage.path, reason, step, retryable=True)
    reason = (
        f"The passage {passage.id} was changed or removed since the purge, so it was not erased."
    )
    step = f"Check the file yourself, then close it with --keep {passage.id} --reason TEXT."
    return Problem(NOT_FOUND, passage.store, passage.path, reason, step)
