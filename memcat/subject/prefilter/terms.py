"""What a rule tells the prefilter to look for in raw bytes.

A word is *plain* when it is written in ASCII, letter after letter. An accent, an escape or
something invisible inside it *disturbs* it. Every match has a plain word where one of the term's
patterns expects it, or a disturbed one, which `disturbances` finds without knowing the rule.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from memcat.subject.prefilter.byte_spellings import any_of, literal
from memcat.subject.vocabulary import is_everyday_word

STEM_LENGTH = 8
#: A byte that can start a disturbance.
ODD = r"\x80-\xff%&*\x1b\\"
#: Its two forms, each of fixed width. The second leaves out the escapes that JSON is full of.
ODD_STARTS = (r"[\x80-\xff%&*\x1b]", r'[\\\x80-\xff][^"nt]')
COLOUR = r"\[[0-9;]*[mk]"

#: Families are scanned apart: Hyperscan is fastest on a few patterns that start alike.
Family = Literal["plain", "odd", "escape", "star", "digits", "base64"]

_AS_ASCII = str.maketrans("äöüåßþ", "aouast")


class Check(IntEnum):
    """How it is told whether a pattern fired inside a word that was asked for."""

    NONE = 0  # it counts anywhere
    DECODE = 1
    GLANCE = 2  # it ends near the word's disturbance, so with no escape there, nothing is decoded
    REJOIN = 3  # it ends just after a break, and the two halves may make the word
    BASE64 = 4  # it counts anywhere, even amid what looks like a picture


class Trigger(NamedTuple):
    family: Family
    pattern: str
    check: Check = Check.GLANCE


@dataclass
class Terms:
    words: list[str] = field(default_factory=list)  # folded; look for them in any spelling
    guarded: list[str] = field(default_factory=list)  # look for these only when disturbed
    patterns: list[str] = field(default_factory=list)  # for guarded words that are plain
    numbers: list[str] = field(default_factory=list)  # digits that gaps may separate
    phrases: list[str] = field(default_factory=list)  # in lower case; look for them in base64

    def add_pair(self, firsts: Iterable[str], gap: str, seconds: Iterable[str]) -> None:
        """Two words that are too common to look for alone."""
        firsts, seconds = list(firsts), list(seconds)
        self.guarded += firsts + seconds
        self.add_pattern(plainly(firsts, followed=True), gap, plainly(seconds))

    def add_pattern(self, *pieces: str | None) -> None:
        """Add the pieces joined, unless one of them has no plain spelling."""
        if None not in pieces:
            self.patterns.append("".join(filter(None, pieces)))


def stem(word: str) -> str:
    """The part of a word that triggers look at."""
    return word[:STEM_LENGTH].translate(_AS_ASCII)


def tail_start(stem: str) -> int:
    """From here on, the letters before a disturbance say more than those after it."""
    return len(stem) - (2 if len(stem) > 5 else 1)


def wide(members: str) -> str:
    """A class of these bytes and many rare ones.

    Hyperscan turns a narrow class into one literal for each member, and slows down past eight.
    """
    return rf"[{members}\x80-\xff]"


def plainly(words: Iterable[str], followed: bool = False) -> str | None:
    """A pattern for any of the stems in ASCII. With `followed`, it ends where the word does."""
    patterns = [
        literal(stem(word).encode()) + ("[^ ]*" if followed and len(word) > STEM_LENGTH else "")
        for word in words
        if stem(word).isascii()
    ]
    return any_of(patterns) if patterns else None


def token_terms(
    tokens: list[list[str]], cuts: Iterable[str], gap: str, among: int | None = None
) -> Terms:
    """For tokens, each in its spellings and with a `gap` between them, or for one of the `cuts`.

    The rarest of the first `among` tokens is looked for, with its neighbour if it is common.
    """
    terms = Terms(words=list(cuts))
    at, token = max(enumerate(tokens[:among]), key=lambda found: _rarity(found[1]))
    if len(tokens) == 1 or _rarity(token) > 4:
        terms.words += token
    else:
        at = min(at, len(tokens) - 2)
        terms.add_pair(tokens[at], gap, tokens[at + 1])
    return terms


def _rarity(spellings: list[str]) -> int:
    return min(min(len(word), 4) if is_everyday_word(word) else len(word) for word in spellings)
