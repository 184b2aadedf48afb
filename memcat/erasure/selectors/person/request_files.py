"""People from files: one person's subjects a line, or a spreadsheet with a person a row."""

from __future__ import annotations

import csv
import io
import re
import sys
from pathlib import Path

from memcat.formats.typed import read_typed_file, typed_text
from memcat.model import UsageError
from memcat.subject.person import Person

_COLUMNS = {
    "reference": r"(request|ticket|case|ref|reference)( ?(id|no|nr|number))?|no|nr|#",
    "first": r"(first|given) ?name|forename",
    "last": r"(last|family) ?name|surname",
    "exclude": r"not|namesake|exclude",
    "subject": (
        r"((full|other|former|data subject|subject|customer|person) ?)?names?|alias(es)?|person"
        r"|(\w+ )?e ?mails?( ?address(es)?)?|address|(\w+ )?(tele)?phones?( ?numbers?)?|mobile|tel"
        r"|(data )?subjects?|identifiers?|((customer|user|account|employee) ?)?ids?"
    ),
}
# Whoever handles a request must not be erased with it.
_STAFF = re.compile(r"\b(agent|assignee|handler|owner|officer|dpo|manager|reviewer|approver)\b")
_LIST = re.compile(r"[;|\t\n]")
# A comma beside an address parts a list. Elsewhere it may be in a name.
_LISTED_ADDRESS = re.compile(r"(?:^|,)\s*([^\s,]+@[^\s,]+)\s*(?=,|$)|<([^\s<>]+@[^\s<>]+)>")
_HEADER = "Start it with a header such as: reference,name,email,phone"


def read_subjects(path: Path) -> list[str]:
    """Empty lines and lines that start with # are left out."""
    is_piped = str(path) == "-"
    what = "subject file"
    text = typed_text(sys.stdin.buffer.read(), what) if is_piped else read_typed_file(path, what)
    lines = [line for line in text.split("\n") if not line.lstrip(' \t"').startswith("#")]
    subjects = [subject for line in lines for subject in _listed(line)]
    if subjects and _role(subjects[0]) == "subject":
        del subjects[0]  # the title of a spreadsheet's column
    if not subjects:
        raise UsageError(f"The subject file {path} names nobody.", "Write one identifier a line.")
    return subjects


def _listed(text: str) -> list[str]:
    """A spreadsheet quotes a value with a comma, and pads short rows with separators."""
    parts = (part for item in _LIST.split(text) for part in _LISTED_ADDRESS.split(item) if part)
    stripped = (part.strip().strip(',"').strip() for part in parts)
    return [part for part in stripped if part]


def read_requests(path: Path) -> tuple[list[Person], list[str]]:
    """The people, and the columns that were not used."""
    text = read_typed_file(path, "request file")
    try:
        tables = [_rows(text, delimiter) for delimiter in ",;\t|"]
    except csv.Error as error:
        raise UsageError(f"{path} is not CSV: {error}.", "Save it as CSV.") from None
    headers = [(_header_of(rows), rows) for rows in tables]
    (known, _, first), rows = max(headers, key=lambda each: each[0][:2])
    if not known:
        raise UsageError(f"{path} has no column of names, addresses or phone numbers.", _HEADER)
    if text.count('"') % 2 and (open_row := _row_with_open_quote(rows)):
        step = "Close the quote or remove it."
        raise UsageError(f"{path} has a quote that runs on to line {open_row}.", step)
    titles = rows[first][1]
    roles, rows = list(map(_role, titles)), rows[first + 1 :]
    unused = [title for title, role in zip(titles, roles, strict=True) if title and not role]
    people = [_person(path, line, roles, cells) for line, cells in rows if cells != titles]
    if not people:
        raise UsageError(f"{path} names nobody.", "Write a person a row, under the header.")
    return people, unused


def _rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("# ")]


def _row_with_open_quote(rows: list[tuple[int, list[str]]]) -> int | None:
    """It would make one person of several."""
    return next((line for line, cells in rows if any("\n" in cell for cell in cells)), None)


def _header_of(rows: list[tuple[int, list[str]]]) -> tuple[int, int, int]:
    """How many columns of people the best row names, its width, and its place."""
    best = (0, 0, 0)
    for index, (_, cells) in enumerate(rows[:20]):
        known = sum(_role(cell) in ("subject", "first", "last") for cell in cells)
        if known > best[0] and not any("@" in cell for cell in cells):
            best = (known, len(cells), index)
    return best


def _role(title: str) -> str | None:
    plain = " ".join(re.sub(r"[\d_.:-]+", " ", title.casefold()).split())
    if _STAFF.search(plain):
        return None
    return next((role for role, pattern in _COLUMNS.items() if re.fullmatch(pattern, plain)), None)


def _person(path: Path, line: int, roles: list[str | None], cells: list[str]) -> Person:
    def column(role: str) -> list[str]:
        values = (cell for own, cell in zip(roles, cells, strict=False) if own == role)
        parts = (part.lstrip("'") for value in values for part in _listed(value))
        return [part for part in parts if part and part.casefold() not in ("-", "n/a", "none")]

    try:
        if any(cells[len(roles) :]):
            raise UsageError("It has more cells than the header.", "Quote a name that has a comma.")
        if mangled := next((c for c in column("subject") if re.fullmatch(r"[\d.,]+E\+\d+", c)), ""):
            raise UsageError(f"A spreadsheet turned a number into {mangled}.", "Save it as text.")
        name = " ".join([*column("first"), *column("last")])
        subjects = [*filter(None, [name]), *column("subject")]
        reference = " ".join(column("reference")) or f"line {line}"
        return Person.parse(subjects, column("exclude"), reference=reference)
    except UsageError as error:
        raise UsageError(f"{path}, line {line}: {error.message}", error.next_step) from None
