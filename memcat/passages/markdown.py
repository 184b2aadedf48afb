"""The blocks of a Markdown note, by position."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from memcat.passages.sentences import Span

_FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*\r?\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL
)
_HEADING = re.compile(r"\ufeff? {0,3}(#{1,6})[ \t\xa0]")
_UNDERLINE = re.compile(r" {0,3}(=+|-+)\s*\Z")
_BULLET = re.compile(r"\ufeff?([ \t\xa0]*)(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]")
_FENCE = re.compile(r"[ \t]*(```|~~~)")
_TABLE_RULE = re.compile(r"[\s:-]*+\|[\s|:]*+-[\s|:-]*+\Z")
_RULE = re.compile(r"\s*(?:[-*_=]{3,}|</?[\w-]+>|<!--.*-->)\s*\Z")

LineKind = Literal["front", "code", "blank", "rule", "heading", "row", "bullet", "text"]


@dataclass(frozen=True, slots=True)
class Block:
    kind: LineKind
    own: Span  # the heading, the bullet's own text, the row or the paragraph
    whole: Span  # with the section or the children, and the last line ending


def front_matter(text: str) -> dict[str, str]:
    """Its scalar fields at any depth, read leniently: notes often hold invalid YAML."""
    header = _FRONT_MATTER.match(text)
    pairs = re.findall(r"(?m)^[ \t]*([\w-]+):[ \t]*(\S.*)", header[1]) if header else []
    return {key: value.rstrip().strip("\"'") for key, value in reversed(pairs)}


def body_start(text: str) -> int:
    header = _FRONT_MATTER.match(text)
    return header.end() if header else 0


class Markdown:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = re.findall(r"[^\r\n]*+(?:\r?\r?\n|\r)|[^\r\n]+", text)
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.levels: dict[int, int] = {}  # of the headings, by line
        self.kinds = self._classify()
        self._headings = list(self.levels)
        self._latest: Block | None = None

    @property
    def title(self) -> str:
        """The heading that opens the note and stands over all of it."""
        first = next((n for n, kind in enumerate(self.kinds) if kind not in ("front", "blank")), -1)
        if first in self.levels and self._section_end(first) == len(self.lines):
            return self.lines[first].strip("\ufeff# \t\r\n")
        return ""

    def block_at(self, position: int) -> Block:
        latest = self._latest  # one block may have many hits
        if not (latest and latest.own[0] <= position < latest.own[1]):
            latest = self._latest = self._find_block(position)
        return latest

    def _find_block(self, position: int) -> Block:
        line = min(bisect_right(self.starts, position), len(self.lines)) - 1
        kind = self.kinds[line]
        if kind == "heading":
            return self._block(kind, line, line + 1, self._section_end(line))
        if kind not in ("bullet", "text"):
            return self._block(kind, line, line + 1, line + 1)
        first = line
        while self.kinds[first] == "text" and first and self._continues(first):
            first -= 1
        own_end = line + 1
        while (
            own_end < len(self.lines) and self.kinds[own_end] == "text" and self._continues(own_end)
        ):
            own_end += 1
        if self.kinds[first] == "bullet":
            return self._block("bullet", first, own_end, self._children_end(first, own_end))
        return self._block("text", first, own_end, self._introduced_end(first, own_end))

    def block_after(self, block: Block) -> Block | None:
        line = bisect_right(self.starts, block.whole[1]) - 1
        while line < len(self.lines) and self.kinds[line] == "blank":
            line += 1
        return self.block_at(self.starts[line]) if line < len(self.lines) else None

    def sections(self) -> list[tuple[int, Span]]:
        """Each heading's level, and its section."""
        return [
            (level, self.block_at(self.starts[line]).whole) for line, level in self.levels.items()
        ]

    def _block(self, kind: LineKind, first: int, own_end: int, end: int) -> Block:
        stands_apart = first == 0 or self.kinds[first - 1] in ("blank", "front")
        if kind == "text" and stands_apart and self.kinds[end : end + 1] == ["blank"]:
            end += 1  # or two empty lines would be left
        start = self.starts[first] + self.lines[first].startswith("\ufeff")
        return Block(kind, (start, self.starts[own_end]), (start, self.starts[end]))

    def _continues(self, line: int) -> bool:
        """Whether a line of text belongs to the paragraph or bullet on the line above."""
        if self.kinds[line - 1] == "bullet":
            return self.lines[line][0] in " \t" or self.lines[line][0].islower()
        return self.kinds[line - 1] == "text"

    def _section_end(self, heading: int) -> int:
        for index in range(bisect_right(self._headings, heading), len(self._headings)):
            if self.levels[self._headings[index]] <= self.levels[heading]:
                return self._headings[index]
        return len(self.lines)

    def _children_end(self, bullet: int, end: int) -> int:
        for line in range(end, len(self.lines)):
            if self.kinds[line] != "blank":
                if self._indent(line) <= self._indent(bullet):
                    break
                end = line + 1
        return end

    def _introduced_end(self, first: int, end: int) -> int:
        """A label such as `**Ann Lee:**` takes the list under it, as a heading would."""
        label = self.lines[first].strip()
        is_label = label.rstrip("*_").endswith(":") or (label[:2] == label[-2:] == "**")
        line = end + (self.kinds[end : end + 1] == ["blank"])
        if end - first == 1 and is_label:
            while self.kinds[line : line + 1] == ["bullet"]:
                line = end = self._children_end(line, line + 1)
        return end

    def _indent(self, line: int) -> int:
        expanded = self.lines[line].expandtabs(4)
        return len(expanded) - len(expanded.lstrip())

    def _classify(self) -> list[LineKind]:
        kinds: list[LineKind] = []
        header_end, fence = body_start(self.text), ""
        for number, line in enumerate(self.lines):
            above = kinds[-1] if kinds else "blank"
            opening = _FENCE.match(line)
            kind: LineKind = "text"
            if self.starts[number] < header_end:
                kind = "front"
            elif fence or opening:
                kind = "code"
                if opening and fence in ("", opening[1]):
                    fence = "" if fence else opening[1]
            elif not line.strip():
                kind = "blank"
            elif heading := _HEADING.match(line):
                kind, self.levels[number] = "heading", len(heading[1])
            elif above == "text" and kinds[-2:-1] != ["text"] and _UNDERLINE.match(line):
                kind, kinds[-1], self.levels[number - 1] = "rule", "heading", 1 + ("-" in line)
            elif _RULE.match(line):
                kind = "rule"
            elif (
                line.lstrip().startswith("|")
                or (above == "row" and "|" in line)
                or ("|" in line and _TABLE_RULE.match(line))
            ):
                kind = "row"
            elif _BULLET.match(line):
                kind = "bullet"
            kinds.append(kind)
        return kinds
