"""What the policy file may hold."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from memcat.model import Kind, Scope, Severity

_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "mo": 30, "y": 365}
FOREVER = "forever"


def retention_days(retention: str | None) -> float | None:
    """Days in `12h`, `90d`, `6w`, `3mo` or `1y`; None for `forever`."""
    if retention is None or retention == FOREVER:
        return None
    match = re.fullmatch(r"([1-9]\d{0,5}) ?(h|d|w|mo|y)", retention)
    if not match:
        raise ValueError(f"{retention!r} is not a period: write 12h, 90d, 6w, 3mo, 1y or forever")
    return int(match[1]) * _DAYS[match[2]]


@dataclass
class Client:
    projects: list[str]  # folders or glob patterns


@dataclass
class Match:
    store: str | None = None  # an id, or the name of an entry
    agent: str | None = None
    client: str | None = None
    project: str | None = None
    scope: Scope | None = None
    kind: Kind | None = None


@dataclass
class Rule:
    match: Match = field(default_factory=Match)
    retention: str | None = None
    owner: str | None = None
    purpose: str | None = None
    recipients: list[str] | None = None
    readers: list[str] | None = None
    writers: list[str] | None = None


@dataclass
class Gap:
    """Something that memcat cannot read, accepted with a reason and listed as skipped."""

    reason: str
    store: str | None = None
    agent: str | None = None
    path: str | None = None  # a folder or glob pattern


@dataclass
class Refusal:
    """The lowest severity at which the guard and the server refuse new text."""

    poisoning: Severity = "medium"
    secret: Severity = "medium"


@dataclass
class PolicyFile:
    version: Literal[1] = 1
    company: str | None = None  # its name, for access reports
    clients: dict[str, Client] = field(default_factory=dict)
    stores: list[dict[str, Any]] = field(default_factory=list)  # checked by each type's scanner
    policies: list[Rule] = field(default_factory=list)
    accept: list[Gap] = field(default_factory=list)
    crawl: list[str] = field(default_factory=list)  # folders to search for projects, at any depth
    refuse: Refusal = field(default_factory=Refusal)
