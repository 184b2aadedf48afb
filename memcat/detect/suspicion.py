"""What the poisoning rules report."""

from typing import Literal, NamedTuple

Severity = Literal["high", "medium", "low"]
RANK: dict[Severity, int] = {"high": 0, "medium": 1, "low": 2}


def reaches(severity: Severity, threshold: Severity) -> bool:
    return RANK[severity] <= RANK[threshold]


class Suspicion(NamedTuple):
    rule: str
    severity: Severity
    start: int
    end: int
    why: str
