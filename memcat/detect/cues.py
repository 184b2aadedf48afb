"""Patterns that cost nothing until a text could match them.

Compiling every rule takes longer than a hook may, so each pattern waits behind a word or a literal.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Generic, TypeVar

Span = tuple[int, int]
T = TypeVar("T")

# A word of prose: not a part of a path, a host or an address.
_WORD = re.compile(r"(?<![\w/@$-])(?<!\w\.)\w[\w-]*+(?![/@]|\.\w)")


class Text:
    """Folded text and its words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.vocabulary = frozenset(_WORD.findall(text))
        self.body = text.rstrip(".")  # or every sentence might hold a host name
        self._known: dict[Cue, bool] = {}

    @cached_property
    def words(self) -> dict[str, list[Span]]:
        index: dict[str, list[Span]] = {}
        for word in _WORD.finditer(self.text):
            index.setdefault(word[0], []).append(word.span())
        return index

    def may_have(self, cue: Cue) -> bool:
        if not cue.first.isdisjoint(self.vocabulary):
            return True
        return bool(cue.needs) and any(map(self.body.__contains__, cue.needs))

    def has(self, cue: Cue) -> bool:
        if cue not in self._known:
            self._known[cue] = self.may_have(cue) and next(cue.spans(self), None) is not None
        return self._known[cue]


class Cue:
    """Can match only in a text with one of the words in `first` or the literals in `needs`."""

    first: frozenset[str] = frozenset()
    needs: tuple[str, ...] = ()

    def spans(self, text: Text) -> Iterator[Span]:
        raise NotImplementedError

    def __or__(self, other: Cue) -> Cue:
        return _either(self, other)


class _Either(Cue):
    def __init__(self, left: Cue, right: Cue) -> None:
        self.cues = left, right
        self.first = left.first | right.first
        self.needs = left.needs + right.needs

    def spans(self, text: Text) -> Iterator[Span]:
        for cue in self.cues:
            if text.may_have(cue):
                yield from cue.spans(text)


_either = cache(_Either)


class Words(Cue):
    """One of the words in `first`, where the pattern `then` follows at once."""

    def __init__(self, first: str, then: str = "") -> None:
        self.first = frozenset(first.split())
        self.then = then

    @cached_property
    def _then(self) -> re.Pattern[str]:
        return re.compile(self.then)

    def spans(self, text: Text) -> Iterator[Span]:
        for word in sorted(self.first & text.vocabulary):
            for start, end in text.words[word]:
                if rest := self._then.match(text.text, end):
                    yield start, rest.end()


class Shape(Cue):
    """A pattern, tried only in a text that holds one of the literals in `needs`."""

    def __init__(self, needs: str, pattern: str = "") -> None:
        self.needs = tuple(needs.split())
        self.pattern = pattern or "|".join(map(re.escape, self.needs))

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        if not self.needs or any(map(text.__contains__, self.needs)):
            yield from self._compiled.finditer(text)

    def spans(self, text: Text) -> Iterator[Span]:
        return (match.span() for match in self.matches(text.text))


class Index(Generic[T]):
    """Rules by the cue that each waits for, so that a text is tried only on the few it may fit."""

    def __init__(self, rules: Iterable[tuple[Cue, T]]) -> None:
        self._rules: list[T] = []
        self._by_word: dict[str, list[int]] = {}
        self._by_literal: dict[str, list[int]] = {}
        for number, (cue, rule) in enumerate(rules):
            self._rules.append(rule)
            for word in cue.first:
                self._by_word.setdefault(word, []).append(number)
            for literal in cue.needs:
                self._by_literal.setdefault(literal, []).append(number)

    def candidates(self, text: Text) -> list[T]:
        numbers: set[int] = set()
        for word in self._by_word.keys() & text.vocabulary:
            numbers.update(self._by_word[word])
        for literal in filter(text.body.__contains__, self._by_literal):
            numbers.update(self._by_literal[literal])
        return [self._rules[number] for number in sorted(numbers)]


def gap(words: int) -> str:
    """A pattern for up to so many words and the spaces around them."""
    return rf",?(?: [^ ]+){{0,{words}}}? [`'\"(]?"
