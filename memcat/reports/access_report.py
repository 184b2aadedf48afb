"""The report that answers an access request (GDPR Article 15), as HTML, JSON or CSV."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcat.catalog.private import write_private
from memcat.formats.pages import render_page
from memcat.model import Policy, UsageError, timestamp
from memcat.reports.redaction import Redacted

Report = dict[str, Any]

_NOT_STATED = "not stated"
_COLUMNS = ("store", "agent", "kind", "text", "copies", "purpose", "recipients", "retention")
_INCOMPLETE = "Some stores could not be searched, so this report may lack passages."
_NOTICES = {
    "withheld": "Withheld in full, for instance because they concern someone else",
    "partly_withheld": "Withheld in part, to protect other people",
    "unreviewed": "Left out because nobody has yet checked whether they are about you",
}
_UNITS = {"h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}


@dataclass
class Disclosed:
    """One passage that may be sent, with where and why it is kept."""

    redacted: Redacted
    store: str
    agent: str
    kind: str
    policy: Policy
    copies: int = 1


def build_report(
    subject: Sequence[str],
    passages: Iterable[Disclosed],
    *,
    company: str | None,
    complete: bool,
    withheld: int = 0,
    unreviewed: int = 0,
) -> Report:
    """`withheld` and `unreviewed` count further passages, which are not among these."""
    sections: list[Report] = []
    in_full, in_part = set(), set()
    for passage in passages:
        text = passage.redacted.sent
        if text:
            row = {"kind": passage.kind, "text": text, "copies": passage.copies}
            _section_for(passage, sections)["passages"].append(row)
        if passage.redacted.withholds and text:
            in_part.add(text)
        elif passage.redacted.withholds:
            in_full.add(passage.redacted.text)
    for section in sections:
        section["passages"] = _each_once(section["passages"])
    return {
        "format": "memcat-access-report/1",
        "created": timestamp(),
        "company": company,
        "subject": list(subject),
        "status": "complete" if complete else "incomplete",
        "withheld": withheld + len(in_full),
        "partly_withheld": len(in_part),
        "unreviewed": unreviewed,
        "stores": sections,
    }


def notices(report: Report) -> list[str]:
    """What the report leaves out."""
    counted = [
        f"{words}: {number:,} passage{'' if number == 1 else 's'}."
        for name, words in _NOTICES.items()
        if (number := report.get(name))
    ]
    return counted if report["status"] == "complete" else [_INCOMPLETE, *counted]


def check_format(path: Path) -> str:
    """The format that this file's extension asks for."""
    extension = path.suffix.lower().removeprefix(".")
    if extension not in _RENDERERS:
        raise UsageError(
            f"{path} does not say which format to write.", "End it in .html, .json or .csv."
        )
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"{path} cannot be written.", "Name a file in a folder that exists.")
    return extension


def render(report: Report, extension: str) -> bytes:
    return _RENDERERS[extension](report).encode()


def write_report(path: Path, report: Report) -> None:
    data = render(report, check_format(path))
    try:
        write_private(path, data)
    except OSError as error:
        raise UsageError(
            f"{path} could not be written: {error.strerror}.", "Name another file."
        ) from None


def _section_for(passage: Disclosed, sections: list[Report]) -> Report:
    """An agent's stores are one section, as far as they are handled alike."""
    policy, kind = passage.policy, passage.kind
    period = policy.retention.get(kind)
    handling = {
        "agent": passage.agent,
        "purpose": policy.purpose,
        "recipients": policy.recipients,
        "contact": policy.owner,
    }
    for section in sections:
        is_alike = all(section[name] == value for name, value in handling.items())
        if is_alike and section["retention"].setdefault(kind, period) == period:
            return section
    sections.append({"id": passage.store, **handling, "retention": {kind: period}, "passages": []})
    return sections[-1]


def _each_once(rows: Sequence[Report]) -> list[Report]:
    """A passage that repeats another, or one of its lines, counts as a copy of it."""
    distinct: list[Report] = []
    by_words: dict[str, Report] = {}
    for row in sorted(rows, key=lambda row: -row["text"].count("\n")):
        if earlier := by_words.get(_words(row["text"])):
            earlier["copies"] += row["copies"]
            continue
        distinct.append(row)
        for part in (row["text"], *row["text"].splitlines()):
            by_words.setdefault(_words(part), row)
    return distinct


def _words(text: str) -> str:
    return " ".join(text.strip().removeprefix("- ").removesuffix(".").split())


def _in_words(period: str | None) -> str:
    if not (found := re.fullmatch(rf"(\d+) ?({'|'.join(_UNITS)})", period or "")):
        return period or "no limit"
    return f"{found[1]} {_UNITS[found[2]]}{'' if found[1] == '1' else 's'}"


def _as_json(report: Report) -> str:
    return json.dumps(report, ensure_ascii=False, indent=2) + "\n"


def _as_html(report: Report) -> str:
    template = Path(__file__).with_name("access_report.html")
    seen: set[str] = set()
    sections = []
    for section in report["stores"]:
        new = [row for row in section["passages"] if _words(row["text"]) not in seen]
        seen.update(_words(row["text"]) for row in new)
        sections.append(section | {"passages": new, "repeats": len(section["passages"]) - len(new)})
    wording = {"notices": notices(report), "not_stated": _NOT_STATED, "in_words": _in_words}
    return render_page(template, report=report, sections=sections, **wording)


def _as_csv(report: Report) -> str:
    out = io.StringIO()
    sheet = csv.DictWriter(out, _COLUMNS)
    sheet.writeheader()
    for store in report["stores"]:
        for passage in store["passages"]:
            row = {
                **passage,
                "store": store["id"],
                "agent": store["agent"],
                "purpose": store["purpose"] or _NOT_STATED,
                "recipients": "; ".join(store["recipients"]) or _NOT_STATED,
                "retention": store["retention"][passage["kind"]] or "no limit",
            }
            sheet.writerow({name: _as_text(str(value)) for name, value in row.items()})
    sheet.writerows({"kind": "notice", "text": notice} for notice in notices(report))
    return "\ufeff" + out.getvalue()  # without the mark, Excel does not read it as UTF-8


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


_RENDERERS: dict[str, Callable[[Report], str]] = {
    "html": _as_html,
    "json": _as_json,
    "csv": _as_csv,
}
