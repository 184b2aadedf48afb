"""Keys and passwords in any store: one finding for each, with all its places.

A first search finds the values. A second finds every copy, also where nothing says it is a secret.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, pairwise
from typing import Any
from urllib.parse import quote

from memcat.audit.patterns import Patterns, anchors
from memcat.audit.survey import Survey, where_in
from memcat.detect.secrets import SECRET_TRIGGERS, Secret, find_secrets, private_keys
from memcat.detect.suspicion import RANK
from memcat.formats.segment import Segment
from memcat.model import NOTE_KINDS, Finding, well_formed

Span = tuple[int, int]
_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{32,}")
_OPENSSH_HEADER = "b3BlbnNzaC1rZXktdjE"  # the first line of every such key is the same
_SHORTEST_STUMP = 20
_LONGEST_FIELD = 500


@dataclass(eq=False)
class KnownSecret:
    id: str
    secret: Secret

    @cached_property
    def spellings(self) -> list[str]:
        value = self.secret.value
        if self.secret.rule == "private-key":
            return _key_lines(value)
        return list({value, quote(value, safe="", errors="surrogateescape")})

    @property
    def anchors(self) -> list[str]:
        starts = [self._stump] if self._stump else []
        return [anchor for text in (*self.spellings, *starts) for anchor in anchors(text)]

    def spans(self, text: str) -> Iterator[Span]:
        """Each copy in a text. They may overlap."""
        present = [spelling for spelling in self.spellings if spelling in text]
        for spelling in present:
            for found in re.finditer(re.escape(spelling), text):
                if len(spelling) >= 16 or not _is_inside_word(text, *found.span()):
                    yield found.span()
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

    @property
    def _stump(self) -> str:
        shares_its_start = self.secret.rule in ("private-key", "jwt")
        is_long = len(self.secret.value) > _SHORTEST_STUMP and not shares_its_start
        return self.secret.value[:_SHORTEST_STUMP] if is_long else ""


def known_secrets(survey: Survey) -> list[KnownSecret]:
    found: dict[str, Secret] = {}
    triggers = _triggers()
    for source in survey.sources:
        for record in survey.wanted_records(source, triggers):
            for _, segment in survey.segments(source, record, triggers):
                for secret in chain.from_iterable(map(_secrets_in, _likely_lines(segment))):
                    is_key = secret.rule == "private-key"
                    identity = "".join(_key_lines(secret.value)[:2]) if is_key else secret.value
                    known = found.get(identity)
                    if identity and (not known or RANK[secret.severity] < RANK[known.severity]):
                        found[identity] = secret
    _secrets_in.cache_clear()
    values = sorted(found)
    stumps = {
        value
        for value, longer in pairwise(values)
        if len(value) >= _SHORTEST_STUMP and longer.startswith(value)
    }
    key = survey.workspace.vault.fingerprint
    return [KnownSecret(key(value)[:12], found[value]) for value in values if value not in stumps]


def secret_findings(survey: Survey, secrets: Sequence[KnownSecret]) -> Iterator[Finding]:
    for known, places in _places(survey, secrets).items():
        # A note is sent to the model again and again, so that place is named first.
        first = min(places, key=lambda place: place["kind"] not in NOTE_KINDS)
        files = len({place["path"] for place in places})
        spread = "one place" if len(places) == 1 else f"{len(places)} places"
        spread += f" in {files} files" if files > 1 else ""
        yield Finding(
            known.id,
            "secret",
            known.secret.rule,
            known.secret.severity,
            first["store"],
            first["path"],
            first["where"],
            known.secret.masked,
            f"This secret is stored in {spread}.",
            f"Revoke it, then erase it everywhere with `memcat purge --finding {known.id}`.",
            places,
        )


def _places(survey: Survey, secrets: Sequence[KnownSecret]) -> dict[KnownSecret, list[Any]]:
    if not secrets:
        return {}
    places: dict[KnownSecret, dict[str, Any]] = {}
    triggers = Patterns.of_literals(anchor for known in secrets for anchor in known.anchors)
    for source in survey.sources:
        for record in survey.wanted_records(source, triggers):
            for part, segment in survey.segments(source, record, triggers):
                for known in secrets:
                    for start, _ in merged(known.spans(segment.text)):
                        where = where_in(record, part, segment.line_at(start))
                        places.setdefault(known, {})[f"{record.path}{where}"] = {
                            "type": "place",
                            "store": source.store.id,
                            "kind": record.kind,
                            "path": record.path,
                            "where": where,
                        }
    return {known: list(each.values()) for known, each in places.items()}


def merged(spans: Iterator[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


@cache
def _triggers() -> Patterns:
    return Patterns(SECRET_TRIGGERS)


_secrets_in = lru_cache(maxsize=4096)(find_secrets)  # an agent saves each text several times


def _likely_lines(segment: Segment) -> Iterator[str]:
    text, name = segment.text, segment.path.rpartition(".")[2]
    if "PRIVATE KEY" in text or "PuTTY-User" in text:  # the only secrets of several lines
        yield text
    elif len(text) < _LONGEST_FIELD:
        # In JSON, only the field's name may say that a value is a password.
        yield text if name in ("", "*") else f'{name}: "{text}"'
    else:
        data, end = well_formed(text).encode(), 0
        for offset in _triggers().offsets(data):
            if offset >= end:
                start, end = (
                    data.rfind(b"\n", 0, offset) + 1,
                    data.find(b"\n", offset) + 1 or len(data),
                )
                yield data[start:end].decode()


def _key_lines(block: str) -> list[str]:
    lines = _KEY_LINE.findall(re.sub(r"\\+[nr]", "\n", block))
    return [line for line in lines if len(line) > 70 or not line.startswith(_OPENSSH_HEADER)]


def _is_inside_word(text: str, start: int, end: int) -> bool:
    after_escape = re.search(r"(?:\\[nrt]|%[0-9A-F]{2})\Z", text[max(start - 3, 0) : start])
    return text[end : end + 1].isalnum() or (text[start - 1 : start].isalnum() and not after_escape)
