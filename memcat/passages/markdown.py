"""The blocks of a Markdown note, by position."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

from memcat.passages.sentences import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*\r?\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL
)
_BULLET = re.compile(r"[\ufeff \t\xa0>]*+(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]")
_MARGIN = re.compile(r"\ufeff?(?: {0,3}> ?)*+([ \t\xa0]*)")
_LONE_TAG = re.compile(r"\s*+(?:</?(?!pre|script|style)[\w-]+(?: [^<>]*+)?>|<!--.*-->)\s*\Z")
_VERBATIM_HTML = re.compile(r"\s*<(?:!--|pre|script|style)", re.IGNORECASE)
_WINDOW = 200  # lines parsed at once, since the parser's tokens are many times the text's size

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
        self.kinds: list[LineKind] = ["text"] * len(self.lines)
        self._paragraphs: set[int] = set()  # their first lines
        self._limits: dict[int, int] = {}  # where the quote or bullet around a heading ends
        self._classify()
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

    def blocks_under(self, block: Block) -> Iterator[Block]:
        """Those directly in a heading's section, or under a bullet or a label."""
        position = block.own[1]
        while position < block.whole[1]:
            child = self.block_at(position)
            position = child.whole[1]
            if child.kind != "blank":
                yield child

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
        return self.kinds[line - 1] == "text" and line not in self._paragraphs

    def _section_end(self, heading: int) -> int:
        limit = self._limits.get(heading, len(self.lines))
        for index in range(bisect_right(self._headings, heading), len(self._headings)):
            line = self._headings[index]
            is_beside = self._limits.get(line, limit) == limit
            if line >= limit or (is_beside and self.levels[line] <= self.levels[heading]):
                return min(line, limit)
        return limit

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
        margin = _MARGIN.match(self.lines[line])
        return len(margin[1].expandtabs(4)) if margin else 0

    def _classify(self) -> None:
        body = bisect_right(self.starts, body_start(self.text)) - 1
        self.kinds[:body] = ["front"] * body
        for token, first, end, limit in _blocks(self.lines, body):
            self._mark(token, first, end)
            if token.type == "heading_open" and limit is not None:
                self._limits[first] = limit
        for number in range(body, len(self.lines)):
            if self.kinds[number] == "text":
                self.kinds[number] = _loose_kind(self.lines[number])

    def _mark(self, token: Token, first: int, end: int) -> None:
        line = self.lines[first]
        if token.type == "heading_open":
            if end - first > 1:
                self.kinds[end - 1] = "rule"
            if end - first <= 2:  # a longer paragraph over dashes was not meant as a heading
                self.kinds[first], self.levels[first] = "heading", int(token.tag[1])
        elif token.type == "hr":
            self.kinds[first] = "rule"
        elif token.type == "table_open":
            for number in range(first, end):
                if "|" in self.lines[number]:
                    self.kinds[number] = "row"
        elif token.type == "paragraph_open":
            self._paragraphs.add(first)
        elif (
            token.type == "fence"
            or (token.type == "code_block" and not _BULLET.match(line))
            or (token.type == "html_block" and _VERBATIM_HTML.match(line))
        ):
            self.kinds[first:end] = ["code"] * (end - first)


def _loose_kind(line: str) -> LineKind:
    """Notes are not strict: they have `•` for a bullet, and rows with no head."""
    if not line.strip("> \t\r\n\xa0"):
        return "blank"
    if _LONE_TAG.match(line) or line.strip() == "§":  # some agents part their entries with it
        return "rule"
    if line.lstrip().startswith("|"):
        return "row"
    return "bullet" if _BULLET.match(line) else "text"


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])


def _blocks(lines: list[str], start: int) -> Iterator[tuple[Token, int, int, int | None]]:
    """Each token with its first line, its end, and the end of the quote or item around it."""
    size = _WINDOW
    while start < len(lines):
        tokens = _parser().parse("".join(map(_for_parser, lines[start : start + size])))
        placed = [
            (token, start + token.map[0], start + token.map[1]) for token in tokens if token.map
        ]
        resume = start + size
        if resume < len(lines):
            # The last block may go on past the window, so the next window begins with it.
            outermost = (first for token, first, _ in placed if _is_outermost(token))
            resume = max(outermost, default=resume)
        ends: dict[int, int] = {}
        for token, first, end in placed:
            ends[token.level] = end
            if first < resume:
                yield token, first, end, ends.get(token.level - 1)
        size = _WINDOW if resume > start else 2 * size
        start = resume


def _is_outermost(token: Token) -> bool:
    return token.level == 0 or (token.level == 1 and token.type == "list_item_open")


def _for_parser(line: str) -> str:
    """A tag on its own line, which agents wrap Markdown in, would hide the lines under it."""
    if _LONE_TAG.match(line):
        return "\n"
    return line.lstrip("\ufeff").rstrip("\r\n").replace("\xa0", " ") + "\n"
