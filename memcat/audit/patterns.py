"""The audit's prefilter, which tells where in raw bytes to decode."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from memcat.subject.prefilter.engines import compile_search

_PLAIN_RUN = re.compile(r"[A-Za-z0-9 ,.:_-]+")
_LONGEST_ANCHOR = 48


class Patterns:
    overlap = 4096

    def __init__(self, patterns: Iterable[str], words: Iterable[str] = ()) -> None:
        """Patterns are those of `compile_search`. `words` are sought in full-text indexes."""
        self._search = compile_search(dict.fromkeys(patterns, 0))
        self.words = tuple(tuple(re.findall(r"[^\W_]+", each.lower())) for each in words)

    @classmethod
    def of_literals(cls, literals: Iterable[str]) -> Patterns:
        literals = list(filter(None, literals))
        return cls(map(_pattern_of, literals), literals)

    def fires(self, data: bytes) -> bool:
        return bool(self._search(bytes(data)))

    def offsets(self, data: bytes) -> list[int]:
        # A match may end in a JSON key, and what is sought is then the value just after it.
        ends = [end for end, _ in self._search(bytes(data))]
        return sorted({*(end - 1 for end in ends), *(min(end + 2, len(data) - 1) for end in ends)})


class Literals:
    """Tells in one pass which of many literals a text holds."""

    def __init__(self, literals: Iterable[str]) -> None:
        self._spellings: dict[str, list[str]] = {}  # the search ignores case
        for literal in literals:
            self._spellings.setdefault(_pattern_of(literal), []).append(literal)
        self._search = compile_search({pattern: pattern for pattern in self._spellings})

    def found_in(self, text: str) -> set[str]:
        patterns = {pattern for _, pattern in self._search(text.encode("utf-8", "replace"))}
        return {each for pattern in patterns for each in self._spellings[pattern] if each in text}


def _pattern_of(literal: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in literal.encode("utf-8", "surrogateescape").lower())


def anchors(text: str) -> list[str]:
    """Literals of which any copy of a line holds one, also inside JSON."""
    plain = max((run.strip() for run in _PLAIN_RUN.findall(text)), key=len, default="")
    if len(plain) >= min(len(text), 8):
        return [plain[:_LONGEST_ANCHOR]]
    spellings = {text.strip()[:16]}
    for _ in range(2):
        for ascii_only in (True, False):
            spellings |= {json.dumps(each, ensure_ascii=ascii_only)[1:-1] for each in spellings}
    return sorted(spellings | {each.replace("/", "\\/") for each in spellings})
