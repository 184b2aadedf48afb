"""What the poisoning rules report."""

from typing import Literal, NamedTuple

Severity = Literal["high", "medium", "low"]
RANK: dict[Severity, int] = {"high": 0, "medium": 1, "low": 2}


class Suspicion(NamedTuple):
    rule: str
    severity: Severity
    start: int
    end: int
    why: str
