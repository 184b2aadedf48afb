"""Whom a request is about. The server checks this at intake, and each laptop checks it again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from memcat.fleet.messages import MOST_IDENTIFIERS
from memcat.model import UsageError
from memcat.subject.masking import Mask
from memcat.subject.person import Person

_PATH_OR_COMMAND = re.compile(
    r"^[/\\~.$%-]|^[A-Za-z]:[\\/]|\.\.[\\/]|[`;<>]|\$[({]|&&|\|\||\s[/~-]\S"
)
_BETTER = "Give the person's full name, address, phone number or id."


class Requester(Person):
    @classmethod
    def checked(
        cls, subjects: Sequence[str], namesakes: Sequence[str] = (), ids: Sequence[str] = ()
    ) -> Requester:
        """Nobody at a laptop looks at the plan, so a subject that is too short is never allowed."""
        if not subjects or max(map(len, (subjects, namesakes, ids))) > MOST_IDENTIFIERS:
            raise UsageError(f"A request takes 1 to {MOST_IDENTIFIERS} subjects.", _BETTER)
        person = Person.parse(subjects, namesakes, ids)
        if any(_PATH_OR_COMMAND.search(each.text) for each in person.identifiers + person.exclude):
            message = "A request carries only identifiers, never a path or a command."
            raise UsageError(message, _BETTER)
        if any(identifier.too_short for identifier in person.identifiers):
            raise UsageError("A subject is so short that it would match other people.", _BETTER)
        return cls(person.identifiers, person.exclude, person.ids)

    def plain(self) -> dict[str, list[str]]:
        """The arguments of `checked`."""
        saved = self.saved()
        return {"subjects": saved["subjects"], "namesakes": saved["exclude"], "ids": saved["ids"]}

    def amended(
        self, subjects: Sequence[str], drop: Sequence[str], namesakes: Sequence[str]
    ) -> Requester:
        """`drop` goes first, so that one amendment can correct a spelling."""
        present = self.identifiers + self.exclude
        gone = set()
        for written in drop:
            exact = [each for each in present if each.text == written.strip()]
            if not (meant := exact or [each for each in present if each.same_as(written)]):
                raise UsageError("An identifier to drop is not one of the request's.", "Check it.")
            gone.update(meant)
        own = [each.text for each in self.identifiers if each not in gone]
        others = [each.text for each in self.exclude if each not in gone]
        return Requester.checked([*own, *subjects], [*others, *namesakes], self.plain()["ids"])

    def is_one_of(self, identifiers: Iterable[str]) -> bool:
        """Whether any of these is one of the person's, in whatever spelling."""
        return any(own.same_as(text) for text in identifiers for own in self.identifiers)

    def is_same_as(self, other: Requester) -> bool:
        """One shared identifier is enough."""
        return (
            self.is_one_of(each.text for each in other.identifiers)
            or other.is_one_of(each.text for each in self.identifiers)
            or bool(set(self.ids) & set(other.ids))
        )

    @cached_property
    def mask(self) -> Mask:
        """For all that outlives the request, such as an officer's reason or a laptop's name."""
        return Mask([self])
