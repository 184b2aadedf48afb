"""Records in brackets: JSON, what Python and JavaScript print, constructor calls, SQL tuples.

It reads what is there and never fails, so text that is cut off at either end is ordinary.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memcat.passages.patterns import regex
from memcat.passages.shapes.labels import is_about_people
from memcat.passages.shapes.tree import Form, Node, group, split_at_repeats, trimmed

_DOUBLE = r'"(?:[^"\\\n]|\\.)*+'
_SINGLE = r"'(?:[^'\\\n]|\\.|'')*+"
_START = regex(
    r"""(?=[{\[("'])(?:(?P<escaped>(?:\[\s?)?[{\[](?:\\n[ ]*+)?\\+"(?:[^"\\\n]|\\.)*+)|[{\[(]"""
    r"""|(?<![\w\\])(?P<key>"[^"\n,{}\[\]]{1,200}+"[ ]?:|'\w{1,60}':))"""
)
_WHOLE_STRING = regex(rf'\s*({_DOUBLE})"\s*')
_GAP = regex(r"(?:[\s,]++|(?://|#[ ])[^\n]*+|/\*[^*]*+\*/)*+")
_KEY = regex(
    rf"""(?:({_DOUBLE})"|({_SINGLE})')\s*+(?:=>|:|=)\s*+"""
    r"""|:?([\w$@.-]++)[ ]?(?:=>|:(?!//)|=(?!=))[ ]*+"""
)
_STRING = regex(
    r"""[bruEN]?(?:(?P<long>"{3}|'{3})(?s:(?P<text>.*?))(?:(?P=long)|\Z)"""
    r"""|'(?P<sql>(?:[^'\\]|\\.|'')*+)'(?=\s*[,)])"""
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)"?|'(?P<single>(?:[^'\\\n]|\\.|'')*+)'?|`(?P<tick>[^`\n]++)`)"""
)
_OPENING = regex(r"(?P<callee>(?:new )?[\w.$]++[ ]?)?(?P<bracket>[{\[(])")
_BARE = regex(r"[^,\n{}\[\]()]++")
LITERAL = regex(r"[-+]?\d[\d_]*+(?:\.\d++)?(?:[eE][-+]?\d++)?|(?i:true|false)")
NOTHING = regex(r"(?i:null|none|nil|undefined|nan|default)|~|\.\.\.|…")
_VARIABLE = regex(r"[A-Za-z_$][\w$.]*")
_COLUMNS = regex(r"(?i)\(([^()]{1,2000})\)\s*VALUES\s*\Z")


@dataclass(slots=True)
class _Open:
    node: Node
    bracket: str  # empty if it was cut off
    callee: str = ""
    strays: int = 0  # items that data would not have


def records(string: str) -> Iterator[Node]:
    if "\\" in string and (whole := _WHOLE_STRING.fullmatch(string)):
        yield Node("value", (whole.start(1) + 1, whole.end(1)), form="quoted")
        return
    position = 0
    titles: list[str] = []
    while found := _START.search(string, position):
        if found["escaped"]:
            yield Node("value", found.span(), form="quoted")
            position = found.end()
            continue
        reader = _Reader(string, found)
        for root in reader.read():
            if root.kind == "row" and string[position : root.span[0]].strip(", \r\n\t"):
                titles = _sql_columns(string, root.span[0])
            _title_cells(root, titles)
            yield root
        position = max(reader.position, found.start() + 1)


class _Reader:
    """Reads from one opening bracket to where it closes, or to where the data stops."""

    def __init__(self, string: str, start: re.Match[str]) -> None:
        self.string, self.position = string, start.start()
        self.roots: list[Node] = []
        self.open = [_Open(Node("object", (self.position, self.position)), "")]
        if not start["key"]:
            callee = re.search(r"[\w.]*\Z", string[max(0, self.position - 40) : self.position])
            self.open[0].bracket, self.open[0].callee = start[0], callee[0] if callee else ""
            self.position += 1

    def read(self) -> list[Node]:
        string = self.string
        while self.open:
            gap = _GAP.match(string, self.position)
            self.position = gap.end() if gap else self.position
            if self.position >= len(string) or self._has_stopped():
                break
            if string[self.position] in ")]}":
                self.position += 1
                self.open[-1].node.span = (self.open[-1].node.span[0], self.position)
                self._close()
            else:
                self._item()
        while self.open:
            self._close()
        return self.roots

    def _has_stopped(self) -> bool:
        """Whether something else begins here, though brackets are still open."""
        string, at, current = self.string, self.position, self.open[-1]
        key = _KEY.match(string, at)
        if not current.bracket:
            return string[at] != "}" and not (key and key[3] is None)
        if string[at - 1] != "\n" or string[at] in ")]}\"'":
            return False
        if string[at] in "{[(":
            is_cut = len(self.open) > 1 and string[at - 2] not in ",[("
            return current.bracket == "{" or is_cut
        return not LITERAL.fullmatch(string[at : at + 1]) or current.bracket != "["

    def _item(self) -> None:
        string, current = self.string, self.open[-1]
        node = Node("value", (self.position, self.position))
        if key := _KEY.match(string, self.position):
            start, end = key.span(key.lastindex or 0)
            node.label_span = (start if key[3] else start + 1, end)
            node.label, self.position = string[slice(*node.label_span)], key.end()
        if text := _STRING.match(string, self.position):
            node.span = text.span(text.lastgroup or 0)
            node.form = "doubled" if "''" in (text["sql"] or "") else "quoted"
            self.position = text.end()
        elif opening := _OPENING.match(string, self.position):
            node.span, self.position = opening.span(), opening.end()
            self.open.append(_Open(node, opening["bracket"], (opening["callee"] or "").strip()))
            return
        elif bare := _BARE.match(string, self.position):
            node.span, self.position = trimmed(string, *bare.span()), bare.end()
            node.form = _form_of(bare[0].strip())
            if node.form == "bare" and not key:
                current.strays += 1
                node.is_prose = True
        else:
            node.span, node.form = (self.position, self.position), "syntax"
        current.node.add(node)

    def _close(self) -> None:
        closed = self.open.pop()
        node, outer = closed.node, self.open[-1] if self.open else None
        is_data = _settle(self.string, closed)
        if outer and (is_data or node.label):
            outer.node.add(node)
            return
        found = [node] if is_data else [c for c in node.children if c.kind != "value"]
        if not closed.bracket and node.children:
            found = [group("object", fields) for fields in split_at_repeats(node.children)]
        if outer:
            outer.strays += 1
            outer.node.span = (outer.node.span[0], node.span[1])
        for root in found:
            root.parent = None
        self.roots += found


def _form_of(bare: str) -> Form:
    if LITERAL.fullmatch(bare):
        return "literal"
    return "syntax" if NOTHING.fullmatch(bare) else "bare"


def _settle(string: str, closed: _Open) -> bool:
    """Gives what was in brackets its kind, and says whether it is data and not prose or code."""
    node, items = closed.node, closed.node.children
    labelled = sum(1 for item in items if item.label_span)
    quoted = sum(1 for item in items if item.form in ("quoted", "doubled"))
    nested = sum(1 for item in items if item.kind != "value")
    if quoted:
        for item in items:
            is_bare = item.kind == "value" and item.form == "bare"
            if is_bare and _VARIABLE.fullmatch(string, *item.span):
                item.form = "syntax"
    if labelled:
        node.kind = "object"
        is_data = (
            bool(quoted or nested)
            or closed.bracket == "{"
            or (labelled > 1 and bool(closed.callee))
        )
        return is_data and (closed.strays < labelled or (closed.strays == 1 and quoted > 0))
    is_call = closed.callee.rpartition(".")[2][:1].islower() and closed.callee != "values"
    is_tuple = closed.bracket == "(" and nested < len(items) > 1 and not is_call
    node.kind = "row" if is_tuple else "list"
    if closed.bracket == "[":
        _rows_in_list(string, node)
    if closed.bracket == "[" and _is_flow_list(string, node):
        for item in items:
            item.is_prose = False
        return True
    if is_call and not nested and not node.label:
        return False
    if closed.bracket == "(" and len(items) == 1 and not nested:
        return bool(node.label)
    return closed.strays <= (quoted + nested) // 2 and (closed.strays == 0 or quoted + nested > 0)


def _is_flow_list(string: str, node: Node) -> bool:
    """YAML needs no quotes in `flags: [late, ill]`."""
    start, end = node.span
    is_value = string.endswith(": ", 0, start) and string[end : end + 1] in ("", "\r", "\n")
    return is_value and len(node.children) > 1


def _rows_in_list(string: str, node: Node) -> None:
    """Lists in a list are rows, and the first may hold their titles."""
    rows = [item for item in node.children if item.kind == "list" and len(item.children) > 1]
    rows = [row for row in rows if any(cell.kind == "value" for cell in row.children)]
    if not node.label and any(item.form == "literal" for item in node.children):
        node.kind = "row"
    if not rows:
        return
    titles = [
        string[slice(*cell.span)] if cell.kind == "value" else "" for cell in rows[0].children
    ]
    has_titles = any(map(is_about_people, titles))
    for row in rows:
        row.kind = "row"
        if has_titles and row is not rows[0]:
            _title_cells(row, titles)


def _sql_columns(string: str, position: int) -> list[str]:
    found = _COLUMNS.search(string[max(0, position - 600) : position])
    return [title.strip(' \n"`[]') for title in found[1].split(",")] if found else []


def _title_cells(row: Node, titles: list[str]) -> None:
    if row.kind == "row" and len(row.children) <= len(titles):
        for cell, title in zip(row.children, titles, strict=False):
            cell.label = title
