"""A passage with some of it blacked out, and an officer's changes to that."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

WITHHELD, SOMEONE_ELSE = "[withheld]", "[someone else]"
IDENTIFIER, PATH = "[identifier]", "[path]"

_EDGE = " \t\r\n,;:.|\"'"  # stays around what is withheld, so that the rest reads as it did


class Hidden(NamedTuple):
    start: int
    end: int
    label: str  # stands in its place


@dataclass(frozen=True)
class Redacted:
    text: str  # with nothing hidden but secrets, which nobody can restore
    hidden: tuple[Hidden, ...] = ()

    @classmethod
    def of(
        cls, text: str, withheld: Collection[int], masks: Sequence[tuple[Collection[int], str]]
    ) -> Redacted:
        """Each is given by its places in the text. A later mask covers an earlier one."""
        labels = [""] * len(text)
        for places, label in masks:
            for place in places:
                labels[place] = label
        marks = [WITHHELD if place in withheld else "" for place in range(len(text))]
        for start, end, _ in _runs(marks):
            stretch = text[start:end]
            start, end = end - len(stretch.lstrip(_EDGE)), start + len(stretch.rstrip(_EDGE))
            if any(text[place].isalnum() and not labels[place] for place in range(start, end)):
                labels[start:end] = [WITHHELD] * (end - start)
        return cls(text, tuple(_runs(labels)))

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Redacted:
        return cls(plain["text"], tuple(Hidden(*each) for each in plain["hidden"]))

    def plain(self) -> dict[str, Any]:
        return {"text": self.text, "hidden": [list(each) for each in self.hidden]}

    @property
    def sent(self) -> str:
        """Exactly what the person reads. It is empty if nothing but labels would be left."""
        shown = "".join(piece for piece, label in self.pieces() if not label)
        if not any(map(str.isalnum, shown)):
            return ""
        return "".join(label or piece for piece, label in self.pieces())

    @property
    def withholds(self) -> bool:
        """Whether more than a file's path is hidden."""
        return any(each.label != PATH for each in self.hidden)

    def pieces(self) -> Iterator[tuple[str, str]]:
        """All of the text, each piece with the label that hides it, if one does."""
        position = 0
        for start, end, label in self.hidden:
            yield self.text[position:start], ""
            yield self.text[start:end], label
            position = end
        yield self.text[position:], ""

    def has(self, words: str) -> bool:
        return bool(words.strip() and _wherever(words).search(self.text))

    def changed(self, black_out: Sequence[str] = (), restore: Sequence[str] = ()) -> Redacted:
        """Wherever these words stand. Blacking out wins where the two overlap."""
        labels = [label for piece, label in self.pieces() for _ in piece]
        for chosen, label in ((restore, ""), (black_out, WITHHELD)):
            for found in (
                each for words in chosen for each in _wherever(words).finditer(self.text)
            ):
                labels[found.start() : found.end()] = [label] * len(found[0])
        return Redacted(self.text, tuple(_runs(labels)))


def _wherever(words: str) -> re.Pattern[str]:
    """A form or a shell may have changed the line breaks."""
    return re.compile(r"\s+".join(map(re.escape, words.split())))


def _runs(labels: Sequence[str]) -> Iterator[Hidden]:
    start = 0
    for label, run in groupby(labels):
        end = start + len(list(run))
        if label:
            yield Hidden(start, end, label)
        start = end
