"""The object around a value in JSON data, also where it is only quoted in other text."""

from __future__ import annotations

import re
from dataclasses import dataclass

from memcat.passages.sentences import Span

_PERSON_KEY = re.compile(
    r"""["'](?:[\w -]*(?:name|mail|mail_?address|phone|phone_?number|mobile)|tel|owner|person"""
    r"""|user|(?:customer|contact|patient|employee|client|member)(?:_?id)?|user_?id)["']\s*:\s*\Z""",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')(?P<colon>\s*:)?"""
    r"""|(?<=[:,\[])[ ]?(?P<number>-?\d[\d.eE+-]*)|[{}]"""
)
_STRUCTURAL_KEY = re.compile(r"type|role|uuid|parentUuid|session_?[iI]d|cwd|(?:tool_use|call)_id")
_REACH = 8 << 10
_MOST_UNCLOSED = 4  # each such brace is followed as far as the reach goes


@dataclass(frozen=True, slots=True)
class DataObject:
    span: Span
    values: list[Span]  # inside the quotes of strings, at any depth
    numbers: list[Span]
    children: list[Span]  # the objects directly inside it


def object_of(text: str, start: int, end: int) -> DataObject | None:
    """The object that is about the quoted string `text[start:end]`: the one that has it as its
    name or address, or the one that it is the key of."""
    if key := re.compile(r"\s*:\s*(?=[{\[\"])").match(text, end):
        return _value_of_key(text, start, key.end())
    if not _PERSON_KEY.search(text, max(0, start - 80), start):
        return None
    position, unclosed = start, 0
    while unclosed < _MOST_UNCLOSED:
        if (position := text.rfind("{", max(0, start - _REACH), position)) < 0:
            break
        found = _read_object(text, position)
        unclosed += found is None
        if found and (start + 1, end - 1) in found.values:
            return found
    return None


def _value_of_key(text: str, key: int, position: int) -> DataObject | None:
    if text[position] == "{":
        found = _read_object(text, position)
        return found and DataObject(
            (key, found.span[1]), found.values, found.numbers, found.children
        )
    strings = re.compile(r'\[\s*(?:"(?:[^"\\]|\\.)*+"[\s,]*+)*+\]|"(?:[^"\\]|\\.)*+"').match(
        text, position
    )
    if not strings:
        return None
    values = [(t.start() + 1, t.end() - 1) for t in _TOKEN.finditer(text, *strings.span())]
    return DataObject((key, strings.end()), values, [], [])


def _read_object(text: str, start: int) -> DataObject | None:
    values: list[Span] = []
    numbers: list[Span] = []
    children: list[Span] = []
    opened: list[int] = []
    key = ""
    for token in _TOKEN.finditer(text, start, start + 2 * _REACH):
        if token["colon"]:
            key = token["text"][1:-1]
        elif token["text"]:
            if not _STRUCTURAL_KEY.fullmatch(key):
                values.append((token.start() + 1, token.end() - 1))
        elif token["number"]:
            numbers.append(token.span("number"))
        elif token[0] == "{":
            opened.append(token.start())
        else:
            opening = opened.pop()
            if not opened:
                return DataObject((start, token.end()), values, numbers, children)
            if len(opened) == 1:
                children.append((opening, token.end()))
    return None
