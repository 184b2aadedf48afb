"""What to erase is a selector's one question. Holds, plans and receipts are the engine's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from memcat.erasure.selectors.person.following import Known, Sighting
from memcat.model import Action, Certainty, Hit, Problem, Skipped, Status, well_formed
from memcat.passages.model import Reason
from memcat.records import Cut, Hint, Record, Source
from memcat.workspace import Workspace

RecordKey = tuple[str, str, str]
_WAITING: tuple[Status, ...] = ("held", "in-use", "pending")


@dataclass(slots=True, eq=False)
class Target:
    """A hit, and what erasing it takes."""

    hit: Hit
    source: Source
    record: Record
    cuts: Sequence[Cut] = ()
    name_span: tuple[int, int] | None = None  # the part of `Record.name` that must go
    person: int = 0  # whose receipt it belongs on
    obstacle: Problem | None = None
    derived_from: str = ""  # the path of the note that it repeats
    needs_company: bool = False  # it counts only in a conversation that has another hit
    is_by_name: bool = False  # and so could be a namesake
    note_text: str = ""  # if it is a copy of the person's note, whose lines may recur elsewhere
    reason: Reason | None = None  # why this much text goes, if it is a passage
    shared_cuts: Sequence[Cut] = ()  # would take all of a shared sentence, not only the identifier
    short_name: str = ""  # as written, if nothing more of the person stands in the passage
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

    def block(self, problem: Problem) -> None:
        self.obstacle, self.hit.reason = problem, problem.reason
        self.hit.status = next((s for s in _WAITING if s == problem.code), "failed")

    def doubt(self, rule: str) -> None:
        self.hit.certainty, self.hit.status, self.hit.rule = "possible", "possible", rule

    def keep(self, reason: str) -> None:
        self.hit.status, self.hit.reason = "kept", reason


def key_of(source: Source, record: Record) -> RecordKey:
    return source.store.id, record.path, repr(record.where)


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
) -> Target:
    """With no cuts and no span, or where the record cannot be edited, it goes whole."""
    action: Action = "delete"
    if record.editing == "residue":
        action = "scrub"
    elif record.editing == "edit" and (cuts or name_span):
        action = "edit" if cuts else "rename"
    place = record.where | where if where else record.where
    store, text = source.store.id, well_formed(text)
    hit = Hit("", store, record.path, place, record.kind, text, certainty, rule, action=action)
    hit.status = "erase" if certainty == "certain" else "possible"
    return Target(hit, source, record, cuts, name_span, person)


class Selector:
    """One instance serves a purge's first search and its later ones, so it can remember."""

    action = "purge"  # in the ledger and the receipt
    whole = False  # records go by origin or age, not because of what they say
    receipts = 1  # one for each `Target.person`

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        """What the receipt says was asked for. It must name no person."""
        raise NotImplementedError

    def identifiers(self, person: int) -> list[Known]:
        """Who memcat takes the person to be, and why."""
        return []

    def prepare(self, workspace: Workspace, sources: Sequence[Source]) -> Iterable[Problem]:
        """Called before each search."""
        return ()

    def hint(self, source: Source) -> Hint | None:
        """None leaves the store unread."""
        return Hint()

    def select(self, source: Source, record: Record) -> Iterable[Target | Problem | Skipped]:
        """Called from several threads."""
        raise NotImplementedError

    def conclude(self, targets: list[Target]) -> list[Target]:
        """The targets that stand, now that all are known."""
        return targets

    def learn(self, targets: Sequence[Target]) -> bool:
        """Whether these targets showed more to look for, so that the search must be repeated."""
        return False

    def follow_up(self, targets: Sequence[Target]) -> Selector | None:
        """A further search that these targets call for, in the same stores."""
        return None

    def mask(self, text: str) -> str:
        """The text without what is being erased, for a receipt or the ledger."""
        return text

    def request(self, person: int) -> dict[str, Any] | None:
        """What a rerun needs after a crash, as JSON. It is stored encrypted."""
        return None

    def resume(self, request: dict[str, Any]) -> int | None:
        """Take up an earlier run's request if this covers it, and say whose it is."""
        return None
