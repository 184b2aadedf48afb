"""Keys and passwords in any store: one finding for each, with all its places.

A first search finds the values. A second finds every copy, also where nothing says it is a secret.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Any

from memcat.audit.copies import SHORTEST_STUMP, KnownSecret, key_lines, merged
from memcat.audit.notes import where_in
from memcat.audit.patterns import Patterns
from memcat.audit.survey import Survey
from memcat.detect.secrets import SECRET_TRIGGERS, Secret, find_secrets
from memcat.detect.suspicion import RANK
from memcat.formats.segment import Segment
from memcat.model import NOTE_KINDS, Finding, well_formed

_LONGEST_FIELD = 500


def known_secrets(survey: Survey) -> list[KnownSecret]:
    found: dict[str, Secret] = {}
    triggers = _triggers()
    for source in survey.sources:
        for record in survey.wanted_records(source, triggers):
            for _, segment in survey.segments(source, record, triggers):
                for secret in chain.from_iterable(map(_secrets_in, _likely_lines(segment))):
                    is_key = secret.rule == "private-key"
                    identity = "".join(key_lines(secret.value)[:2]) if is_key else secret.value
                    known = found.get(identity)
                    if identity and (not known or RANK[secret.severity] < RANK[known.severity]):
                        found[identity] = secret
    _secrets_in.cache_clear()
    values = sorted(found)
    stumps = {
        value
        for value, longer in pairwise(values)
        if len(value) >= SHORTEST_STUMP and longer.startswith(value)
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
