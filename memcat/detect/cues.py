"""Patterns that cost nothing until a text could match them.

Compiling every rule takes longer than a hook may, so each pattern waits behind a word or a literal.
Each has a bit, and one pass over a text sets the bits of those that it could match.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import count

Span = tuple[int, int]

_BITS = (1 << place for place in count())
_BITS_BY_WORD: dict[str, int] = {}
_BITS_BY_LITERAL: dict[str, int] = {}

# A word of prose: not a part of a path, a host or an address.
_WORD = re.compile(r"(?<![\w/@$-])(?<!\w\.)\w[\w-]*+(?![/@]|\.\w)")


class Text:
    """Folded text and its words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._known: dict[Cue, bool] = {}
        self.bits = 0
        for word in _BITS_BY_WORD.keys() & _WORD.findall(text):
            self.bits |= _BITS_BY_WORD[word]
        body = text.rstrip(".")  # or every sentence might hold a host name
        for literal in filter(body.__contains__, _BITS_BY_LITERAL):
            self.bits |= _BITS_BY_LITERAL[literal]

    @cached_property
    def words(self) -> dict[str, list[Span]]:
        index: dict[str, list[Span]] = {}
        for word in _WORD.finditer(self.text):
            index.setdefault(word[0], []).append(word.span())
        return index

    def may_have(self, cue: Cue) -> bool:
        return bool(self.bits & cue.bits)

    def has(self, cue: Cue) -> bool:
        if not self.bits & cue.bits:
            return False
        if cue not in self._known:
            self._known[cue] = any(cue.spans(self))
        return self._known[cue]


class Cue:
    """Can match only in a text that shares a bit with it. Make cues once, at import."""

    bits: int

    def spans(self, text: Text) -> Iterator[Span]:
        raise NotImplementedError

    def __or__(self, other: Cue) -> Cue:
        return _either(self, other)

    def then(self, other: Cue, within: int) -> Cue:
        """This, and after at most so many words the other."""
        return _Then(self, other, within)


class _Either(Cue):
    def __init__(self, left: Cue, right: Cue) -> None:
        self.cues = left, right
        self.bits = left.bits | right.bits

    def spans(self, text: Text) -> Iterator[Span]:
        for cue in self.cues:
            if text.may_have(cue):
                yield from cue.spans(text)


_either = cache(_Either)


class _Then(Cue):
    def __init__(self, left: Cue, right: Cue, within: int) -> None:
        self.left, self.right, self.within = left, right, within
        self.bits = left.bits

    def spans(self, text: Text) -> Iterator[Span]:
        if text.may_have(self.right) and text.has(self.left) and text.has(self.right):
            rights = list(self.right.spans(text))
            for start, end in self.left.spans(text):
                for after, last in rights:
                    between = text.text[end:after]
                    if (
                        after >= end
                        and between.count(" ") <= self.within + 1
                        and ";" not in between
                    ):
                        yield start, last


class Words(Cue):
    """One of the words in `first`, where the pattern `rest` follows at once."""

    def __init__(self, first: str, rest: str = "") -> None:
        self.first = first.split()
        self.bits = _register(self.first, _BITS_BY_WORD)
        self.rest = rest

    @cached_property
    def _rest(self) -> re.Pattern[str]:
        return re.compile(self.rest)

    def spans(self, text: Text) -> Iterator[Span]:
        for word in sorted(text.words.keys() & self.first):
            for start, end in text.words[word]:
                if rest := self._rest.match(text.text, end):
                    yield start, rest.end()


class Verbs(Words):
    """As `Words`, in every regular form. Forms that no one spells do no harm."""

    def __init__(self, first: str, rest: str = "") -> None:
        super().__init__(" ".join(map(_forms, first.split())), rest)


def _forms(verb: str) -> str:
    if verb[-1] == "e":
        return f"{verb} {verb}s {verb}d {verb[:-1]}ing"
    if verb[-1] == "y" and verb[-2] not in "aeo":
        return f"{verb} {verb[:-1]}ies {verb[:-1]}ied {verb}ing"
    doubled = f" {verb}{verb[-1]}ed {verb}{verb[-1]}ing" if verb[-1] in "bgnprt" else ""
    return f"{verb} {verb}{'es' if verb[-1] in 'hsxo' else 's'} {verb}ed {verb}ing{doubled}"


class Shape(Cue):
    """A pattern, tried only in a text that holds one of the literals in `needs`."""

    def __init__(self, needs: str, pattern: str = "") -> None:
        self.needs = needs.split()
        self.bits = _register(self.needs, _BITS_BY_LITERAL)
        self.pattern = pattern

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern or "|".join(map(re.escape, self.needs)))

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        is_possible = not self.needs or any(map(text.__contains__, self.needs))
        return self._compiled.finditer(text) if is_possible else iter(())

    def spans(self, text: Text) -> Iterator[Span]:
        return (match.span() for match in self.matches(text.text))


def _register(keys: list[str], table: dict[str, int]) -> int:
    bit = next(_BITS)
    for key in keys:
        table[key] = table.get(key, 0) | bit
    return bit


def gap(words: int) -> str:
    """A pattern for up to so many words and the spaces around them."""
    return rf",?(?: [^ ]+){{0,{words}}}? [`'\"(]?"
