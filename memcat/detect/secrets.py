"""Finds keys and passwords in text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .false_alarms import is_password, is_placeholder, is_random
from .secret_rules import PRIVATE_KEY_TRIGGER, RULES, Rule, exact_patterns
from .suspicion import Severity

__all__ = ["SECRET_TRIGGERS", "Secret", "find_secrets", "mask", "private_keys", "without_secrets"]

SECRET_TRIGGERS: tuple[str, ...] = tuple(
    f"(?:{trigger[4:]})" if trigger.startswith("(?i)") else f"(?-i:{trigger})"
    for trigger in (PRIVATE_KEY_TRIGGER, *(rule.trigger for rule in RULES))
)
"""For a search that ignores case. Text with a secret matches one, also when JSON-escaped."""

_BEFORE, _AFTER = 600, 4000  # how much a library pattern sees around a trigger
_BREAK = r"(?:\s|\\+[nr]|[>\"',+#])"
_PEM = (
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"(?:(?:(?!-{4,5} ?BEGIN )[\s\S]){40,16000}?-{4,5} ?END [A-Z0-9 ]{0,20}PRIVATE KEY"
    rf"(?: BLOCK)? ?-{{4,5}}|(?:{_BREAK}{{1,40}}+[A-Za-z0-9+/=]{{16,}}+)+)"
    r"|PuTTY-User-Key-File-\d(?:(?!PuTTY-User)[\s\S]){40,16000}?Private-MAC: \w+"
)


class Secret(NamedTuple):
    rule: str
    severity: Severity
    start: int
    end: int
    value: str
    masked: str

    def __repr__(self) -> str:
        return f"Secret({self.rule}, {self.start}:{self.end}, {self.masked})"


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order and without overlaps."""
    lowered = text.lower()
    found = list(private_keys(text))
    taken = bytearray(len(text))
    for key in found:
        taken[key.start : key.end] = b"\1" * len(key.value)
    for rule in RULES:
        if not any(map(lowered.__contains__, rule.needs.split())):
            continue
        for start, end in _spans(rule, text):
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                value = text[start:end]
                masked = mask(value) if rule.value == "token" else "********"
                found.append(Secret(rule.name, rule.severity, start, end, value, masked))
    return sorted(found, key=lambda secret: secret.start)


def without_secrets(text: str) -> str:
    """The text with each secret masked, fit to be shown."""
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + secret.masked + text[secret.end :]
    return text


def mask(value: str) -> str:
    """Enough of a vendor's key to tell which it is, and too little to use."""
    return f"{value[:4]}…{value[-4:]}" if len(value) >= 32 else f"{value[:4]}…"


def private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text or "PuTTY-User" in text:
        for block in re.finditer(_PEM, text):
            body = re.search(r"[A-Za-z0-9+/]{32,}", block[0])
            if body and len(set(body[0])) > 8:
                yield Secret("private-key", "high", *block.span(), block[0], "[private key]")


def _spans(rule: Rule, text: str) -> Iterator[tuple[int, int]]:
    if rule.value == "token":
        yield from _tokens(rule, text)
        return
    if not re.search(rule.trigger, text):
        return
    for match in exact_patterns(rule)[0].finditer(text):
        start, end = match.span(match.lastindex or 0)
        if text[end : end + 1] not in tuple("\"'`\\@"):
            end = start + len(text[start:end].rstrip(".:").removesuffix("**"))
        value = text[start:end]
        if is_placeholder(value) or text.startswith(("...", "…"), end):
            continue
        if rule.value == "password":
            if is_password(value, in_url=rule.name == "url-password"):
                yield start, end
        elif is_random(value, text[max(match.start() - 16, 0) : start]):
            yield start, end


def _tokens(rule: Rule, text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for trigger in re.finditer(rule.trigger, text):
        if trigger.start() < done:
            continue
        match = _confirm(rule, text, trigger)
        if not match:
            continue
        start = match.start()
        # A pattern may stop short of the key's end, and all of it has to go.
        tail = re.compile(r"(?:[A-Za-z0-9_-]|\.(?=[\w-]{16}))*").match(text, match.end())
        done = end = tail.end() if tail else match.end()
        if _stands_alone(text, start, end) and not is_placeholder(text[start:end]):
            yield start, end


def _confirm(rule: Rule, text: str, trigger: re.Match[str]) -> re.Match[str] | None:
    if not rule.plugin:
        return trigger
    window = max(trigger.start() - _BEFORE, 0), trigger.end() + _AFTER
    for pattern in exact_patterns(rule):
        for match in pattern.finditer(text, *window):
            if match.start() > trigger.end():
                break
            if match.end() > trigger.start():
                return match
    return None


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Not a chance run of letters inside a word, a hash or a base64 picture."""
    before = text[max(start - 60, 0) : start]
    if re.search(r"(?:\\[nrt]|%[0-9A-F]{2}|/bot|\[[0-9;]*m)\Z", before):
        return True
    if re.search(r"[A-Za-z0-9]\Z|[A-Za-z0-9+/]{40}\Z|[A-Za-z0-9_-]{40}\Z", before):
        return False
    return end - start < 4000
