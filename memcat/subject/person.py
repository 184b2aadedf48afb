"""One person, as the caller describes them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from memcat.model import UsageError
from memcat.subject import Identifier


@dataclass
class Person:
    identifiers: list[Identifier]
    exclude: list[Identifier] = field(default_factory=list)  # a namesake's
    ids: list[tuple[str, str]] = field(default_factory=list)  # a store, and who they are in it
    reference: str = ""  # the caller's own number for the request

    @classmethod
    def parse(
        cls,
        subjects: Iterable[str],
        exclude: Iterable[str] = (),
        ids: Iterable[str] = (),
        reference: str = "",
    ) -> Person:
        """`ids` are written `STORE=ID`."""
        person = cls(_parsed(subjects), _parsed(exclude), list(map(_store_id, ids)), reference)
        if not person.identifiers and not person.ids:
            raise UsageError("No subject was given.", 'Name the person: --subject "Ada Lovelace".')
        if any(own.same_as(other.text) for own in person.identifiers for other in person.exclude):
            step = "Give --not an identifier that only the namesake has."
            raise UsageError("The same identifier is both a subject and under --not.", step)
        return person

    def refuse_if_too_short(self) -> None:
        for identifier in self.identifiers:
            if identifier.too_short:
                raise UsageError(
                    f"{identifier.text!r} is so short that it may match others, or ordinary text.",
                    "Check with `memcat find`, then add --allow-short to go on.",
                )

    def covers(self, other: Person) -> bool:
        """Whether all that identifies the other also identifies this one."""
        return set(other.ids) <= set(self.ids) and all(
            any(own.same_as(theirs.text) for own in self.identifiers)
            for theirs in other.identifiers
        )

    def saved(self) -> dict[str, Any]:
        """The arguments of `parse`."""
        return {
            "subjects": [identifier.text for identifier in self.identifiers],
            "exclude": [identifier.text for identifier in self.exclude],
            "ids": [f"{store}={owner}" for store, owner in self.ids],
        }


def _parsed(texts: Iterable[str]) -> list[Identifier]:
    return list(dict.fromkeys(map(Identifier.parse, texts)))


def _store_id(text: str) -> tuple[str, str]:
    store, _, owner = (part.strip() for part in text.partition("="))
    if not store or not any(map(str.isalnum, owner)) or "*" in owner:
        raise UsageError(f"--id {text!r} is not STORE=ID.", "Write it like --id crm=cust-4471.")
    return store, owner


def identifiers_of(people: Sequence[Person]) -> list[list[Identifier]]:
    return [person.identifiers for person in people]
