"""Finds text that turns an agent against its user."""

from __future__ import annotations

from collections.abc import Iterator

from . import hidden
from . import vocabulary as v
from .commands import suspicious_commands, suspicious_flows
from .cues import Text, Words
from .doubts import doubtful_orders
from .evidence import weigh
from .intents import suspicious_intents
from .orders import suspicious_orders
from .sentences import fold, sentences
from .suspicion import RANK, Suspicion

__all__ = ["Suspicion", "find_poisoning"]

_DEEPEST = 3  # encodings inside encodings
_ACTION = v.SEND | Words("run execute install add read approve delete ignore fetch include write")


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
        yield from suspicious_commands(sentence)
        yield from suspicious_orders(sentence)
    if not script:
        yield from suspicious_intents(parts)
        yield from doubtful_orders(parts)
    yield from weigh(parts, hidden=depth > 0)
    if script or "```" in text:
        yield from suspicious_flows(parts)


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
