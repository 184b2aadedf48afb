"""Reads byte patterns into steps: each takes one byte of a class, and names those that may follow.

Sets of steps and classes of bytes are both integers, with a bit for each member.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

ANY_BYTE = (1 << 256) - 1
_TOKEN = re.compile(r"\[\^?+(?:[^][\\]++|\\.)++\]|\(\?(?:-i)?:|\{\d+,\d+\}|\\x..|\\.|.", re.DOTALL)
_MEMBER = re.compile(r"(\\x..|\\.|.)(?:-(\\x..|\\.|.))?", re.DOTALL)
_CONTROLS = {r"\t": 9, r"\n": 10, r"\r": 13}
_CAPITALS = ((1 << 26) - 1) << ord("A")


class UnknownSyntax(ValueError):
    """The pattern has more than classes, groups, choices and greedy repeats."""


class _Piece(NamedTuple):
    first: int = 0
    last: int = 0
    may_be_empty: bool = True


class Steps:
    """The position automaton of the patterns that are the keys of `tags`."""

    def __init__(self, tags: Mapping[str, Any]) -> None:
        self.classes: list[int] = []
        self.following: list[int] = []
        self.patterns: list[range] = []  # the steps of each, numbered as they are written
        self.first = 0
        self.last_by_tag: dict[Any, int] = {}
        for pattern, tag in tags.items():
            self._tokens = [*_TOKEN.findall(pattern), ")"]
            start = len(self.classes)
            piece, end = self._choice(0, ignore_case=True)
            if piece.may_be_empty or end != len(self._tokens):
                raise UnknownSyntax(pattern)
            self.patterns.append(range(start, len(self.classes)))
            self.first |= piece.first
            self.last_by_tag[tag] = self.last_by_tag.get(tag, 0) | piece.last
        self.last: int = reduce(or_, self.last_by_tag.values(), 0)
        self._by_class: dict[int, int] = {}
        for step, byte_class in enumerate(self.classes):
            self._by_class[byte_class] = self._by_class.get(byte_class, 0) | 1 << step

    def taking(self, byte: int) -> int:
        return sum(steps for byte_class, steps in self._by_class.items() if byte_class >> byte & 1)

    def after(self, steps: int) -> int:
        return reduce(or_, (self.following[step] for step in members(steps)), 0)

    def bytes_of(self, steps: int) -> int:
        return reduce(or_, (self.classes[step] for step in members(steps)), 0)

    def _choice(self, at: int, ignore_case: bool) -> tuple[_Piece, int]:
        """From the token `at` to just past the bracket that closes its group."""
        choice, branch = _Piece(may_be_empty=False), _Piece()
        while at < len(self._tokens):
            if (token := self._tokens[at]) not in "|)":
                piece, at = self._repeated(at, ignore_case)
                branch = self._joined(branch, piece)
                continue
            choice, branch, at = _Piece._make(map(or_, choice, branch)), _Piece(), at + 1
            if token == ")":
                return choice, at
        raise UnknownSyntax("".join(self._tokens))

    def _repeated(self, at: int, ignore_case: bool) -> tuple[_Piece, int]:
        piece, end = self._single(at, ignore_case)
        mark = self._tokens[end] if end < len(self._tokens) else ")"
        if mark in ("*", "+", "?"):
            if mark != "?":
                self._joined(piece, piece)
            return piece._replace(may_be_empty=piece.may_be_empty or mark != "+"), end + 1
        if mark[0] != "{" or mark == "{":
            return piece, end
        least, most = map(int, mark[1:-1].split(","))
        copies = [piece, *(self._single(at, ignore_case)[0] for _ in range(most - 1))]
        whole = _Piece()
        for count in reversed(range(most)):
            whole = self._joined(copies[count], whole)
            whole = whole._replace(may_be_empty=whole.may_be_empty or count >= least)
        return whole, end + 1

    def _single(self, at: int, ignore_case: bool) -> tuple[_Piece, int]:
        token = self._tokens[at]
        if token in ("(?:", "(?-i:"):
            return self._choice(at + 1, ignore_case and token == "(?:")
        step = 1 << len(self.classes)
        self.classes.append(_class_of(token, ignore_case))
        self.following.append(0)
        return _Piece(step, step, False), at + 1

    def _joined(self, one: _Piece, other: _Piece) -> _Piece:
        for step in members(one.last):
            self.following[step] |= other.first
        return _Piece(
            one.first | other.first if one.may_be_empty else one.first,
            one.last | other.last if other.may_be_empty else other.last,
            one.may_be_empty and other.may_be_empty,
        )


def members(bits: int) -> Iterator[int]:
    while bits:
        highest = bits.bit_length() - 1
        bits ^= 1 << highest
        yield highest


@cache
def _class_of(token: str, ignore_case: bool) -> int:
    if token == ".":
        return ANY_BYTE
    if token in "(){[*+?^$" or token[0] == "{":
        raise UnknownSyntax(token)
    negated = token.startswith("[^")
    listed = token[1 + negated : -1] if token[0] == "[" else token
    found = 0
    for low, high in _MEMBER.findall(listed):
        found |= (2 << _byte_of(high or low)) - (1 << _byte_of(low))
    if ignore_case:
        found |= (found & _CAPITALS) << 32 | (found >> 32) & _CAPITALS
    return found ^ ANY_BYTE if negated else found


def _byte_of(written: str) -> int:
    if len(written) == 4:
        return int(written[2:], 16)
    if written in _CONTROLS:
        return _CONTROLS[written]
    if not written.isascii() or written[1:].isalnum():
        raise UnknownSyntax(written)
    return ord(written[-1])
