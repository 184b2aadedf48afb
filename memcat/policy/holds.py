"""The one rule for what a legal hold covers.

The hook loads this file, so the matcher is imported only once a text must be searched.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from memcat.catalog.holds import Hold
    from memcat.model import Store
    from memcat.subject import Match, Matcher

_AS_GOOD_AS_NEVER = 3650  # days; Claude Code has no way to say never


class StoreFacts(Protocol):
    """A store, as discovery or the hook's snapshot knows it."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str | None: ...
    @property
    def scope(self) -> str: ...
    @property
    def clients(self) -> Sequence[str]: ...


def covers(
    holds: Sequence[Hold],
    store: StoreFacts,
    *,
    clients: Collection[str] | None = None,
    texts: Iterable[str] = (),
) -> Hold | None:
    """The hold that forbids changing some material in this store, if there is one.

    `clients` are those whose work it is, or None if that cannot be told. `texts` are its content
    and its names; they are read only if a person is held. A hold on one laptop's store binds
    only once it has gone through `binding_on`.
    """
    if clients is None:
        clients = pooled_clients(store)
    for hold in holds:
        if hold.store and not hold.machine and hold.store in (store.id, store.name):
            return hold
    for hold in holds:
        if hold.client in clients:
            return hold
    on_people = holds_on_people(holds)
    if on_people:
        for text in texts:
            for match in matcher_of(on_people).find(text):
                if is_binding(match):
                    return on_people[match.person]
    return None


def is_cleaned_up(store: Store) -> bool:
    """Whether its agent or vendor deletes old material by itself, whatever hold there is."""
    days = store.controls.get("expiry_days")
    return days is not None and days < _AS_GOOD_AS_NEVER


def broken_by_clean_up(holds: Sequence[Hold], store: Store) -> list[Hold]:
    if not is_cleaned_up(store):
        return []
    return [h for h in holds if h.kind == "subject" or covers([h], store, clients=store.clients)]


def binding_on(machine: str, holds: Sequence[Hold]) -> list[Hold]:
    """The company's holds as one machine gets them."""
    return [replace(hold, machine=None) for hold in holds if hold.machine in (None, machine)]


def pooled_clients(store: StoreFacts) -> Sequence[str]:
    """Whose work it may be, where nothing tells. An agent's general files are the user's own."""
    return () if store.scope == "user" and not store.name else store.clients


def is_binding(match: Match) -> bool:
    """A doubtful spelling of a held person is enough. A given name or a surname alone is not."""
    return match.rule != "lone-name"


def holds_on_people(holds: Sequence[Hold]) -> list[Hold]:
    return [hold for hold in holds if hold.subjects]


def matcher_of(on_people: Sequence[Hold]) -> Matcher:
    """A match's `person` is the position of their hold."""
    return _matcher(tuple(tuple(hold.subjects) for hold in on_people))


@lru_cache(maxsize=4)
def _matcher(people: tuple[tuple[str, ...], ...]) -> Matcher:
    from memcat.subject import Identifier, Matcher

    return Matcher([[Identifier.parse(text) for text in known] for known in people])
