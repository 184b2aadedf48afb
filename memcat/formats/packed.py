"""Finds a person where a binary format packs its strings with nothing between them.

There a name runs into its neighbours, so no word boundary shows whether it is the person's.
"""

from __future__ import annotations

import re
from functools import lru_cache

from memcat.formats.limits import Unreadable
from memcat.records import Prefilter
from memcat.subject.prefilter.byte_spellings import literal
from memcat.subject.prefilter.engines import Search, compile_search

Words = tuple[str, ...]

_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a]")
_GAP = r"[ ._@+'()-]{0,3}"
_SHORTEST = 6  # letters; fewer turn up by chance
_REACH = 512


def is_binary(data: bytes) -> bool:
    """Zeros alone do not count, since a crash leaves them in text files too."""
    return 0 in data and _CONTROL.search(data) is not None


def runs_into_neighbours(data: bytes, triggers: Prefilter) -> bool:
    for end, words in _search(triggers.words)(data):
        low = max(end - _REACH, 0)
        for found in re.finditer(_pattern(words).encode(), data[low:end], re.IGNORECASE):
            before = data[max(low + found.start() - 4, 0) : low + found.start()]
            after = data[low + found.end() : low + found.end() + 4]
            if _text(before)[-1:].isalnum() or _text(after)[:1].isalnum():
                return True
    return False


def packed_hit() -> Unreadable:
    reason = "It has a likely hit packed between other text, in a format that memcat cannot parse."
    step = "Erase it with the program that owns the file, and have that drop its old versions."
    return Unreadable("unsupported", reason, step)


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")


@lru_cache(4)
def _search(spellings: tuple[Words, ...]) -> Search:
    long_enough = (words for words in spellings if len("".join(words)) >= _SHORTEST)
    return compile_search({_pattern(words): words for words in long_enough})


def _pattern(words: Words) -> str:
    return _GAP.join("".join(map(_in_either_case, word)) for word in words)


def _in_either_case(letter: str) -> str:
    """The engines ignore the case of ASCII letters only."""
    if letter.isascii():
        return literal(letter.encode())
    return f"(?:{literal(letter.encode())}|{literal(letter.upper().encode())})"
