"""The edits that take fields out of a record and leave its syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from memcat.passages.model import ERASED, ERASED_WORD, Edit, Text
from memcat.passages.patterns import regex
from memcat.passages.shapes.tree import Node

# What a program needs to read the record, and what says nothing about anybody.
_STRUCTURE = regex(
    r"_{0,2}type(?:name)?|role|object|uuid|parentUuid|session_?[iI]d|cwd|(?:tool_use|tool_call|call)_id"
)
_TAG = regex(r"[\w./:-]*")
_BLANK = regex(rf"\s*(?:{re.escape(ERASED)}|{ERASED_WORD})?\s*")
_BLANK_LITERAL = regex(r"0|(?i:false)|1970-01-01")
_FALSE = {"true": "false", "True": "False", "TRUE": "FALSE"}


def parts_of(node: Node, stays: Callable[[Node], bool]) -> tuple[list[Node], list[Node]]:
    """The nodes that go with this one, and the outermost of those in it that stay."""
    going, staying, waiting = [], [], [node]
    while waiting:
        current = waiting.pop()
        if current is not node and stays(current):
            staying.append(current)
        else:
            going.append(current)
            waiting += reversed(current.children)
    return going, staying


def edits_for(text: Text, going: list[Node], staying: list[Node]) -> list[Edit]:
    """A note loses whole lines where it can. Anywhere else, each value is replaced."""
    holds_others: set[Node] = set()
    for node in staying:
        holder = (
            node.parent if node.lines or not (node.parent and node.parent.kind == "row") else None
        )
        while holder and holder not in holds_others:
            holds_others.add(holder)
            holder = holder.parent
    edits, removed_to = [], 0
    for node in going:
        if node.span[0] < removed_to:
            continue
        if text.style == "note" and node.lines and node not in holds_others:
            edits.append(Edit(*node.lines, ""))
            removed_to = node.lines[1]
        elif node.kind == "value":
            edits += _replaced(text, node)
    return _joined(edits)


def _replaced(text: Text, value: Node) -> Iterator[Edit]:
    old = text.string[slice(*value.span)]
    if value.form == "syntax" or _BLANK.fullmatch(old):
        return
    if _STRUCTURE.fullmatch(value.label) and value.form == "quoted" and _TAG.fullmatch(old):
        return
    if value.form == "literal":
        if _BLANK_LITERAL.fullmatch(old):
            return
        is_date = old[4:5] == "-" and old[7:8] == "-"
        yield Edit(*value.span, "1970-01-01" if is_date else _FALSE.get(old, "0"))
    else:
        yield Edit(*value.span, marker(text, value))


def marker(text: Text, value: Node) -> str:
    return ERASED_WORD if text.style == "code" and value.form == "bare" else ERASED


def _joined(edits: list[Edit]) -> list[Edit]:
    joined: list[Edit] = []
    for edit in edits:
        if (
            joined
            and joined[-1].end == edit.start
            and joined[-1].replacement == edit.replacement == ""
        ):
            joined[-1] = Edit(joined[-1].start, edit.end, "")
        else:
            joined.append(edit)
    return joined


def lines_blanked(text: Text, lines: list[Node]) -> list[Edit]:
    """Running text becomes one marker for each stretch of lines, or is removed from a note."""
    edits: list[Edit] = []
    reach = -1
    for line in lines:
        start, end = line.lines or line.span
        if text.style == "note":
            edits.append(Edit(start, end, ""))
        elif edits and start == reach and line.span[0] < line.span[1]:
            edits[-1] = Edit(edits[-1].start, line.span[1], ERASED)
        elif line.span[0] < line.span[1]:
            edits.append(Edit(*line.span, ERASED))
        if line.span[0] < line.span[1] or start == reach:
            reach = end
    return _joined(edits)
