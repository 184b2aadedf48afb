"""Text with its escapes or line prefixes taken off, which knows where it came from."""

from __future__ import annotations

import html
import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace

from memcat.passages.model import Edit, Passage, Span
from memcat.passages.patterns import regex
from memcat.passages.shapes.tree import Node
from memcat.subject import Match

_BACKSLASH = regex(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\[\"'\\/bfnrt]"
)
_ENTITY = regex(r"&#?\w{1,8};")
# What a file viewer, grep, a diff and a quoted reply put before each line.
_PREFIXES = (
    regex(r"(?m)^ *\d+(?:→|\t)"),
    regex(r"(?m)^(?:[\w./~-]{1,200}\.\w{1,6}(?::\d+:|-\d+-|:(?!\d))|L?\d+(?::(?!\d\d\b)|-(?!\d)))"),
    regex(r"(?m)^> ?"),
)
_HUNK = regex(r"(?m)^@@ .*@@")
_DIFF_MARK = regex(r"(?m)^(?!\+\+\+ |--- )[-+ ]")


class Unwrapped:
    def __init__(self, outer: str, span: Span, changes: Iterable[Edit]) -> None:
        pieces: list[str] = []
        self._inner, self._outer = [0], [span[0]]
        for start, end, replacement in changes:
            pieces += [outer[self._outer[-1] : start], replacement]
            self._inner.append(self._inner[-1] + start - self._outer[-1] + len(replacement))
            self._outer.append(end)
        self.string = "".join([*pieces, outer[self._outer[-1] : span[1]]])

    def outward(self, position: int) -> int:
        index = bisect_right(self._inner, position) - 1
        return self._outer[index] + position - self._inner[index]

    def inward(self, match: Match) -> Match | None:
        """None if the match lies in what was taken off."""
        index = bisect_right(self._outer, match.start) - 1
        start = self._inner[index] + match.start - self._outer[index]
        index = bisect_right(self._outer, match.end) - 1
        end = self._inner[index] + match.end - self._outer[index]
        if self.outward(start) != match.start:
            return None
        return replace(match, start=start, end=end)

    def restored(self, passage: Passage) -> Passage:
        """A passage of this text, as one of the text around it."""
        match = passage.match
        return replace(
            passage,
            span=(self.outward(passage.span[0]), self.outward(passage.span[1])),
            edits=self._edits(passage.edits),
            shared=self._edits(passage.shared),
            match=replace(match, start=self.outward(match.start), end=self.outward(match.end)),
        )

    def _edits(self, edits: list[Edit]) -> list[Edit]:
        return [Edit(self.outward(start), self.outward(end), new) for start, end, new in edits]


def unescaped(string: str, value: Node) -> Unwrapped:
    def changes(pattern: re.Pattern[str], meaning: Callable[[str], str]) -> Unwrapped:
        found = pattern.finditer(string, *value.span)
        return Unwrapped(
            string, value.span, (Edit(*each.span(), meaning(each[0])) for each in found)
        )

    if value.form == "quoted":
        return changes(_BACKSLASH, _unescape)
    if value.form == "markup":
        return changes(_ENTITY, html.unescape)
    if value.form == "doubled":
        quote = string[value.span[0] - 1]
        return changes(re.compile(quote * 2), lambda _: quote)
    return Unwrapped(string, value.span, [])


def _unescape(escape: str) -> str:
    return "'" if escape == "\\'" else str(json.loads(f'"{escape}"'))


def without_line_prefixes(string: str) -> Unwrapped | None:
    """None unless most lines have the same kind of prefix."""
    lines = string.count("\n") + 1
    patterns = [*_PREFIXES, _DIFF_MARK] if "@@ " in string and _HUNK.search(string) else _PREFIXES
    for pattern in patterns:
        found = [Edit(*each.span(), "") for each in pattern.finditer(string)]
        if (
            found
            and (2 * len(found) >= lines or pattern is _DIFF_MARK)
            and not _is_column(string, found)
        ):
            return Unwrapped(string, (0, len(string)), found)
    return None


def _is_column(string: str, prefixes: list[Edit]) -> bool:
    """Whether the numbers are the first column of a table with tabs, under its title."""
    first = prefixes[0]
    above = string[string.rfind("\n", 0, max(first.start - 1, 0)) + 1 : first.start]
    return string[first.end - 1] == "\t" and ("\t" in above or above.startswith("COPY "))
