"""All that passes between a laptop and the server. A field that is not here is not sent."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from memcat.model import Action, Certainty, Kind, Outcome, Scope, Severity, well_formed

RequestKind = Literal["access", "erasure"]
Step = Literal["plan", "erase"]
Refusal = Literal["report-only", "over-cap", "own-user", "too-large", "bad-order"]

LARGEST_MESSAGE = 32 * 2**20
MOST_IDENTIFIERS = 50
REFUSALS: dict[str, str] = {
    "report-only": "The laptop was enrolled without --allow-erase.",
    "over-cap": "The request would erase more than the laptop's own cap allows.",
    "own-user": "The subject is the laptop's own user, so nothing was searched.",
    "too-large": "The plan is too large to send. Run memcat on that machine.",
    "bad-order": "The order did not name one person safely.",
}

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _one_line(value: object) -> object:
    if isinstance(value, str):
        return _CONTROLS.sub("\ufffd", well_formed(value[:1024]))
    return value


def _storable(value: object) -> object:
    return well_formed(value) if isinstance(value, str) else value


Line = Annotated[str, BeforeValidator(_one_line)]
Text = Annotated[str, BeforeValidator(_storable)]
Code = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]{1,128}$")]  # an id, or a word of memcat's
Count = Annotated[int, Field(ge=0, lt=2**50)]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Limits(Message):
    """What the owner allows. The server is told, and cannot change it."""

    allow_erase: bool = False
    max_erase: Count = 500  # passages, each with all its copies
    client: Line | None = None


class About(Message):
    name: Line
    platform: Line
    version: Line
    limits: Limits | None = None  # the server's own stores have none


class StorePolicy(Message):
    owner: Line | None = None
    purpose: Line | None = None
    recipients: list[Line] = []
    readers: list[Line] = []
    writers: list[Line] = []
    retention: dict[Line, Line | None] = {}


class StoreFacts(Message):
    id: Code
    agent: Line
    name: Line | None = None
    location: Line
    scope: Scope
    kinds: list[Kind] = []
    projects: list[Line] = []
    clients: list[Line] = []
    items: Count | None = None
    bytes: Count | None = None
    modified: Line | None = None
    policy: StorePolicy = StorePolicy()


class FindingFacts(Message):
    """Without the text or the file's name, both of which an agent remembered."""

    id: Code
    check: Code
    rule: Code
    severity: Severity
    store: Code | None = None


class ProblemFacts(Message):
    code: Code
    store: Code | None = None


class Report(Message):
    about: About
    stores: list[StoreFacts] = Field(max_length=20_000)
    findings: list[FindingFacts] = Field([], max_length=20_000)
    problems: list[ProblemFacts] = []


class CompanyHold(Message):
    id: Code
    kind: Literal["store", "client", "subject"]
    created: Code
    reason: Line = ""
    store: Line | None = None
    client: Line | None = None
    subjects: list[Line] = []


class Order(Message):
    """One step of a request for one machine. It holds identifiers and hit ids, and no more."""

    id: Code  # is good for one answer
    request: Code
    kind: RequestKind
    step: Step
    subjects: list[Line] = Field(min_length=1, max_length=MOST_IDENTIFIERS)
    namesakes: list[Line] = Field([], max_length=MOST_IDENTIFIERS)
    ids: list[Line] = []  # STORE=ID, only for one of the server's stores
    approved: list[Code] = []
    kept: list[Code] = []
    passed_over: list[Code] = []  # possible hits that the officers neither approved nor kept


class CheckIn(Message):
    preview: bool = False  # the owner only looks, so no erasure is handed out
    retry_after: Count = 0  # seconds before an order that was left unfinished comes again


class Instructions(Message):
    clients: dict[Line, dict[str, Any]] = {}
    policies: list[dict[str, Any]] = []
    holds: list[CompanyHold] = []
    orders: list[Order] = []
    open_requests: list[Code] = []


class Passage(Message):
    """One thing that a store knows, with all its copies."""

    hits: list[Code] = Field(min_length=1)
    store: Code
    path: Line
    kind: Kind
    text: Text
    certainty: Certainty = "certain"
    shared: bool = False  # also names someone else, so only the identifier goes
    action: Action = "edit"
    obstacle: Line | None = None  # why it could not be erased now, such as a hold
    namesake: bool = False  # the name stands beside an address that the request does not give


class StoreOutcome(Message):
    id: Code
    outcome: Outcome | Literal["found"]
    found: Count = 0
    erased: Count = 0


class MachineReceipt(Message):
    """Only ids, codes and counts: it outlives the request, and once signed cannot be masked."""

    format: Literal["memcat-machine-receipt/1"] = "memcat-machine-receipt/1"
    request: Code
    machine: Code
    order: Code
    step: Step
    time: Code
    status: Literal["complete", "incomplete"]
    refusal: Refusal | None = None
    searched: Count = 0  # stores
    found: Count = 0
    erased: Count = 0
    erased_passages: Count = 0  # what the laptop's cap counts
    namesakes: Count = 0  # hits left out of the plan, as they carry a namesake's identifier
    failed: Count = 0  # approved hits that could not be erased, holds and running agents apart
    stores: list[StoreOutcome] = []  # those that are not clean
    problems: list[ProblemFacts] = []
    limits: list[Code] = []
    local_receipt: Code | None = None


class ProblemDetail(ProblemFacts):
    path: Line | None = None
    reason: Line = ""
    next_step: Line = ""


class LearnedIdentifier(Message):
    text: Line
    kind: Literal["name", "email", "phone", "id"]
    source: Literal["followed", "suggested"]


class Context(Message):
    """The first release's server refuses this, and is then sent the answer without it."""

    identifiers: list[LearnedIdentifier] = Field(default=[], max_length=MOST_IDENTIFIERS)
    policies: dict[Code, StorePolicy] = {}  # of an access request's passages, by their first hit
    # The snapshot or git history in which a passage lies, by its first hit. It can only go whole.
    snapshots: dict[Code, Line] = {}


class Answer(Message):
    """The server keeps all but the receipt encrypted, until the request is closed."""

    receipt: dict[str, Any]  # a signed `MachineReceipt`
    passages: list[Passage] = []  # those that no officer has decided on yet
    stores: list[StoreFacts] = []  # of the passages
    problems: list[ProblemDetail] = []
    context: Context | None = None  # of the passages

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=None if self.context else {"context"})
