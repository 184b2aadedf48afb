"""Records in tags: XML elements, HTML tables and definition lists."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from memcat.passages.patterns import regex
from memcat.passages.shapes.rows import table
from memcat.passages.shapes.tree import Node, group, split_at_repeats, trimmed
from memcat.subject import Match

_TAG = regex(
    r"<!\[CDATA\[(?s:(?P<data>.*?))(?:\]\]>|\Z)"
    r"|<(?P<end>/)?(?:[\w.-]++:)?(?P<name>[^\W\d][\w.-]*+)(?P<attributes>\s[^<>]*+|/)?(?:>|\Z)"
)
_ATTRIBUTE = regex(r"""(?<![\w:.-])([\w:.-]++)=(?:"([^"]*+)"?|'([^']*+)'?)""")
_LAYOUT = regex(r"html|body|div|p|span|a|b|i|u|em|strong|li|ul|ol|h\d|pre|code|section|font")
# What agents wrap a message in. It describes nobody, whoever is named inside.
_ENVELOPES = ("task-notification", "system-reminder", "teammate-message", "environment_context")
_EMPTY = ("br", "hr", "img", "input", "meta", "link")
_MARKUP_ATTRIBUTE = regex(r"xmlns.*|xsi:.*|class|style|colspan|rowspan|align|scope")
_CELLS = ("td", "th")


def records(string: str, matches: Sequence[Match]) -> Iterator[Node]:
    if "</" not in string and "/>" not in string and '="' not in string and "><" not in string:
        return
    waiting = _elements(string).children[::-1]
    while waiting:
        element = waiting.pop()
        element.parent = None
        tags = {child.label for child in element.children}
        if element.label == "table" or "tr" in tags:
            yield from _table(string, element, matches)
        elif element.label == "tr":
            yield from _table(string, group("list", [element]), matches)
        elif element.label == "dl":
            yield from _definitions(string, element)
        elif _is_a_wrapper(element.label) or "" in tags or "table" in tags:
            waiting += reversed(element.children)
        elif element.children:
            yield _as_fields(element)


def _is_a_wrapper(tag: str) -> bool:
    return tag in _ENVELOPES or bool(_LAYOUT.fullmatch(tag))


def _elements(string: str) -> Node:
    """Text becomes a child without a label, and an attribute a child with its name."""
    open_ = [Node("list", (0, 0))]
    depths: Counter[str] = Counter()
    position = 0

    def close() -> str:
        element = open_.pop()
        depths[element.label] -= 1
        if len(element.children) == 1 and not element.children[0].label:
            element.kind, element.span = "value", element.children.pop().span
        open_[-1].add(element)
        return element.label

    def add_text(start: int, end: int) -> None:
        span = trimmed(string, start, end)
        if span[0] < span[1]:
            open_[-1].add(Node("value", span, form="markup"))

    for tag in _TAG.finditer(string):
        add_text(position, tag.start())
        position, name = tag.end(), tag["name"]
        if name is None:
            add_text(*tag.span("data"))
        elif tag["end"]:
            while depths[name] and close() != name:
                pass
        else:
            open_.append(Node("object", tag.span(), name, form="markup"))
            depths[name] += 1
            for found in _ATTRIBUTE.finditer(string, *tag.span()):
                if not _MARKUP_ATTRIBUTE.fullmatch(found[1]):
                    span = found.span(found.lastindex or 0)
                    open_[-1].add(Node("value", span, found[1], form="markup"))
            if tag[0].endswith("/>") or name in _EMPTY:
                close()
    if len(open_) > 1:
        add_text(position, len(string) if "<" not in string[position:] else string.rindex("<"))
    while len(open_) > 1:
        close()
    return open_[0]


def _as_fields(root: Node) -> Node:
    for element in root.walk():
        counts = Counter(child.label for child in element.children if child.kind != "value")
        for child in element.children:
            if not child.label:
                child.label = "value"
            elif _LAYOUT.fullmatch(child.label):
                child.is_prose = True
            elif counts[child.label] > 1 and child.role in ("about", "part"):
                child.label = ""  # one of a list, so the element around it is not about it
    return root


def _cell(cell: Node) -> Node:
    values = [node for node in cell.walk() if node.kind == "value"]
    if not values:
        return Node("value", (cell.span[1], cell.span[1]))
    if len(values) == 1:
        return Node("value", values[0].span, form="markup")
    return group("list", [Node("value", node.span, form="markup") for node in values])


def _table(string: str, element: Node, matches: Sequence[Match]) -> Iterator[Node]:
    rows, waiting = [], [element]
    while waiting:
        node = waiting.pop()
        if node.label != "tr":
            waiting += reversed(node.children)
        elif cells := [_cell(child) for child in node.children if child.label in _CELLS]:
            rows.append(group("row", cells))
    return table(string, rows, matches)


def _definitions(string: str, element: Node) -> Iterator[Node]:
    fields, label = [], ""
    for child in element.children:
        cell = _cell(child)
        if child.label == "dt":
            label = string[slice(*cell.span)]
        elif child.label == "dd":
            cell.label = label
            fields.append(cell)
    return (group("object", each) for each in split_at_repeats(fields))
