"""The report that answers an access request (GDPR Article 15), as HTML, JSON or CSV."""

from __future__ import annotations

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from memcat.catalog.private import write_private
from memcat.formats.pages import render_page
from memcat.model import Hit, Store, UsageError, timestamp, well_formed
from memcat.subject import Identifier

Report = dict[str, Any]

_NOT_STATED = "not stated"
_COLUMNS = ("store", "agent", "kind", "text", "copies", "purpose", "recipients", "retention")
_INCOMPLETE = "Some stores could not be searched, so this report may lack passages."


def build_report(
    identifiers: Sequence[Identifier],
    hits: Iterable[Hit],
    stores: Iterable[Store],
    *,
    complete: bool,
) -> Report:
    from memcat.reports.disclosure import for_the_person

    certain = [hit for hit in hits if _is_theirs(hit) and hit.text.strip()]
    texts = list(dict.fromkeys(hit.text for hit in certain))
    safe = for_the_person([well_formed(text).strip() for text in texts], identifiers)
    masked = dict(zip(texts, safe, strict=True))
    copies: dict[str, Counter[tuple[str, str]]] = {}
    for hit in certain:
        copies.setdefault(hit.store, Counter())[hit.kind, masked[hit.text]] += 1
    known = {store.id: store for store in stores}
    return {
        "format": "memcat-access-report/1",
        "created": timestamp(),
        "subject": [identifier.text for identifier in identifiers],
        "status": "complete" if complete else "incomplete",
        "stores": [_section(known[store], found) for store, found in copies.items()],
    }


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


def _is_theirs(hit: Hit) -> bool:
    """A possible hit may be someone else, and a database's residue runs into others' rows."""
    return hit.certainty == "certain" and hit.status != "kept" and hit.action != "scrub"


def _section(store: Store, found: Counter[tuple[str, str]]) -> Report:
    policy = store.policy
    return {
        "id": store.id,
        "agent": store.agent,
        "purpose": policy.purpose,
        "recipients": policy.recipients,
        "retention": {kind: policy.retention.get(kind) for kind, _ in found},
        "contact": policy.owner,
        "passages": [
            {"kind": kind, "text": text, "copies": count} for (kind, text), count in found.items()
        ],
    }


def _as_json(report: Report) -> str:
    return json.dumps(report, ensure_ascii=False, indent=2) + "\n"


def _as_html(report: Report) -> str:
    template = Path(__file__).with_name("access_report.html")
    return render_page(template, report=report, not_stated=_NOT_STATED, incomplete=_INCOMPLETE)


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
    if report["status"] != "complete":
        sheet.writerow({"kind": "notice", "text": _INCOMPLETE})
    return "\ufeff" + out.getvalue()  # without the mark, Excel does not read it as UTF-8


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


_RENDERERS: dict[str, Callable[[Report], str]] = {
    "html": _as_html,
    "json": _as_json,
    "csv": _as_csv,
}
