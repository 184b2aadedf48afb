"""What to erase is a selector's one question. Holds, plans and receipts are the engine's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from memcat.erasure.target import Target
from memcat.model import (
    Known,
    Limit,
    Problem,
    Skipped,
    Suggestion,
)
from memcat.records import Hint, Prefilter, Record, Source
from memcat.subject.person import Person
from memcat.workspace import Inventory, SearchScope, Workspace


class Selector:
    """One instance serves a purge's first search and its later ones, so it can remember."""

    action = "purge"  # in the ledger and the receipt
    whole = False  # records go by origin or age, not because of what they say
    receipts = 1  # one for each `Target.person`
    people: Sequence[Person] = ()  # as they were given, if it selects people
    # Whether `select` changes nothing but `noticed`, so that a child process can do it.
    judges_each_file_alone = False
    noticed: set[Any]
    # Fires on all that was learnt since the last round: other files need no second reading.
    news: Prefilter | None = None

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        """What the receipt says was asked for. It must name no person."""
        raise NotImplementedError

    def identifiers(self, person: int) -> list[Known]:
        """Who memcat takes the person to be, and why."""
        return []

    def as_known(self, person: int) -> Person:
        """With the identifiers that were followed."""
        return self.people[person]

    def options(self) -> dict[str, Any]:
        """Those beside the people that a saved plan needs to make this selector again."""
        return {}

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

    def has_changed(self, hit_id: str) -> bool:
        """Of a hit that was sought again and not found: whether its record may still be there."""
        return True

    def suggestions(self, targets: Sequence[Target]) -> list[Suggestion]:
        """Further identifiers that the caller may want to give."""
        return []

    def user_files(
        self, targets: Sequence[Target], inventory: Inventory
    ) -> Iterable[tuple[int, Limit]]:
        """The user's own files that hold the same, and stay. Each with whose receipt it is for."""
        return ()

    def suppress(
        self, person: int, workspace: Workspace, search_scope: SearchScope, *, by_name: bool
    ) -> None:
        """Put the person on the suppression list."""

    def mask(self, text: str) -> str:
        """The text without what is being erased, for a receipt or the ledger."""
        return text

    def request(self, person: int) -> dict[str, Any] | None:
        """What a rerun needs after a crash, as JSON. It is stored encrypted."""
        return None

    def resume(self, request: dict[str, Any]) -> int | None:
        """Take up an earlier run's request if this covers it, and say whose it is."""
        return None
