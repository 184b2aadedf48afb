"""The one tree of fields that every shape of record is read into."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from memcat.passages.model import Span
from memcat.passages.shapes.labels import Role, role_of
from memcat.subject import Match

Kind = Literal[
    "value",
    "object",  # fields that describe one thing
    "row",  # the same, but its labels may be missing or mean nothing to memcat
    "list",  # things side by side
    "settings",  # fields that may each be about something else
]
Form = Literal[
    "quoted",  # between quotes, with backslash escapes
    "doubled",  # between quotes, which it holds by doubling them
    "markup",  # XML or HTML, with entities
    "bare",  # text with nothing around it
    "literal",  # a number, date or truth value, which must stay one
    "syntax",  # null, a variable, a type tag: it says nothing about anybody
]


@dataclass(slots=True, eq=False)
class Node:
    kind: Kind
    span: Span  # of a value: without its label and quotes
    label: str = ""
    label_span: Span | None = None
    form: Form = "bare"
    children: list[Node] = field(default_factory=list)
    parent: Node | None = None
    lines: Span | None = None  # the whole lines that it has to itself
    # Running text. It goes with the record, but a mention in it is a matter for the prose rules.
    is_prose: bool = False
    # The text under a run of labelled lines, which belongs to them only if they are a person's.
    under: list[Node] = field(default_factory=list)

    @property
    def role(self) -> Role:
        return role_of(self.label)

    @property
    def start(self) -> int:
        if self.label_span:
            return min(self.label_span[0], self.span[0])
        return self.span[0]

    def add(self, child: Node) -> Node:
        child.parent = self
        self.children.append(child)
        self.span = (self.span[0], max(self.span[1], child.span[1]))
        return child

    def walk(self) -> Iterator[Node]:
        """This node and all in it, in the order of the text."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)


def group(kind: Kind, children: list[Node]) -> Node:
    node = Node(kind, (children[0].start, children[0].span[1]))
    for child in children:
        node.add(child)
    first, last = children[0].lines, children[-1].lines
    if first and last:
        node.lines = (first[0], last[1])
    return node


def split_at_repeats(fields: list[Node]) -> list[list[Node]]:
    """Records that follow each other with nothing between them: the labels come round again."""
    records: list[list[Node]] = []
    seen: set[str] = set()
    for node in fields:
        if not records or (node.label in seen and _opens_another(node, records[-1])):
            records.append([])
            seen = set()
        records[-1].append(node)
        if node.label:
            seen.add(node.label)
    return records


def _opens_another(node: Node, record: list[Node]) -> bool:
    if node.role in ("name", "given", "surname", "about", "sender"):
        return True
    repeats_at_once = node.label == record[-1].label  # as `Received` does in a mail
    return node.label == record[0].label and (node.role == "contact" or not repeats_at_once)


def trimmed(string: str, start: int, end: int) -> Span:
    value = string[start:end]
    start += len(value) - len(value.lstrip())
    return start, start + len(value.strip())


def lines_of(string: str, start: int = 0, stop: int | None = None) -> Iterator[Span]:
    """Each line that starts before `stop`, without its line break."""
    stop = len(string) if stop is None else stop
    while start < stop:
        end = string.find("\n", start)
        end = len(string) if end < 0 else end
        yield start, end - string.endswith("\r", start, end)
        start = end + 1


def paragraphs_with(string: str, matches: Sequence[Match]) -> list[Span]:
    """The stretches between empty lines in which they stand, each with its last line break."""
    spans: list[Span] = []
    for match in matches:
        floor = spans[-1][1] if spans else 0
        if match.end > floor:
            gap = string.rfind("\n\n", max(floor - 1, 0), match.start)
            start = gap + 2 if gap >= 0 else spans.pop()[0] if spans else 0
            spans.append((start, string.find("\n\n", match.end) + 1 or len(string)))
    return spans


def after_line(string: str, position: int) -> int:
    return string.find("\n", position) + 1 or len(string)
