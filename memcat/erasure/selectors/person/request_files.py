"""People from files: one person's subjects a line, or a spreadsheet with a person a row."""

from __future__ import annotations

import csv
import io
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memcat.erasure.selectors.person.column_roles import NAME_ROLES, Column, chosen_roles, roles_of
from memcat.erasure.selectors.person.column_titles import Role, is_bare_id, is_bare_person, role_of
from memcat.formats.typed import read_typed_file, typed_text
from memcat.model import UsageError
from memcat.subject.person import Person

_IDENTIFYING = (*NAME_ROLES, Role.SUBJECT)
_LIST = re.compile(r"[;|\t\n]")
# A comma beside an address parts a list. Elsewhere it may be in a name.
_LISTED_ADDRESS = re.compile(r"(?:^|,)\s*([^\s,]+@[^\s,]+)\s*(?=,|$)|<([^\s<>]+@[^\s<>]+)>")
_HEADER = "Start it with a header such as reference,name,email,phone, or give --column TITLE=ROLE."
_HEADER_WITHIN = 20  # rows


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_subjects(path: Path) -> list[str]:
    """Empty lines, lines that start with # and a spreadsheet's header are left out."""
    is_piped = str(path) == "-"
    what = "subject file"
    text = typed_text(sys.stdin.buffer.read(), what) if is_piped else read_typed_file(path, what)
    lines = [line for line in text.split("\n") if not line.lstrip(' \t"').startswith("#")]
    lines = [line for line in lines if _listed(line)]
    if lines and (roles := _header_roles(lines[0])):
        if not roles <= {Role.NAME, Role.SUBJECT}:
            message = f"The subject file {path} is a sheet whose cells are not all subjects."
            raise UsageError(message, "Write one identifier a line, or use `purge --requests`.")
        del lines[0]
    if not lines:
        raise UsageError(f"The subject file {path} names nobody.", "Write one identifier a line.")
    return [subject for line in lines for subject in _listed(line)]


def _header_roles(line: str) -> set[Role | None]:
    """Empty unless the line is a header. "user-7" and "user@name" are subjects."""
    roles = set(map(_likely_role, _listed(line.replace(",", ";"))))
    if re.search(r"[\d@]", line) or roles.isdisjoint(_IDENTIFYING):
        return set()
    return roles


def _likely_role(title: str) -> Role | None:
    return Role.SUBJECT if is_bare_id(title) or is_bare_person(title) else role_of(title)


def _listed(text: str) -> list[str]:
    """A spreadsheet quotes a value with a comma, and pads short rows with separators."""
    parts = (part for item in _LIST.split(text) for part in _LISTED_ADDRESS.split(item) if part)
    stripped = (part.strip().strip(',"').strip() for part in parts)
    return [part for part in stripped if part]


def read_requests(path: Path, columns: Sequence[str] = ()) -> tuple[list[Person], list[str]]:
    """The people, and a warning for whatever was not used. `columns` are written `TITLE=ROLE`."""
    chosen = chosen_roles(columns)
    text = read_typed_file(path, "request file")
    try:
        return _people_in(text, chosen)
    except csv.Error as error:
        raise UsageError(f"{path} is not CSV: {error}.", "Save it as CSV.") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error.message}", error.next_step) from None


def _people_in(text: str, chosen: dict[str, Role]) -> tuple[list[Person], list[str]]:
    header, rows = _table(text, chosen)
    titles = [title or f"column {place}" for place, title in enumerate(header, 1)]
    first_role = chosen.get(titles[0].casefold()) or _likely_role(titles[0])
    comments = [row for row in rows if _is_comment(row, first_role)]
    rows = [row for row in rows if row not in comments and row.cells != header]
    columns = [
        Column(title, [cell for row in rows for cell in row.cells[place : place + 1] if cell])
        for place, title in enumerate(titles)
    ]
    roles = roles_of(columns, chosen)
    if set(roles).isdisjoint(_IDENTIFYING):
        raise UsageError("It has no column of names, addresses or phone numbers.", _HEADER)
    if not rows:
        raise UsageError("It names nobody.", "Write a person a row, under the header.")
    warnings = [f"Line {row.line} is a comment." for row in comments if any(row.cells[1:])]
    ignored = (each for each, role in zip(columns, roles, strict=True) if role is Role.IGNORE)
    if unused := [column.title for column in ignored if column.cells]:
        warnings.append(f"These columns are not used: {', '.join(unused)}.")
    people = []
    for row in rows:
        try:
            people.append(_person(row, roles, warnings))
        except UsageError as error:
            raise UsageError(f"On line {row.line}: {error.message}", error.next_step) from None
    return people, warnings


