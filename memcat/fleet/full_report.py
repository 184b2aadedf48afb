"""The report as newer servers take it. An older one turns it down, and gets a plain `Report`."""

from __future__ import annotations

from pydantic import Field

from memcat.fleet.messages import FindingFacts, Report


class FullReport(Report):
    accepted: list[FindingFacts] = Field([], max_length=20_000)  # by the owner; still there
