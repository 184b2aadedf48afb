"""What a fleet's combined receipt holds."""

from __future__ import annotations

from typing import Any, NotRequired, TypedDict, final

from memcat.receipts.model import LimitLine, ProblemLine, Verdict

FLEET_FORMAT = "memcat-fleet-receipt/1"


class KeptHits(TypedDict):
    reason: str
    hits: int


class MachineLine(TypedDict):
    id: str
    name: str
    kind: str
    key: str | None  # none for one of the server's stores, which the server signs for
    state: str
    outcome: str
    reason: str | None
    reviewed_by: str | None
    approved_by: str | None
    kept: list[KeptHits]
    receipts: list[dict[str, Any]]  # each a `MachineReceipt`, just as the machine signed it


class MachineStore(TypedDict):
    id: str
    machine: str
    outcome: str
    found: int
    erased: int


class MachineProblem(ProblemLine):
    machine: str


class SkippedMachine(TypedDict):
    machine: str
    reason: str | None


class FleetTotals(TypedDict):
    machines: int
    finished: int
    erased: int
    kept: int


class Conclusions(TypedDict):
    """The fields that follow from the machines' own receipts, and so can be worked out again."""

    status: Verdict
    totals: FleetTotals
    stores: list[MachineStore]


class Notes(TypedDict):
    """What was left out or left undone."""

    undecided: NotRequired[int]  # the first release had none
    skipped: list[SkippedMachine]
    problems: list[MachineProblem]
    limits: list[LimitLine]


@final
class FleetReceipt(Conclusions, Notes):
    """The server signs these fields, and adds its `signature`."""

    format: str
    id: str
    scope: dict[str, Any]
    closed: str
    closed_by: str
    reason: str | None
    cancelled: bool
    machines: list[MachineLine]
    supersedes: str | None
