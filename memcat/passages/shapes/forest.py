"""The records of one text, whatever their shapes. One without a match may be left out."""

from __future__ import annotations

import re
from bisect import bisect_left

from memcat.passages.model import Text
from memcat.passages.shapes import brackets, lines, pairs, rows, tags
from memcat.passages.shapes.labels import words_of
from memcat.passages.shapes.tree import Node

_FRONT_MATTER = re.compile(r"---\r?\n(?:.*\n){0,20}?description:.*\n(?:.*\n){0,20}?---")
_BESIDE_BRACKETS = re.compile(r"""[\w."']*""")
_KEY_LABELS = (["name"], ["key"], ["label"], ["field"], ["title"], ["system"], ["field", "name"])


def records_in(text: Text) -> list[Node]:
    """In the order of the text. Two may overlap, and then the outer one comes first."""
    string = text.string
    enclosed = [*brackets.records(string), *tags.records(string, text.matches)]
    enclosed.sort(key=_outer_first)
    flat = _on_one_line(string, enclosed)
    # A memory note's front matter names the note, not a person.
    if text.style == "note" and (front := _FRONT_MATTER.match(flat)):
        flat = " " * front.end() + flat[front.end() :]
    by_lines = [
        *rows.records(flat, text.matches),
        *pairs.records(flat, text.style, text.matches),
        *lines.records(flat, text.style, text.matches),
    ]
    by_lines = [root for root in by_lines if not _is_enclosed(string, root, enclosed)]
    roots = sorted([*by_lines, *_not_grafted(enclosed, by_lines)], key=_outer_first)
    for root in roots:
        for node in root.walk():
            _label_by_key(string, node)
    return roots


def _outer_first(root: Node) -> tuple[int, int]:
    return (root.lines[0] if root.lines else root.start), -(root.lines or root.span)[1]


def _is_enclosed(string: str, root: Node, enclosed: list[Node]) -> bool:
    """Whether a line has nothing but what is in brackets or tags, which say better what it is."""
    index = bisect_left(enclosed, root.span[1], key=lambda each: each.start) - 1
    if index < 0:
        return False
    start, end = enclosed[index].start, enclosed[index].span[1]
    before, after = string[root.start : start], string[end : root.span[1]]
    return _BESIDE_BRACKETS.fullmatch(before) is not None and not after.strip(" ,;\"'")


def _on_one_line(string: str, enclosed: list[Node]) -> str:
    """To the shapes that go by lines, what is in brackets or tags is one value."""
    pieces, position = [], 0
    for root in enclosed:
        start, end = max(root.span[0], position), max(root.span[1], position)
        pieces += [string[position:start], string[start:end].replace("\n", " ")]
        position = end
    return "".join([*pieces, string[position:]])


def _not_grafted(enclosed: list[Node], by_lines: list[Node]) -> list[Node]:
    """Brackets that are the whole value of a line become its fields: `flags: [a, b]`."""
    by_span = {root.span: root for root in enclosed if root.kind != "value"}
    for root in by_lines:
        for node in list(root.walk()):
            if node.kind == "value" and node.form == "bare" and node.span in by_span:
                inner = by_span.pop(node.span)
                node.kind, node.is_prose = inner.kind, False
                for child in inner.children:
                    node.add(child)
    return [root for root in enclosed if root.kind == "value" or root.span in by_span]


def _label_by_key(string: str, node: Node) -> None:
    """`{"name": "From", "value": …}` is one field, and a list of such is an object."""
    if not 2 <= len(node.children) <= 5:
        return
    key = next((each for each in node.children if words_of(each.label) in _KEY_LABELS), None)
    value = next((each for each in node.children if each.label.lower() == "value"), None)
    if (
        key
        and value
        and key.kind == "value"
        and re.fullmatch(r"[\w-]+(?: [a-z]+)*", string[slice(*key.span)])
    ):
        value.label = string[slice(*key.span)]
        key.label, key.form, node.label = "", "syntax", "fields"
        if node.parent and node.parent.kind == "list":
            node.parent.kind = "object"
