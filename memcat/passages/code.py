"""The strings, comments and settings' values in a line of code, in which prose may stand."""

from __future__ import annotations

import re

from memcat.passages.model import Span

_STRING_OR_COMMENT = re.compile(
    r'"((?:[^"\\]|\\.)*+)"|\'([^\']*+)\'|(?:#|//|/\*)\s*+((?:\s*+(?!\*/)\S)*+)(?:\s*\*/)?|\\["\']'
)
_SETTING = re.compile(r"\s*+(?:- )?[\w-]++:[ \t]++(?![\"'\[{])")


def literals_in(string: str, line: Span) -> list[Span]:
    """In order, and without their quotes or comment signs."""
    if setting := _SETTING.match(string, *line):
        return [(setting.end(), line[1])]
    tokens = _STRING_OR_COMMENT.finditer(string, *line)
    return [token.span(token.lastindex) for token in tokens if token.lastindex]
