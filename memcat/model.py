"""What memcat reports. The field names are the JSON contract."""

from __future__ import annotations

import hashlib
import time
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import PurePath
from typing import Any, Literal

Kind = Literal["memory", "transcript", "instructions", "skill", "cache"]
Scope = Literal["project", "pooled", "user", "team"]
Certainty = Literal["certain", "possible"]
Extent = Literal["mention", "passage", "document"]
Severity = Literal["high", "medium", "low"]
Outcome = Literal["failed", "in-use", "pending", "held", "erased", "clean"]
Action = Literal["edit", "delete", "rename", "scrub"]
Status = Literal["erase", "possible", "kept", "held", "in-use", "pending", "failed"]

Role = Literal[
    "match",  # it has what was searched for
    "own-note",  # a note or file that is the person's, by its name or title
    "own-record",  # a record that they own
    "note-copy",  # a line of a note that goes, where it recurs
    "related-change",  # no search finds it, but it must go with another hit
]

KINDS: tuple[Kind, ...] = ("memory", "transcript", "instructions", "skill", "cache")
NOTE_KINDS: tuple[Kind, ...] = ("memory", "instructions", "skill")
WORST_FIRST: tuple[Outcome, ...] = ("failed", "in-use", "pending", "held", "erased", "clean")


class UsageError(Exception):
    """Bad input or a choice to make. Nothing was done."""

    def __init__(self, message: str, next_step: str = "") -> None:
        super().__init__(f"{message} {next_step}".strip())
        self.message = message
        self.next_step = next_step


@dataclass
class Policy:
    owner: str | None = None
    purpose: str | None = None
    recipients: list[str] = field(default_factory=list)
    readers: list[str] = field(default_factory=list)
    writers: list[str] = field(default_factory=list)
    retention: dict[str, str | None] = field(default_factory=dict)  # by kind; None keeps forever


@dataclass
class Store:
    agent: str
    location: str
    scope: Scope
    kinds: list[Kind] = field(default_factory=list)
    projects: list[str] = field(default_factory=list)
    name: str | None = None  # of its entry in the policy file
    remote: bool = False
    items: int | None = 0  # None where the vendor cannot count
    bytes: int | None = 0
    modified: str | None = None
    clients: list[str] = field(default_factory=list)
    policy: Policy = field(default_factory=Policy)
    # The agent's or vendor's own settings. `expiry_days` (None for never) is compared with the
    # policy's retention, for the kinds in `expiry_kinds` or else for all.
    controls: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    id: str = ""

    def __post_init__(self) -> None:
        self.id = self.id or f"{self.agent}-{short_hash(self.agent, self.location, length=8)}"

    @property
    def pools_projects(self) -> bool:
        """By design, or because several projects' folder names collide."""
        return self.scope == "pooled" or (self.scope == "project" and len(self.projects) > 1)


@dataclass(slots=True)
class Hit:
    id: str
    store: str
    path: str
    where: dict[str, Any]
    kind: Kind
    text: str
    certainty: Certainty = "certain"
    rule: str = "exact"  # for display: a spelling, "owner", "derived", "residue"...
    shared: bool = False  # also names someone else, so only the identifier goes, unless all must
    action: Action = "edit"  # what erasing it takes
    status: Status = "erase"  # what a purge would do about it
    reason: str = ""  # why, if the status is not "erase"
    other_address: bool = False  # the name stands beside an address that was not given
    role: Role = field(default="match", repr=False)


@dataclass(frozen=True)
class Known:
    """One identifier of a person."""

    text: str
    kind: Literal["name", "email", "phone", "id"]
    source: Literal["given", "followed", "suggested"]
    evidence: str = ""  # where it was seen and, if it is only suggested, why


@dataclass(frozen=True)
class Suggestion:
    """A further identifier, seen beside the person's."""

    option: str  # "--subject" or "--id"
    value: str
    kind: str
    seen: int


@dataclass(frozen=True, slots=True)
class Problem:
    """Something memcat could not read or erase. Any problem makes a result incomplete."""

    code: str
    store: str | None
    path: str | None
    reason: str
    next_step: str
    retryable: bool = False


@dataclass(frozen=True, slots=True)
class Limit:
    """Something no search can see. It is listed, and the result can still be complete."""

    code: str
    reason: str
    store: str | None = None
    path: str | None = None


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something left out on purpose."""

    store: str
    reason: str
    path: str | None = None


@dataclass
class Finding:
    id: str
    check: str
    rule: str
    severity: Severity
    store: str | None
    path: str
    where: dict[str, Any]
    text: str
    reason: str = ""
    next_step: str = ""
    evidence: list[dict[str, Any]] = field(default_factory=list)


def short_hash(*parts: object, length: int = 12) -> str:
    joined = "\0".join(map(str, parts))
    return hashlib.sha256(joined.encode("utf-8", "surrogatepass")).hexdigest()[:length]


def timestamp(seconds: float | None = None) -> str:
    """ISO 8601 in UTC; now by default."""
    return time.strftime(
        "%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() if seconds is None else seconds)
    )


def epoch(value: object) -> float | None:
    """Seconds from a datetime, an ISO date, or Unix time in seconds or milliseconds."""
    if isinstance(value, int | float):
        return value / 1000 if value > 1e11 else float(value)
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return None
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    return None


def _stray_byte(code: int) -> str:
    byte = bytes([code & 0xFF])
    return byte.decode("cp1252", "replace") if 0xDC80 <= code <= 0xDCFF else "\ufffd"


def well_formed(text: str) -> str:
    """Text that can be printed and stored: stray bytes read as Windows-1252, no half emoji."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return "".join(_stray_byte(ord(c)) if "\ud800" <= c <= "\udfff" else c for c in text)
    return text


def to_json(value: Any) -> Any:
    """Plain data from models. Fields declared with `repr=False` are internal and left out."""
    if value is None or isinstance(value, (int, float)):
        return value
    if isinstance(value, (str, PurePath)):
        return well_formed(str(value))
    if isinstance(value, dict):
        return {to_json(key): to_json(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_json(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted(map(to_json, value))
    if is_dataclass(value):
        model: type = type(value)
        return {name: to_json(getattr(value, name)) for name in _public_fields(model)}
    return str(value)


@cache
def _public_fields(model: Any) -> list[str]:
    return [each.name for each in fields(model) if each.repr]