def _table(text: str, chosen: dict[str, Role]) -> tuple[list[str], list[Row]]:
    """The header and the rows under it, by the separator that gives the likeliest header."""

    def likelihood(row: Row) -> tuple[int, int]:
        roles = [chosen.get(cell.casefold()) or _likely_role(cell) for cell in row.cells]
        return sum(role in _IDENTIFYING for role in roles), sum(map(bool, row.cells))

    candidates = [
        (row, rows[place + 1 :])
        for rows in (_rows(text, delimiter) for delimiter in ",;\t|")
        for place, row in enumerate(rows[:_HEADER_WITHIN])
        if not any("@" in cell for cell in row.cells)
    ]
    if not candidates:
        raise UsageError("It has no column of names, addresses or phone numbers.", _HEADER)
    header, rows = max(candidates, key=lambda candidate: likelihood(candidate[0]))
    broken = [row.line for row in (header, *rows) if any("\n" in cell for cell in row.cells)]
    if broken and text.count('"') % 2:  # it would make one person of several
        step = "Close the quote or remove it."
        raise UsageError(f"It has a quote that runs on to line {broken[0]}.", step)
    return header.cells, rows


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [row for row in rows if any(row.cells)]


def _is_comment(row: Row, first_role: Role | None) -> bool:
    """A hash also starts many a reference, such as "# 12" and "#T-13"."""
    first, *others = row.cells
    if not first.startswith("#"):
        return False
    if re.fullmatch(r"#\s*\d[\d/-]*", first):
        return False
    if first_role in _IDENTIFYING or not any(others):
        return True
    if re.fullmatch(r"#\s+\S*\d\S*", first):
        message = f"Line {row.line} may be a request, or one that was commented out."
        raise UsageError(message, "Delete the line, or the blank after its #.")
    return bool(re.match(r"#+\s", first))


def _person(row: Row, roles: Sequence[Role], warnings: list[str]) -> Person:
    if any(row.cells[len(roles) :]):
        raise UsageError("It has more cells than the header.", "Quote a name that has a comma.")
    values: dict[Role, list[str]] = defaultdict(list)
    for role, cell in zip(roles, row.cells, strict=False):
        parts = (part.lstrip("'") for part in _listed(cell))
        values[role] += [part for part in parts if part.casefold() not in ("", "-", "n/a", "none")]
    names, lone_part = _names(values, is_split=Role.FIRST in roles or Role.LAST in roles)
    subjects = [*names, *values[Role.SUBJECT]]
    if mangled := next((each for each in subjects if re.fullmatch(r"[\d.,]+E\+\d+", each)), ""):
        raise UsageError(f"A spreadsheet turned a number into {mangled}.", "Save it as text.")
    if lone_part and not subjects:
        message = f"{lone_part!r} is only part of a name, which others may share."
        raise UsageError(message, "Complete the name, or add an address.")
    if lone_part:
        warnings.append(f"Line {row.line} has only part of a name, which is not searched for.")
    reference = " ".join(values[Role.REFERENCE]) or f"line {row.line}"
    return Person.parse(subjects, values[Role.NOT], reference=reference)


def _names(values: dict[Role, list[str]], is_split: bool) -> tuple[list[str], str]:
    """The row's whole names, and the part of one that has nothing to complete it."""
    first, last = " ".join(values[Role.FIRST]), " ".join(values[Role.LAST])
    whole = []
    for name in values[Role.NAME]:
        is_one_word = "@" not in name and len(name.split()) == 1
        if not is_split or "@" in name or _has_more_than(name, first or last):
            whole.append(name)
        elif first and not last:
            last = name
        elif not first and (last or is_one_word):
            first = name
        elif not is_one_word:
            whole.append(name)
    if not (first and last):
        return whole, "" if whole else first or last
    surname = " ".join([*values[Role.PARTICLE], last])
    joined = [f"{first} {surname}", " ".join([first, *values[Role.MIDDLE], surname])]
    return [*joined, *whole], ""


def _has_more_than(name: str, part: str) -> bool:
    """Whether "Name" repeats the other column's part, and so is the whole name already."""
    words, repeated = (set(re.findall(r"\w+", text.casefold())) for text in (name, part))
    return bool(repeated) and repeated < words
