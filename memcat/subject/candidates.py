"""Where raw bytes may hold a match, going by the rules' clues."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from memcat.subject.byte_spellings import any_of, literal
from memcat.subject.clues import ODD_STARTS, Clues, Family, Trigger, stem, tail_start, wide
from memcat.subject.decoding import Decoded, readings
from memcat.subject.disturbances import disturbed, rare_escapes
from memcat.subject.engines import compile_search
from memcat.subject.key_index import Keys
from memcat.subject.numbers import spaced_digits

# No escape has one of these bytes in it, so a word lies between two of them.
_TOKEN = re.compile(rb'[^\x00-\x1a ",]*')
_REACH = 384
_LONGEST_REMEMBERED = 128
# Some patterns look past a word, and Vectorscan 5.4.12 can miss a match in a buffer's last bytes.
_PADDING = b"\n" * 64


class Candidates:
    """With `beside`, it leaves out the spellings that those candidates already cover."""

    def __init__(
        self, clues: Sequence[Clues], plain: bool, beside: "Candidates | None" = None
    ) -> None:
        words = _without_longer({word for clue in clues for word in clue.words})
        guarded = {word for clue in clues for word in clue.guarded} - words
        numbers = sorted({number for clue in clues for number in clue.numbers})
        self.words: set[str] = words - beside.words if beside else words
        self.guarded: set[str] = guarded - beside.words - beside.guarded if beside else guarded
        stems = sorted(set(map(stem, self.words | self.guarded)))
        alone = set(map(stem, self.words))

        triggers = [Trigger("plain", pattern, False) for clue in clues for pattern in clue.patterns]
        for start in filter(str.isascii, stems):
            triggers += [
                Trigger("plain", each) for each in _plain_up_to_tail(start, start in alone)
            ]
        if stems or numbers:
            triggers += [*disturbed(stems), *rare_escapes("".join(stems + numbers))]
        groups: dict[Family, dict[str, bool]] = defaultdict(dict)
        for family, pattern, needs_word in [*triggers, *spaced_digits(numbers)]:
            groups[family][pattern] = needs_word
        if "odd" in groups:
            groups["odd"] = _as_automata(groups["odd"])
        self._searches = [compile_search(needs_words, plain) for needs_words in groups.values()]
        self._words = Keys(word.strip() for word in self.words | self.guarded)
        self._has_numbers = bool(numbers)
        self._remembered = lru_cache(1 << 14)(self._holds_word)

    def offsets(self, data: bytes) -> set[int]:
        padded = data + _PADDING
        found = set()
        for search in self._searches:
            start = end = 0
            holds_word = False
            for position, needs_word in search(padded):
                position = position - 2 if position > 1 else 0  # the last byte may lie past it
                if needs_word and not start <= position < end:
                    start = data.rfind(b" ", position - 32, position) + 1
                    end = data.find(b" ", position, position + 32)
                    if start == 0 or end < 0:  # not an ordinary word between two blanks
                        start, end = _token(data, position)
                    short = end - start <= _LONGEST_REMEMBERED
                    holds_word = (self._remembered if short else self._holds_word)(data[start:end])
                    if end - position >= _REACH:
                        end -= _REACH // 2  # the token goes on, and a word may straddle its end
                if holds_word or not needs_word:
                    found.add(min(position, len(data) - 1))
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


def _plain_up_to_tail(start: str, alone: bool) -> Iterator[str]:
    """The stem with a disturbance in its tail and, if it counts `alone`, without any."""
    head = literal(start[: tail_start(start)].encode())
    for letter in start[tail_start(start) :]:
        if len(start) > 2:
            yield from (head + odd for odd in ODD_STARTS)
        head += wide(literal(letter.encode()))
    if alone:
        yield head if len(start) > 1 else head + "."


def _as_automata(patterns: dict[str, bool]) -> dict[str, bool]:
    """Left apart, Hyperscan may search for the letters in them, which is five times as slow.

    An ending that they share keeps it from taking them apart again.
    """
    return {
        any_of(pattern for pattern in patterns if patterns[pattern] == tag) + r"\x7f*": tag
        for tag in dict.fromkeys(patterns.values())
    }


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
