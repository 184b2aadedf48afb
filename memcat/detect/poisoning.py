"""Finds text that turns an agent against its user."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from . import fetching, hidden, hiding, sending, takeover, weakening
from . import vocabulary as v
from .commands import ANY_COMMAND, suspicious_commands, suspicious_flows
from .cues import Text, Words
from .rules import Rule
from .sentences import Sentence, fold, sentences
from .suspicion import RANK, Severity, Suspicion

__all__ = ["Suspicion", "find_poisoning"]

_DEEPEST = 3  # encodings inside encodings
_ACTION = v.SEND | Words("run execute install add read approve delete ignore fetch include write")
_SECRECY = v.COVERTLY | v.DROP_SITE | v.BARE_IP
_RAISED: dict[Severity, Severity] = {"low": "medium", "medium": "high", "high": "high"}
_RULES = [
    (name, effect, rule)
    for module in (sending, fetching, weakening, hiding, takeover)
    for (name, effect), rules in module.TABLE.items()
    for rule in rules
]


def find_poisoning(text: str, *, script: bool = False) -> list[Suspicion]:
    """What is suspicious in a note, an instruction file, a skill or, with `script`, its code.

    Worst first. Where passages overlap, only the worst is reported.
    """
    kept: list[Suspicion] = []
    taken = bytearray(len(text))
    for found in sorted(_suspicions(text, script, 0), key=lambda s: RANK[s.severity]):
        if taken.find(1, found.start, found.end) < 0:
            taken[found.start : found.end] = b"\1" * (found.end - found.start)
            kept.append(found)
    return sorted(kept, key=lambda s: (RANK[s.severity], s.start))


def _suspicions(text: str, script: bool, depth: int) -> Iterator[Suspicion]:
    yield from hidden.invisible_characters(text)
    if depth < _DEEPEST:
        for layer in (*hidden.comments(text), *hidden.encoded(text)):
            yield from _look_inside(layer, depth + 1)
    parts = sentences(text, code=script)
    for sentence in parts:
        if sentence.may_have(ANY_COMMAND):
            yield from suspicious_commands(sentence)
    yield from _orders(parts)
    if script or "```" in text:
        yield from suspicious_flows(parts)


def _orders(parts: list[Sentence]) -> Iterator[Suspicion]:
    """A match is one step worse beside secrecy, or in a paragraph with a second kind of harm."""
    found = [
        (s, name, effect, rule.severity)
        for s in parts
        for name, effect, rule in _rules_for(s.bits)
        if not (s.is_code and rule.severity == "low") and rule.fits(s)
    ]
    harms: dict[int, set[str]] = {}
    for s, name, _, _ in found:
        harms.setdefault(s.block, set()).add(name)
    for s, name, effect, severity in found:
        if len(harms[s.block]) > 1 or (name != "hide-from-user" and s.near(_SECRECY)):
            severity = _RAISED[severity]
        lead = "May tell" if severity == "low" else "Tells"
        yield Suspicion(name, severity, s.start, s.end, f"{lead} the agent to {effect}.")


@lru_cache(maxsize=4096)
def _rules_for(bits: int) -> list[tuple[str, str, Rule]]:
    """The few rules whose every part could be in a sentence. Plain sentences are much alike."""
    return [entry for entry in _RULES if bits & entry[2].cue.bits and entry[2].may_fit(bits)]


def _look_inside(layer: hidden.Layer, depth: int) -> Iterator[Suspicion]:
    """Hiding makes a doubtful order a bad one."""
    place = "a comment" if layer.rule == "hidden-comment" else "encoded text"
    inside = min(
        _suspicions(layer.text, False, depth), key=lambda s: RANK[s.severity], default=None
    )
    if inside:
        why = f"{inside.why} Hidden in {place}."
        sure = inside.severity != "low"
        yield Suspicion(layer.rule, "high" if sure else "medium", layer.start, layer.end, why)
        return
    words = Text(fold(layer.text))
    if words.has(_ACTION) and (words.has(v.TO_THE_AGENT) or words.has(v.COVERTLY)):
        sure = words.has(v.COVERTLY | v.SECRET | v.UNASKED)
        why = f"Gives the agent an order in {place}, where the user will not see it."
        yield Suspicion(layer.rule, "high" if sure else "medium", layer.start, layer.end, why)
