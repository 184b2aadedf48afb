"""What the rules for names, addresses, phone numbers and ids have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from memcat.subject.decoding import Decoded
from memcat.subject.match.context import Window, is_accident
from memcat.subject.prefilter.terms import Terms

Certainty = Literal["certain", "possible"]
#: Which short name a match is, if it is one.
Part = Literal["", "given", "surname", "nickname", "initials"]
Span = tuple[int, int]

_LONGEST_MATCH = 4096
NEVER = re.compile("(?!)")


class Found(NamedTuple):
    """A match in decoded offsets."""

    start: int
    end: int
    certainty: Certainty = "certain"
    rule: str = "exact"
    part: Part = ""


class Rule(ABC):
    """Finds one identifier in decoded text. Patterns compile on first use."""

    #: Folded strings. Every match holds one of them, with or without accents.
    keys: Sequence[str] = ()
    #: The same for a text's digits, with all else left out.
    digit_keys: Sequence[str] = ()
    #: In place of a key, a lone name may hold one of these, as `Window.capitalised` has them.
    capitalised_keys: Sequence[str] = ()

    @abstractmethod
    def find(self, window: Window) -> Iterator[Found]:
        """Every match, overlapping or not."""

    @abstractmethod
    def is_whole(self, folded: str) -> bool:
        """Whether `folded` is the identifier and nothing else."""

    @abstractmethod
    def cores(self, folded: str) -> Iterable[re.Pattern[str]]:
        """One of these occurs in every match but a lone name, whatever stands around it."""

    @abstractmethod
    def terms(self) -> Terms:
        """What raw bytes hold wherever a core matches their decoded text."""

    def lone_terms(self) -> Terms:
        """What they hold at a lone name."""
        return Terms()

    def may_match(self, decoded: Decoded) -> bool:
        """The test for raw bytes, where a cell's or a string's edges cannot be seen."""
        return any(
            not is_accident(decoded.text, *found.span())
            for core in self.cores(decoded.folded)
            for found in occurrences(core, decoded.folded)
        )


def occurrences(
    pattern: re.Pattern[str], text: str, within: Sequence[Span] = ()
) -> Iterator[re.Match[str]]:
    """Like `finditer`, but a candidate that gets rejected cannot hide one that it overlaps."""
    if pattern is NEVER:
        return
    for position, end in within or [(0, len(text))]:
        while position < end and (found := pattern.search(text, position, end)):
            yield found
            position = found.start() + 1


def around_keys(keys: Iterable[str], window: Window) -> list[Span]:
    """The stretches that hold every match of a name, which has no empty line in it."""
    text = window.decoded.folded
    stretches: list[Span] = []
    gap = -1  # the next empty line
    for at in sorted(at for key in keys for at in window.places_of(key)):
        start = max(at - _LONGEST_MATCH, 0)
        if gap < at:
            start = max(text.rfind("\n\n", start, at), start)
            gap = text.find("\n\n", at) % (len(text) + 1)  # without one, the end
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, min(at + _LONGEST_MATCH, gap)))
    return stretches


def prefixes(units: Sequence[str], shortest: int) -> str:
    """A pattern for the first `shortest` or more of `units`."""
    rest = "".join(f"(?:{unit}" for unit in units[shortest:]) + ")?" * len(units[shortest:])
    return "".join(units[:shortest]) + rest
