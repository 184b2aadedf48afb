"""The copies of a known secret in a text: plain, URL-encoded, in base64 or cut short."""

from __future__ import annotations

import re
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from memcat.audit.patterns import anchors
from memcat.detect.secrets import Secret, private_keys

Span = tuple[int, int]
_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{32,}")
_OPENSSH_HEADER = "b3BlbnNzaC1rZXktdjE"  # the first line of every such key is the same
SHORTEST_STUMP = 20
_SHORTEST_BASE64 = 9  # fewer characters could occur by chance
_WRAP = r"(?:(?:\r?\n|\\n)[ \t]*)?"


class _Base64:
    """A value inside base64, starting at one of the three positions that a byte can have."""

    def __init__(self, value: bytes, shift: int, url_safe: bool) -> None:
        encoded = (urlsafe_b64encode if url_safe else b64encode)(bytes(shift) + value).decode()
        # The characters at its ends also depend on the bytes beside it.
        self.core = encoded[(shift * 4 + 2) // 3 : (shift + len(value)) * 4 // 3]
        half = min(len(self.core) // 2, 16)
        self.starts = self.core[:half], self.core[half : 2 * half]  # a line break spoils only one
        self._before = r"[\w+/-]?" if shift else ""
        self._after = r"[\w+/-]?={0,2}" if (shift + len(value)) % 3 else ""

    def spans(self, text: str) -> Iterator[Span]:
        if any(start in text for start in self.starts):
            pattern = self._before + _WRAP.join(map(re.escape, self.core)) + self._after
            yield from (found.span() for found in re.finditer(pattern, text, re.ASCII))


@dataclass(eq=False)
class KnownSecret:
    id: str
    secret: Secret

    @cached_property
    def spellings(self) -> list[str]:
        value = self.secret.value
        if self.secret.rule == "private-key":
            return key_lines(value)
        return list({value, quote(value, safe="", errors="surrogateescape")})

    @property
    def anchors(self) -> list[str]:
        starts = [self._stump] if self._stump else []
        starts += [start for form in self._encoded for start in form.starts]
        return [anchor for text in (*self.spellings, *starts) for anchor in anchors(text)]

    def spans(self, text: str) -> Iterator[Span]:
        """Each copy in a text. They may overlap."""
        present = [spelling for spelling in self.spellings if spelling in text]
        for spelling in present:
            for found in re.finditer(re.escape(spelling), text):
                if len(spelling) >= 16 or not _is_inside_word(text, *found.span()):
                    yield found.span()
        for form in self._encoded:
            yield from form.spans(text)
        if present and self.secret.rule == "private-key":
            blocks = (key for key in private_keys(text) if any(p in key.value for p in present))
            yield from ((block.start, block.end) for block in blocks)
        elif self._stump and self._stump in text:
            # Agents cut previews short, and most of a key is still too much.
            for found in re.finditer(rf"{re.escape(self._stump)}[\w+/-]*+(?=…|\.\.\.|\Z)", text):
                if self.secret.value.startswith(found[0]):
                    yield found.span()

    def masked_in(self, text: str) -> str:
        for start, end in reversed(merged(self.spans(text))):
            text = text[:start] + self.secret.masked + text[end:]
        return text

    @cached_property
    def _encoded(self) -> list[_Base64]:
        is_key = self.secret.rule == "private-key"
        values = self.spellings if is_key else [self.secret.value]
        forms = (
            _Base64(value.encode("utf-8", "surrogateescape"), shift, url_safe)
            for value in values
            for shift in range(3)
            for url_safe in (False, True)
        )
        return list({f.core: f for f in forms if len(f.core) >= _SHORTEST_BASE64}.values())

    @property
    def _stump(self) -> str:
        shares_its_start = self.secret.rule in ("private-key", "jwt")
        is_long = len(self.secret.value) > SHORTEST_STUMP and not shares_its_start
        return self.secret.value[:SHORTEST_STUMP] if is_long else ""


def merged(spans: Iterator[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def key_lines(block: str) -> list[str]:
    lines = _KEY_LINE.findall(re.sub(r"\\+[nr]", "\n", block))
    return [line for line in lines if len(line) > 70 or not line.startswith(_OPENSSH_HEADER)]


def _is_inside_word(text: str, start: int, end: int) -> bool:
    after_escape = re.search(r"(?:\\[nrt]|%[0-9A-F]{2})\Z", text[max(start - 3, 0) : start])
    return text[end : end + 1].isalnum() or (text[start - 1 : start].isalnum() and not after_escape)
