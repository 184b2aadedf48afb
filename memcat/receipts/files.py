"""Receipts as files: JSON, or a page to file that carries the signed JSON inside it."""

from __future__ import annotations

import html
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from memcat.catalog.private import write_private
from memcat.formats.pages import render_page
from memcat.formats.typed import read_typed_file
from memcat.model import UsageError
from memcat.receipts.fleet_model import FleetReceipt
from memcat.receipts.model import Receipt
from memcat.workspace import Workspace

_EMBEDDED = re.compile(r'<pre id="memcat-receipt">(.*?)</pre>', re.DOTALL)
_LAYOUTS = (3, 2, 1)  # newest first; a page that was filed in an older one must still verify


def receipt_path(workspace: Workspace, receipt_id: str) -> Path:
    return workspace.data_dir / "receipts" / f"{receipt_id}.json"


def check_writable(path: Path) -> None:
    """Before anything is erased."""
    folder = path.absolute().parent
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UsageError(f"{path} cannot be written.", "Name a file in a folder that exists.")


def write_receipt(path: Path, receipt: Mapping[str, Any]) -> None:
    is_page = path.suffix.lower() in (".html", ".htm")
    write_private(path, (page(receipt) if is_page else json.dumps(receipt, indent=2)).encode())


def page(receipt: Mapping[str, Any], layout: int = _LAYOUTS[0]) -> str:
    name = "fleet_receipt.html" if "machines" in receipt else "receipt.html"
    signed = json.dumps(receipt, indent=2, sort_keys=True)
    template = Path(__file__).with_name(name)
    return render_page(template, receipt=json.loads(signed), signed=signed, layout=layout)


def read_receipt(name: str | Path, workspace: Workspace) -> tuple[Receipt | FleetReceipt, bool]:
    """A file, or the id of one in the data folder; and whether a page shows what it carries."""
    path = Path(name)
    if not path.exists() and (kept := receipt_path(workspace, path.name)).exists():
        path = kept
    text = read_typed_file(path, "receipt")
    embedded = _EMBEDDED.search(text) if text.lstrip().startswith("<") else None
    try:
        parsed = json.loads(html.unescape(embedded[1]) if embedded else text)
        if not isinstance(parsed, dict) or not {"format", "id"} & parsed.keys():
            raise ValueError
    except (ValueError, RecursionError):
        step = "Give the .json or .html file that `memcat purge` wrote, or its id."
        raise UsageError(f"{path} is not a receipt.", step) from None
    receipt = cast(Receipt | FleetReceipt, parsed)  # only its signature can vouch for the rest
    try:
        pages = (page(receipt, layout).split() for layout in _LAYOUTS)
        return receipt, not embedded or text.split() in pages
    except Exception:  # a template cannot show what was mangled
        return receipt, False
