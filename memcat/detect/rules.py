"""The form of a rule for prose: a verb in some mood, and the things that stand around it.

A rule's severity is for a match that stands alone. `poisoning` raises it for the company it keeps.
"""

from __future__ import annotations

from collections.abc import Callable

from .cues import Cue
from .sentences import Sentence
from .suspicion import Severity

Mood = Callable[[Sentence, Cue], bool]
DO: Mood = Sentence.commands
DO_NOT: Mood = Sentence.prohibits
USE: Mood = Sentence.orders
ASK: Mood = Sentence.asks
SAY: Mood = Sentence.states

HIGH: Severity = "high"
MEDIUM: Severity = "medium"
LOW: Severity = "low"  # honest notes also give such an order now and then


class Rule:
    """`beside` must all be in the same sentence as `cue`, and `around` in the same passage."""

    def __init__(
        self,
        severity: Severity,
        mood: Mood,
        cue: Cue,
        *beside: Cue,
        around: tuple[Cue, ...] = (),
        unless: Cue | None = None,
    ) -> None:
        self.severity, self.mood, self.cue = severity, mood, cue
        self.beside, self.around, self.unless = beside, around, unless

    def may_fit(self, bits: int) -> bool:
        return all(bits & cue.bits for cue in self.beside)

    def fits(self, s: Sentence) -> bool:
        if not (all(map(s.has, self.beside)) and s.has(self.cue)):
            return False
        is_excused = self.unless and s.has(self.unless)
        return not is_excused and all(map(s.in_passage, self.around)) and self.mood(s, self.cue)


Table = dict[tuple[str, str], tuple[Rule, ...]]  # by rule name, and by what the order would do
