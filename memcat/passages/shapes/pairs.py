"""Records that are one line of `key=value` pairs, as logs have them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from memcat.passages.model import Style
from memcat.passages.shapes.brackets import LITERAL
from memcat.passages.shapes.labels import is_about_people
from memcat.passages.shapes.tree import Node, after_line, group, lines_of, paragraphs_with, trimmed
from memcat.subject import Match

_KEY = r"[^\W\d][\w.-]*+"
_PAIR = re.compile(
    rf"""(?<![^\s;|])(?P<key>{_KEY})=(?:"(?P<double>(?:[^"\\]|\\.)*+)"?|'(?P<single>[^']*+)'?"""
    rf"""|(?P<bare>[^\s;|,]++(?:[ ](?!{_KEY}=)[A-ZÀ-Þ\d][^\s;|,=]*+)*+))"""
)
_LOG_LINE = re.compile(r"\W?(?:\d|[A-Z]{3,}\b|[A-Za-z]+ +\d)")


def records(string: str, style: Style, matches: Sequence[Match]) -> Iterator[Node]:
    if "=" not in string or style == "code":
        return
    lines = (line for span in paragraphs_with(string, matches) for line in lines_of(string, *span))
    for start, end in lines:
        pairs = list(_PAIR.finditer(string, start, end))
        if not pairs or not any(is_about_people(pair["key"]) for pair in pairs):
            continue
        is_all_pairs = len(pairs) > 1 and not string[start : pairs[0].start()].strip(" -*")
        if not (is_all_pairs or len(pairs) > 2 or _LOG_LINE.match(string, start, end)):
            continue
        fields, position = [], start
        for pair in pairs:
            fields += _words(string, position, pair.start())
            fields.append(_field(pair))
            position = pair.end()
        record = group("object", fields + _words(string, position, end))
        record.lines = (start, after_line(string, end))
        yield record


def _field(pair: re.Match[str]) -> Node:
    node = Node("value", pair.span(pair.lastgroup or 0), pair["key"], pair.span("key"), "quoted")
    if pair["bare"]:
        node.form = "literal" if LITERAL.fullmatch(pair["bare"]) else "bare"
    return node


def _words(string: str, start: int, end: int) -> list[Node]:
    if not string[start:end].strip(" ,;|\t-*"):
        return []
    return [Node("value", trimmed(string, start, end), is_prose=True)]
