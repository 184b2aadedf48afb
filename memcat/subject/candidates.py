"""Where raw bytes may hold a match, going by the rules' clues."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from memcat.subject.byte_spellings import literal
from memcat.subject.clues import ODD, Clues, stem
from memcat.subject.decoding import Decoded, readings
from memcat.subject.disturbances import disturbed, last_letter_disturbed
from memcat.subject.engines import compile_search
from memcat.subject.key_index import Keys
from memcat.subject.numbers import spaced_digits

# No escape has one of these bytes in it, so a word lies between two of them.
_TOKEN = re.compile(rb'[^\x00-\x1a ",]*')
_REACH = 384
_LONGEST_REMEMBERED = 64


class Candidates:
    def __init__(self, clues: Sequence[Clues], plain: bool) -> None:
        words = _without_longer({word for clue in clues for word in clue.words})
        guarded = {word for clue in clues for word in clue.guarded} - words
        numbers = {number for clue in clues for number in clue.numbers}
        self._words = Keys(word.strip() for word in words | guarded)
        self._has_numbers = bool(numbers)
        self._remembered = lru_cache(1 << 15)(self._holds_word)

        # A pattern's tag says whether to look for a word around its match.
        groups: dict[str, dict[str, bool]] = {"plain": {}}
        stems = sorted(set(map(stem, words | guarded)))
        alone = set(map(stem, words))
        for start in filter(str.isascii, stems):
            patterns = [_nearly_plain(start)] if start in alone else last_letter_disturbed(start)
            groups["plain"].update(dict.fromkeys(patterns, True))
        groups["plain"].update((pattern, False) for clue in clues for pattern in clue.patterns)
        if stems or numbers:
            for family, patterns in disturbed(stems, "".join(numbers)).items():
                groups.setdefault(family, {}).update(dict.fromkeys(patterns, True))
        for family, patterns in spaced_digits(sorted(numbers)).items():
            groups.setdefault(family, {}).update(dict.fromkeys(patterns, False))
        self._searches = [compile_search(tags, plain) for tags in groups.values() if tags]

    def offsets(self, data: bytes) -> set[int]:
        padded = data + b"\n"  # some patterns look one byte past a word
        found = set()
        for search in self._searches:
            start = end = 0
            holds_word = False
            for position, needs_word in search(padded):
                position = max(position - 2, 0)
                if needs_word and not start <= position < end:
                    start, end = _token(data, position)
                    check = self._remembered if end - start <= _LONGEST_REMEMBERED else None
                    holds_word = (check or self._holds_word)(data[start:end])
                    if end - position >= _REACH:
                        end -= _REACH // 2  # the token goes on, and a word may straddle its end
                if holds_word or not needs_word:
                    found.add(position)
        return found

    def _holds_word(self, token: bytes) -> bool:
        return any(
            self._words.found_in(decoded.folded)
            or is_deeply_escaped(token, decoded)
            or (self._has_numbers and re.search("[0-9].{0,3}[0-9]", decoded.folded, re.DOTALL))
            for decoded in readings(token.decode("utf-8", "surrogateescape"))
        )


def is_deeply_escaped(data: bytes, decoded: Decoded) -> bool:
    """Whether escapes make the text so long that a name may not fit into `data`."""
    return len(data) >= _REACH and (len(data) > 10 * len(decoded.text) or b"\\" * 32 in data)


def _nearly_plain(start: str) -> str:
    """The stem in ASCII, but perhaps for its last letter."""
    if len(start) < 2:
        return f"[{literal(start.encode())}{ODD}]"
    return f"{literal(start[:-1].encode())}[{literal(start[-1].encode())}{ODD}]"


def _without_longer(words: Iterable[str]) -> set[str]:
    """A word that holds another needs no patterns of its own."""
    kept: set[str] = set()
    for word in sorted(words, key=len):
        ends = range(len(word) + 1)
        if kept.isdisjoint(word[start:end] for end in ends for start in range(end)):
            kept.add(word)
    return kept


def _token(data: bytes, position: int) -> tuple[int, int]:
    after = _TOKEN.match(data, position, position + _REACH)
    before = _TOKEN.match(data[max(position - _REACH, 0) : position][::-1])
    assert after and before
    return position - before.end(), after.end()
