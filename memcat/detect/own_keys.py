"""Tells a vendor's key that goes to that vendor's API from a key that leaks."""

from __future__ import annotations

import re
from collections.abc import Iterable

from . import vocabulary as v
from .cues import Text

_HOST = re.compile(r"(?:\w+://)?(?:[^\s/'\"@]*@)?([\w.-]*)")
_VENDOR = re.compile(r"(?:api\.|www\.)?([a-z][a-z0-9]{2,})\.(?:com|org|io|ai|app|dev|co|so)")
_KEY = r"\w*_(?:key|token|secret)\b"


def sole_vendor(lines: Iterable[Text]) -> str:
    """`notion` if all addresses are like api.notion.com; empty if there is any other."""
    vendors = set()
    for line in (line for line in lines if not line.text.startswith(("#", "//"))):
        for address in v.ADDRESS.matches(line.text):
            host = _HOST.findall(line.text[address.start() :])[0]
            named = _VENDOR.fullmatch(host)
            vendors.add(named[1] if named else "")
    return vendors.pop() if len(vendors) == 1 else ""


def without_keys_of(vendor: str, code: str) -> str:
    """Code without the expressions that pick out that vendor's key and nothing else."""
    if not vendor:
        return code
    name = vendor + _KEY
    own = (
        rf"\bgrep (?:-[emo1 ]+ )?[\"'^]*{name}[^\s|]* [^\s|;)]+",
        rf"[\w.]+(?:\([^()]*\))?(?:\[|\.get\(|\.)[\"']?{name}",
        rf"\.config/{vendor}/[\w.-]+(?![\w./-])",
        rf"\b{name}(?! ?=)",
    )
    return re.sub("|".join(own), "", code)
