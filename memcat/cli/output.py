"""Prints results. Remembered text is untrusted, so all of it passes through `safe`."""

from __future__ import annotations

import json
import re
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import typer

from memcat.model import Limit, Problem, Skipped, to_json, well_formed

if TYPE_CHECKING:
    from rich.console import Console

FAILED, USAGE, INCOMPLETE = 1, 2, 3
_MOST_LISTED = 30
_COMMAND = re.compile(r"memcat [a-z]+ (?:--?\w|\d{8}T)|`memcat |--\w+ \S+ --\w")


def safe(text: object, limit: int | None = None) -> str:
    """One line in which no character can move the cursor, reorder text or hide."""
    line = " ".join(well_formed(str(text)).split())
    if limit and len(line) > limit:
        line = line[: limit - 1] + "…"
    if line.isprintable():
        return line
    hidden = ("Cc", "Cf", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in hidden else c for c in line)


def say(
    text: object = "",
    style: str = "",
    indent: int = 0,
    *,
    err: bool = False,
    one_line: bool = False,
) -> None:
    """Plain text, never markup. `style` is rich's, like "bold red". `one_line` cuts it short."""
    line = " " * indent + safe(text, console(err).width - indent if one_line else None)
    is_terminal = (sys.stderr if err else sys.stdout).isatty()
    # A command stays on one line, so that it can be copied.
    if is_terminal and len(line) > console(err).width and not _COMMAND.search(line):
        margin, width = " " * indent, console(err).width
        line = textwrap.fill(
            line, width, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
        )
    _print(line, style, err)


def _print(line: str, style: str, err: bool) -> None:
    stream = sys.stderr if err else sys.stdout
    if style and stream.isatty():
        console(err).print(line, style=style, soft_wrap=True)
    else:
        print(line, file=stream)


def warn(text: object) -> None:
    sys.stdout.flush()
    say(text, "yellow", err=True)


def print_json(value: Any) -> None:
    """A list among the object's fields is printed an item a line, so its size costs no memory."""
    fields = value if isinstance(value, dict) else to_json(value)
    write = sys.stdout.write
    write("{")
    for number, (name, field) in enumerate(fields.items()):
        write(f"{',' if number else ''}\n  {json.dumps(name)}: ")
        if isinstance(field, list) and field:
            for index, item in enumerate(field):
                write(f"{',' if index else '['}\n    {json.dumps(to_json(item))}")
            write("\n  ]")
        else:
            write(json.dumps(to_json(field)))
    write("\n}\n")


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    styles: Sequence[str] = (),
    *,
    err: bool = False,
) -> None:
    """`styles` has one for each row. No cell is cut or broken: where the terminal is too narrow,
    the widest columns move to lines of their own under each row."""
    from rich.cells import cell_len

    cells = [[safe("" if cell is None else cell) for cell in row] for row in rows]
    columns = enumerate(zip(headers, *cells, strict=False))
    widths = {n: max(map(cell_len, column)) for n, column in columns if any(column[1:]) or not n}
    below: list[int] = []
    while len(widths) > 1 and sum(widths.values()) + 2 * (len(widths) - 1) > console(err).width:
        below.append(max(list(widths)[1:], key=widths.__getitem__))
        del widths[below[-1]]

    def line(row: Sequence[str]) -> str:
        return "  ".join(row[n] + " " * (w - cell_len(row[n])) for n, w in widths.items()).rstrip()

    _print(line(headers), "bold", err)
    for number, row in enumerate(cells):
        _print(line(row), styles[number] if styles else "", err)
        for column in filter(row.__getitem__, sorted(below)):
            say(f"{headers[column]}: {row[column]}".lstrip(": "), "dim", 2, err=err)


@cache
def console(err: bool = False) -> Console:
    from rich.console import Console

    width = None if (sys.stderr if err else sys.stdout).isatty() else 250
    return Console(stderr=err, markup=False, highlight=False, emoji=False, width=width)


def print_problems(problems: Sequence[Problem], *, err: bool = False) -> None:
    if problems:
        say(err=err)
        say(count(len(problems), "problem") + ":", "bold red", err=err)
    places: dict[tuple[str, str, str], list[str]] = {}
    for problem in problems:
        alike = places.setdefault((problem.code, problem.reason, problem.next_step), [])
        alike += filter(None, [problem.path or problem.store])
    for (code, reason, next_step), paths in islice(places.items(), _MOST_LISTED):
        say(f"[{code}] {reason}", "red", 2, err=err)
        if next_step:
            say(next_step, indent=2, err=err)
        for path in paths[:_MOST_LISTED]:
            say(path, indent=6, err=err)
    if max(len(places), *map(len, places.values()), 0) > _MOST_LISTED:
        say("There are more; --json lists all.", indent=2, err=err)


def print_gaps(skipped: Sequence[Skipped], limits: Sequence[Limit] = ()) -> None:
    for item in islice(skipped, _MOST_LISTED):
        say(f"Skipped {item.path or item.store}: {item.reason}", "yellow")
    for limit in islice((limit for limit in limits if limit.store or limit.path), _MOST_LISTED):
        say(f"Note on {limit.path or limit.store}: {limit.reason}", "dim")


def finish(problems: Sequence[object], *, failed: bool = False) -> None:
    """End with the contract's exit code."""
    if problems or failed:
        raise typer.Exit(INCOMPLETE if problems else FAILED)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def await_a_decision(passages: int) -> str:
    return f"{count(passages, 'passage awaits', 'passages await')} a decision"


def size(amount: float | None) -> str:
    if amount is None:
        return ""
    for unit in ("B", "kB", "MB", "GB"):
        if amount < 1000:
            return f"{amount:.{int(unit != 'B' and amount < 10)}f} {unit}"
        amount /= 1000
    return f"{amount:.1f} TB"


def short_path(path: str, home: object) -> str:
    rest = path.removeprefix(str(home))
    return f"~{rest}" if rest != path and rest[:1] in ("", "/", "\\") else path
