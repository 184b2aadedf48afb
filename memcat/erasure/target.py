"""A hit, and what erasing it takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memcat.model import Action, Certainty, Hit, Problem, Role, Status, well_formed
from memcat.passages.leads import Sighting
from memcat.passages.model import Reason
from memcat.records import Cut, Record, Source

RecordKey = tuple[str, str, str]
_WAITING: tuple[Status, ...] = ("held", "in-use", "pending")


@dataclass(slots=True, eq=False)
class Target:
    hit: Hit
    source: Source
    record: Record
    cuts: Sequence[Cut] = ()
    name_span: tuple[int, int] | None = None  # the part of `Record.name` that must go
    person: int = 0  # whose receipt it belongs on
    obstacle: Problem | None = None
    question: Problem | None = None  # stands in the way for as long as it is only possible
    derived_from: str = ""  # the path of the note that it repeats
    needs_company: bool = False  # it counts only in a conversation that has another hit
    is_by_name: bool = False  # and so could be a namesake
    note_text: str = ""  # if it is a copy of the person's note, whose lines may recur elsewhere
    reason: Reason | None = None  # why this much text goes, if it is a passage
    shared_cuts: Sequence[Cut] = ()  # would take all of a shared sentence, not only the identifier
    short_name: str = ""  # as written, if nothing more of the person stands in the passage
    needs_full_name: bool = False  # it counts only near a hit that names the person in full
    identifier: Cut | None = None  # the bytes of the match that led to it
    sighting: Sighting | None = None  # the further identifiers that it gives for the person
    contested: str = ""  # the key of a followed identifier that it shows to be another's

    @property
    def key(self) -> RecordKey:
        return key_of(self.source, self.record)

    @property
    def conversation(self) -> str:
        return self.record.conversation or self.record.path

    @property
    def is_wanted(self) -> bool:
        """Whether the erasure is incomplete while it remains."""
        return self.hit.status not in ("kept", "possible")

    @property
    def is_related_change(self) -> bool:
        return self.hit.role == "related-change"

    def block(self, problem: Problem) -> None:
        self.obstacle, self.hit.reason = problem, problem.reason
        self.hit.status = next((s for s in _WAITING if s == problem.code), "failed")

    def doubt(self, rule: str) -> None:
        self.hit.certainty, self.hit.status, self.hit.rule = "possible", "possible", rule

    def keep(self, reason: str) -> None:
        self.hit.status, self.hit.reason = "kept", reason


def key_of(source: Source, record: Record) -> RecordKey:
    # The literal is one string for all files, where `repr` would make one for each hit.
    return source.store.id, record.path, repr(record.where) if record.where else "{}"


def target(
    source: Source,
    record: Record,
    text: str,
    rule: str,
    *,
    cuts: Sequence[Cut] = (),
    name_span: tuple[int, int] | None = None,
    where: dict[str, Any] | None = None,
    certainty: Certainty = "certain",
    person: int = 0,
    role: Role = "match",
) -> Target:
    """With no cuts and no span, or where the record cannot be edited, it goes whole."""
    action: Action = "delete"
    if record.editing == "residue":
        action = "scrub"
    elif (cuts or name_span) and record.can_apply(cuts):
        action = "edit" if cuts else "rename"
    place = record.where | where if where else record.where
    store, text = source.store.id, well_formed(text)
    hit = Hit("", store, record.path, place, record.kind, text, certainty, rule, action=action)
    hit.role = role
    hit.status = "erase" if certainty == "certain" else "possible"
    return Target(hit, source, record, cuts, name_span, person)
