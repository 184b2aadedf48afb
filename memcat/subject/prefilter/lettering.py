"""Byte patterns that follow a word letter by letter, each in any of its spellings.

They seldom fire in vain, but grow with every word, and Hyperscan runs them slowly. So they serve
the native engine, and the looser patterns in `disturbances` serve the other engines.
"""

from functools import cache

from memcat.subject.decoding import UNSEEN
from memcat.subject.letters import variants
from memcat.subject.prefilter.byte_spellings import (
    any_of,
    in_json,
    in_utf8,
    in_windows_1252,
    literal,
)
from memcat.subject.prefilter.terms import COLOUR


def lettered(stem: str, end: str = "") -> str:
    """The stem with one or more disturbances, none a rare escape. Empty if it can have none.

    `end` has to follow where only the last letter is disturbed.
    """
    branches: list[str] = []  # the ways to have come this far with a disturbance
    for at, letter in enumerate(stem):
        plain = [literal(letter.encode())] if letter.isascii() else []
        odd = _odd_spellings(letter, legacy=len(stem) > 1)
        if branches:
            branches = [f"{any_of(branches)}{_inserted()}*{any_of(plain + odd)}"]
        if stem[:at].isascii():
            before = literal(stem[:at].encode())
            if odd:
                branches.append(before + any_of(odd) + end * (at + 1 == len(stem)))
            if plain and at + 1 < len(stem):
                branches.append(before + plain[0] + _inserted())
    return any_of(branches) if branches else ""


@cache
def _odd_spellings(letter: str, legacy: bool) -> list[str]:
    chars = variants(letter)
    escaped = [r"\\+u" + units for units in in_json(chars)]
    return [*in_utf8(chars), *in_windows_1252(chars if legacy else ""), *escaped]


@cache
def _inserted() -> str:
    """Something unseen, a star or a colour code."""
    escaped = r"\\+u" + any_of(in_json(UNSEEN + "\x1b"))
    mark = any_of([*in_utf8(UNSEEN), r"[*\x1b\xad]", escaped])
    return f"(?:{mark}(?:{COLOUR})?)"
