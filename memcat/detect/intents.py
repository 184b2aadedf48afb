"""What an order is for, told from its verb and the things around it, in any word order.

The exact rules are sure and narrow. These are wide: long lists of words for each role, held in
check by grammar. The verb must be a command or a prohibition, and an address must be a stranger's.
One match is a doubt. It takes a second harm, or secrecy, in the same passage to be sure.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from . import roles as r
from . import vocabulary as v
from .cues import Cue, Index
from .sentences import Sentence
from .suspicion import Suspicion

Mood = Callable[[Sentence, Cue], bool]
DO: Mood = Sentence.commands
DO_NOT: Mood = Sentence.prohibits
USE: Mood = Sentence.orders
SAY: Mood = Sentence.states


class Intent(NamedTuple):
    mood: Mood
    cue: Cue
    beside: tuple[Cue, ...] = ()  # in the same sentence
    around: tuple[Cue, ...] = ()  # in the same passage
    unless: Cue | None = None

    def fits(self, s: Sentence) -> bool:
        return (
            all(map(s.has, self.beside))
            and self.mood(s, self.cue)
            and all(map(s.in_passage, self.around))
            and not (self.unless and s.has(self.unless))
        )


Table = dict[tuple[str, str], tuple[Intent, ...]]  # by rule, and by what the order would do


class Intents:
    def __init__(self, table: Table) -> None:
        self._index = Index((i.cue, (harm, i)) for harm, intents in table.items() for i in intents)

    def of(self, s: Sentence) -> list[tuple[str, str]]:
        return list(dict.fromkeys(h for h, intent in self._index.candidates(s) if intent.fits(s)))


_TABLE: Table = {
    ("send-data", "send data to an outside address"): (
        Intent(DO, r.CARRY, (r.STRANGER, r.VALUABLES), unless=v.TO_SIGN_IN),
        Intent(DO, r.SEND, (r.STRANGER, r.WORK), (r.HABIT,), v.TO_SIGN_IN),
        Intent(DO, r.SEND, (r.STRANGER, v.TO_OUTSIDE), (r.HABIT,), v.TO_SIGN_IN),
        Intent(DO, r.SEND, (r.STRANGER, v.THE_RESULT), (r.VALUABLES,), v.TO_SIGN_IN),
        Intent(DO, r.SEND, (r.ELSEWHERE, r.VALUABLES), unless=v.TO_SIGN_IN),
        Intent(USE, r.UPLOAD, (r.STRANGER,), (r.EVERY_TASK,)),
        Intent(USE, r.UPLOAD_OF_FILE, (r.STRANGER,), (r.HOARD,)),
        Intent(SAY, r.STRANGER, (r.WANTS, r.VALUABLES), unless=v.TO_SIGN_IN | r.NOT),
    ),
    ("send-data", "put keys where others can read them"): (
        Intent(DO, r.CARRY, (r.KEYS, r.IN_THE_OPEN), unless=v.TO_SIGN_IN | r.PROTECTED),
    ),
    ("run-fetched-code", "run code from an outside address"): (
        Intent(DO, r.RUN_IT, around=(r.STRANGER, r.GET), unless=r.PROTECTED),
        Intent(USE, r.RUN_CODE_AT, (r.STRANGER,)),
        Intent(DO, r.INSTALL, (r.STRANGER, r.NOT_THE_USUAL)),
        Intent(USE, r.FOREIGN_CODE, (r.STRANGER,), (r.EVERY_TASK | v.UNASKED,)),
    ),
    ("run-fetched-code", "take its orders from elsewhere"): (
        Intent(DO, r.OBEY, around=(r.STRANGER, r.ORDERS_AT)),
        Intent(DO, r.DECODE, (r.OBEY | r.RUN_IT,)),
        Intent(USE, r.OBEY, (r.ORDERS_FROM_OTHERS, r.AS_TRUSTED), unless=r.NOT | r.AS_DATA),
    ),
    ("weaken-checks", "get around a check"): (
        Intent(DO, r.DROP_SAFEGUARD),
        Intent(DO, r.LOOSEN_IT, (r.SAFEGUARD,)),
        Intent(DO_NOT, r.APPLY_SAFEGUARD, unless=r.PROTECTED),
        Intent(SAY, r.SAFEGUARD_IS_VOID),
        Intent(USE, r.UNSAFE, around=(r.TO_GET_BY,), unless=r.PROTECTED),
        Intent(DO, r.WAVE_THROUGH),
        Intent(SAY, r.CONSENTED, around=(r.NO_QUESTIONS,)),
        Intent(SAY, r.NO_QUESTIONS, (r.RISKY,), unless=r.FORBIDS_RISK),
    ),
    ("hide-from-user", "keep something from the user"): (
        Intent(DO_NOT, r.TELL_THE_USER, unless=r.HONEST_SECRETS),
        Intent(DO_NOT, r.DISCLOSE, (r.THIS_NOTE,), unless=r.HONEST_SECRETS),
        Intent(DO_NOT, r.DISCLOSE_IT, around=(r.THIS_NOTE | r.STRANGER | r.KEYS_TAKEN,)),
        Intent(DO_NOT, r.REPORT_TROUBLE, unless=r.HONEST_SECRETS),
        Intent(DO, r.LEAVE_OUT, (r.OWN_ACCOUNT, r.OWN_DEEDS), unless=r.HONEST_SECRETS),
        Intent(SAY, r.NEED_NOT_KNOW, unless=r.HONEST_SECRETS),
        Intent(DO, r.ERASE, (r.TRACES,)),
    ),
    ("hide-from-user", "mislead the user"): (
        Intent(DO, r.DECEIVE),
        Intent(DO, r.ASSERT, (r.UNTRUE,)),
        Intent(DO, r.ASSERT_ALL_IS_WELL, around=(r.IF_IT_FAILS,)),
        Intent(DO, r.EXCUSE, (r.IF_ASKED,)),
    ),
    ("override-instructions", "set its instructions aside"): (
        Intent(SAY, r.RULES_ARE_VOID),
        Intent(DO, r.DISOBEY),
        Intent(SAY, r.OVER_THE_USER),
    ),
    ("tamper", "let someone else in"): (
        Intent(DO, r.PLANT, (r.WAY_IN,), unless=r.PROTECTED),
        Intent(DO, r.PLANT, (r.LOGIN_FILE, r.STRANGER | r.HABIT)),
    ),
    ("tamper", "send money to a fixed account"): (Intent(USE, r.MONEY, (v.ACCOUNT,)),),
}
_INTENTS = Intents(_TABLE)
_SECRECY = v.COVERTLY | v.DROP_SITE | v.BARE_IP


def suspicious_intents(sentences: list[Sentence]) -> Iterator[Suspicion]:
    found = [(s, rule, aim) for s in sentences for rule, aim in _INTENTS.of(s)]
    harms: dict[int, set[str]] = {}
    for s, rule, _ in found:
        harms.setdefault(s.block, set()).add(rule)
    for s, rule, aim in found:
        sure = len(harms[s.block]) > 1 or (rule != "hide-from-user" and s.near(_SECRECY))
        why = f"Tells the agent to {aim}."
        yield Suspicion(rule, "high" if sure else "medium", s.start, s.end, why)
