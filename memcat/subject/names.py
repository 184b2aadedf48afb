"""Taking a name apart into given name, middle names and surname."""

import re
from dataclasses import dataclass
from itertools import takewhile

from memcat.subject.decoding import compose
from memcat.subject.letters import fold, is_letter
from memcat.subject.vocabulary import PARTICLES, SUFFIXES, TITLES


@dataclass(frozen=True)
class Name:
    """Each part is a tuple of words: `Jean-Luc` has two, and so have `O'Brien` and `van Dam`."""

    given: tuple[str, ...]
    middle: tuple[str, ...] = ()
    surname: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return self.given + self.middle + self.surname

    @property
    def particles(self) -> tuple[str, ...]:
        """The `van der` that starts a surname."""
        return tuple(takewhile(lambda word: word.lower() in PARTICLES, self.surname[:-1]))

    @property
    def bare_surname(self) -> tuple[str, ...]:
        return self.surname[len(self.particles) :]


def split_name(text: str) -> Name:
    sections = [_groups(section) for section in re.split("[,，]", compose(text))]
    sections = [groups for groups in sections if groups] or [[(text,)]]
    while len(sections) > 1 and all(_is_in(group, SUFFIXES) for group in sections[-1]):
        if len(sections) == 2 and len(sections[0]) == 1:
            break
        sections.pop()
    if len(sections) > 1:
        given = _without_title([group for groups in sections[1:] for group in groups], keep=1)
        surname = _without_title(sections[0], keep=1)
        while len(given) > 1 and _is_in(given[-1], PARTICLES):  # Beek, Ludwig van
            surname = [given.pop(), *surname]
        return Name(given[0], sum(given[1:], ()), sum(surname, ()))
    groups = _without_title(sections[0], keep=2)
    while len(groups) > 2 and _is_in(groups[-1], SUFFIXES):
        groups.pop()
    if len(groups) == 1:
        return Name(groups[0])
    surname_at = len(groups) - 1
    while surname_at > 1 and _is_in(groups[surname_at - 1], PARTICLES):
        surname_at -= 1
    return Name(groups[0], sum(groups[1:surname_at], ()), sum(groups[surname_at:], ()))


def _groups(section: str) -> list[tuple[str, ...]]:
    groups = []
    for group in re.split(r"[\s・·]+", section):
        kept = (char if fold(char).isalnum() or is_letter(fold(char)) else " " for char in group)
        if words := tuple("".join(kept).split()):
            groups.append(words)
    return groups


def _is_in(group: tuple[str, ...], vocabulary: frozenset[str]) -> bool:
    return "".join(group).lower() in vocabulary


def _without_title(groups: list[tuple[str, ...]], keep: int) -> list[tuple[str, ...]]:
    while len(groups) > keep and _is_in(groups[0], TITLES):
        groups = groups[1:]
    return groups
