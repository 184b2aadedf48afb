"""What one machine's receipt holds. It is plain JSON, as its signature covers exactly that."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict, final

from memcat.model import Limit, Outcome, Problem

FORMAT = "memcat-receipt/1"
UNDECIDED = "undecided"  # the code of the problem that --strict makes of undecided passages
NOT_FOUND = "passage-not-found"  # a review was to erase it
ALWAYS = (
    Limit(
        "unnamed", "Remarks that never name the person, or use an identifier that was not given."
    ),
    Limit("opaque", "Pictures, embeddings and encrypted fields, unless tied to an erased record."),
    Limit("backups", "Backups, snapshots, synced copies and the disk's freed blocks."),
    Limit("vendor-logs", "What model vendors keep of the requests that agents sent them."),
    Limit("unknown-stores", "Stores that no scanner knows and the policy file does not name."),
)

Verdict = Literal["complete", "incomplete"]


class Signature(TypedDict):
    algorithm: str
    key: str
    value: str


class Counts(TypedDict):
    hits: int
    erased: int
    erased_earlier: NotRequired[int]  # those of `erased` that superseded receipts told of
    remaining: int
    possible: int
    shared: NotRequired[int]  # the first release had none
    kept: int


class StoreLine(Counts):
    id: str
    name: str | None
    agent: str
    location: str
    outcome: Outcome


class KeptLine(TypedDict):
    hit: str
    store: str
    path: str
    reason: str
    fingerprint: str


class SkippedLine(TypedDict):
    store: str
    reason: str
    path: str | None


class ProblemLine(TypedDict):
    code: str
    store: str | None
    path: str | None
    reason: str
    next_step: str
    retryable: bool


class LimitLine(TypedDict):
    code: str
    reason: str
    store: NotRequired[str | None]
    path: NotRequired[str | None]


@final
class Receipt(TypedDict):
    format: str
    id: str
    action: str
    created: str
    scope: dict[str, Any]  # each selector has fields of its own
    identifiers: NotRequired[list[dict[str, Any]]]  # the first release had none
    status: Verdict
    totals: Counts
    stores: list[StoreLine]
    kept: list[KeptLine]
    skipped: list[SkippedLine]
    problems: list[ProblemLine]
    limits: list[LimitLine]
    supersedes: str | None
    amended: NotRequired[str]  # when a later purge took a name out of it
    signature: NotRequired[Signature]  # a draft has none


def awaiting(receipt: Receipt) -> int:
    """How many passages were undecided when it was signed."""
    return receipt["totals"]["possible"] + receipt["totals"].get("shared", 0)


def found_now(counts: Counts) -> int:
    """By the run that wrote the receipt."""
    return counts["hits"] - counts.get("erased_earlier", 0)


def erased_now(counts: Counts) -> int:
    """By the run that wrote the receipt."""
    return counts["erased"] - counts.get("erased_earlier", 0)


def undecided_problem(passages: int, receipt_id: str = "RECEIPT") -> Problem:
    reason = f"Possible or shared passages that await a decision: {passages:,}."
    return Problem(UNDECIDED, None, None, reason, f"Decide with `memcat review {receipt_id}`.")
