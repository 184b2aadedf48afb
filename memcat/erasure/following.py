"""Who the person is beyond the identifiers that were given."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Known:
    """One identifier of a person. The field names are the JSON contract."""

    text: str
    kind: str
    source: Literal["given", "followed", "suggested"]
    evidence: str = ""  # where it was seen and, if it is only suggested, why
