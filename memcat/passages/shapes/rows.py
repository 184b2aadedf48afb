"""Records in rows: CSV, Markdown tables, and what database clients and data frames print."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator, Sequence

from memcat.passages.model import Span
from memcat.passages.patterns import regex
from memcat.passages.shapes.labels import is_about_people, role_of
from memcat.passages.shapes.tree import (
    Node,
    after_line,
    group,
    paragraphs_with,
    split_at_repeats,
    trimmed,
)
from memcat.subject import Match

_ALIGNED = "  "
_CELL = {
    "|": regex(r"(?P<bare>(?:\\\||[^|│┃\n])*+)(?P<more>[|│┃])?"),
    **{
        mark: regex(
            rf'(?:[ ]?"(?P<quoted>(?:[^"]|"")*+)(?:"(?=[{mark}\r\n]|\Z)|\Z)'
            # The semicolon of an entity parts no cells.
            rf"|(?P<bare>(?:[^{mark}&\n]++|&#?\w{{2,8}};|&)*+))(?P<more>{mark})?"
        )
        for mark in "\t;,"
    },
    _ALIGNED: regex(r"[ ]*+(?P<bare>(?:[^ \n]|[ ](?![ ]))*+)(?P<more>[ ]{2,}+(?=\S))?"),
}
_OPEN_CELL = regex(r'"(?<![^\n\t;, ]")(?:[^"]++|"")*+\Z')
_BAR = regex("[|│┃]")
_RULE = regex(r"[ ]*+[-+=|:\u2500-\u257f][-+=|: \t\u2500-\u257f]{2,}+\r?(?:\n|\Z)")
_TITLE = regex(r"[*_`]*(?:[^\W\d]|#)[\w ./#()?%'-]{0,40}[*_`:]*|")
_COPY = regex(r"COPY \S+ \(([^()\n]+)\) FROM stdin;\r?\n")
_NOT_A_ROW = regex(r"[ ]*+(?:[-*] |#+ |\$ |[{\[(<]|```)")


def records(string: str, matches: Sequence[Match]) -> Iterator[Node]:
    position = 0
    for start, end in paragraphs_with(string, matches):
        # An empty line ends a table, unless it stands in a quoted cell.
        if not _OPEN_CELL.search(string, max(position - 1, 0), start):
            position = max(position, start)
        position = yield from _tables(string, position, end, matches)


def _tables(
    string: str, position: int, end: int, matches: Sequence[Match]
) -> Generator[Node, None, int]:
    """The records of those that start before `end`. Returns where the last one ends."""
    while position < end:
        titles: list[str] = []
        if copy := _COPY.match(string, position):
            position, titles = copy.end(), copy[1].split(", ")
        rows = _rows_at(string, position)
        position = rows[-1].lines[1] if rows and rows[-1].lines else after_line(string, position)
        if titles:
            for row in rows:
                _title(row, titles)
            yield from rows
        else:
            yield from table(string, rows, matches)
    return position


def table(string: str, rows: list[Node], matches: Sequence[Match]) -> Iterator[Node]:
    """The records of a table, whose titles stand above them, to their left, or nowhere."""
    if not rows:
        return
    header = rows[0]
    titles = [_text(string, cell) for cell in header.children]
    has_header = _is_header(string, header) and not _holds_match(header.span, matches)
    runs_across = has_header and any(map(is_about_people, titles[1:]))
    if not runs_across and any(_is_labelled_mention(string, row, matches) for row in rows):
        yield from _columns(string, rows)
        return
    if has_header and len(rows) > 1:
        rows = rows[1:]
        for row in rows:
            is_short = len(row.children) < len(titles) and row is not rows[-1]
            if is_short or len(row.children) > len(titles):
                _title(row, _titles_above(string, header, row))
            else:
                _title(row, titles)
    yield from rows


def _rows_at(string: str, start: int) -> list[Node]:
    line = string[start : after_line(string, start)]
    if _RULE.match(line) or _NOT_A_ROW.match(line):
        return []
    for mark in _CELL:
        if not (_BAR.search(line) if mark == "|" else mark in line.strip(" ")):
            continue
        first = _row(string, start, mark)
        if len(first.children) < 2:
            continue
        titles = [_text(string, cell) for cell in first.children]
        is_titled = _is_header(string, first) and any(map(is_about_people, titles))
        is_sentence = mark in ",;" and f"{mark} " in line and line.rstrip()[-1] in ".!?"
        if is_sentence and is_titled:
            continue
        if is_titled and mark != "|" and any(len(title.split()) > 4 for title in titles):
            is_titled = False
        if is_titled or _is_plainly_a_row(string, first, mark, line):
            rows = _rows_from(string, first, mark, is_titled)
            if len(rows) > 1 or len(first.children) > 2 or mark == "|":
                return rows
    return []


def _is_plainly_a_row(string: str, row: Node, mark: str, line: str) -> bool:
    """Whether it is one without any title that says so: prose has blanks after its commas."""
    if mark == "|":
        ruled = row.lines is not None and _RULE.match(string, row.lines[1]) is not None
        return (
            ruled
            or _BAR.match(line.lstrip()) is not None
            or (
                len(row.children) > 2
                and "||" not in line.replace("|||", "")
                and not re.search(r"\| (?:grep|head|tail|jq|sort|wc|xargs|awk|sed)\b", line)
            )
        )
    if mark == "\t":
        return not line.startswith("\t") and not _text(string, row.children[0]).endswith(":")
    if mark == _ALIGNED or len(row.children) < 3:
        return False
    first = row.children[0]
    if first.form == "bare" and re.search(r'[:=] |[(\["{]|(?: \S+){4}', _text(string, first)):
        return False
    if any(cell.form == "bare" and '"' in _text(string, cell) for cell in row.children):
        return False
    spaced = sum(1 for cell in row.children[1:] if string[cell.span[0] - 1] == " ")
    return 3 * spaced < len(row.children)


def _rows_from(string: str, first: Node, mark: str, is_titled: bool) -> list[Node]:
    rows, position = [first], first.lines[1] if first.lines else len(string)
    while position < len(string):
        if rule := _RULE.match(string, position):
            position = rule.end()
            continue
        row = _row(string, position, mark)
        end = row.lines[1] if row.lines else len(string)
        line = string[position:end]
        is_cut = end == len(string) and is_titled and len(rows) > 1 and " " not in line[:4]
        if len(row.children) < 2 and not (is_cut and not line.endswith("\n") and line[0].isalnum()):
            break
        if line.startswith("-[ RECORD"):
            break
        is_ragged = len(row.children) != len(first.children) and mark in ",;"
        if is_ragged and f"{mark} " in line and not _is_plainly_a_row(string, row, mark, line):
            break
        if mark == "|" and len(rows) > 1 and _continues(string, rows[-1], row):
            _join(rows[-1], row)
        else:
            rows.append(row)
        position = end
    return rows


def _continues(string: str, row: Node, following: Node) -> bool:
    """psql ends each line of a long cell with a plus."""
    last = row.children[-1].lines or row.span
    return string[last[0] : last[1]].rstrip().endswith("+") or any(
        string.startswith("+|", cell.span[1] - 1)
        for cell in row.children[-len(following.children) :]
    )


def _join(row: Node, following: Node) -> None:
    for cell in following.children:
        row.add(cell)
    if row.lines and following.lines:
        row.lines = (row.lines[0], following.lines[1])


def _row(string: str, start: int, mark: str) -> Node:
    cells, position = [], start
    while found := _CELL[mark].match(string, position):
        if found["bare"] is None:
            cells.append(Node("value", found.span("quoted"), form="doubled"))
        else:
            cells.append(Node("value", trimmed(string, *found.span("bare"))))
        position = found.end()
        if not found["more"]:
            break
    if mark == "|" and len(cells) > 2 and _BAR.match(string, start + _indent(string, start)):
        is_closed = cells[-1].span[0] == cells[-1].span[1]
        if string[start] != " " or is_closed:
            cells = cells[1:-1] if is_closed else cells[1:]
    row = group("row", cells)
    row.lines = (start, after_line(string, position))
    return row


def _indent(string: str, start: int) -> int:
    opening = string[start : start + 8]
    return len(opening) - len(opening.lstrip(" "))


def _text(string: str, cell: Node) -> str:
    return string[cell.span[0] : min(cell.span[1], cell.span[0] + 100)]


def _is_header(string: str, row: Node) -> bool:
    return all(_TITLE.fullmatch(_text(string, cell)) for cell in row.children)


def _holds_match(span: Span, matches: Sequence[Match]) -> bool:
    index = bisect_left(matches, span[0], key=lambda match: match.start)
    return index < len(matches) and matches[index].start < span[1]


def _is_labelled_mention(string: str, row: Node, matches: Sequence[Match]) -> bool:
    label = row.children[0]
    role = role_of(_text(string, label))
    is_own = role in ("name", "given", "surname", "contact", "sender")
    is_label = is_own or (role in ("about", "id") and len(row.children) == 2)
    return is_label and _holds_match((label.span[1], row.span[1]), matches)


def _columns(string: str, rows: list[Node]) -> Iterator[Node]:
    columns: dict[int, list[Node]] = {}
    for index, row in enumerate(rows):
        label = _text(string, row.children[0])
        if index == 0 and role_of(_text(string, row.children[-1])) == "value":
            continue  # "Field | Value"
        for column, cell in enumerate(row.children[1:]):
            cell.label = label
            if len(row.children) == 2:
                cell.lines = row.lines
            columns.setdefault(column, []).append(cell)
    for cells in columns.values():
        for fields in split_at_repeats(cells):
            yield group("object", fields)


def _title(row: Node, titles: list[str]) -> None:
    for cell, title in zip(row.children, titles, strict=False):
        cell.label = title


def _titles_above(string: str, header: Node, row: Node) -> list[str]:
    """With empty cells or an index, an aligned row has not as many cells as there are titles."""
    if (
        not header.lines
        or not row.lines
        or _ALIGNED not in string[header.lines[0] : header.lines[0] + 200]
    ):
        return [_text(string, cell) for cell in header.children]
    starts = [cell.span[0] - header.lines[0] for cell in header.children]
    titles = []
    for cell in row.children:
        start, end = (position - row.lines[0] for position in cell.span)
        above = header.children[max(0, bisect_right(starts, end - 1) - 1)]
        overlaps = above.span[0] - header.lines[0] < end and start < above.span[1] - header.lines[0]
        titles.append(_text(string, above) if overlaps else "")
    return titles
