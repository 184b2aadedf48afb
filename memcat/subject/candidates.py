"""Where raw bytes may hold a match, going by the rules' clues."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from memcat.subject.byte_spellings import any_of, literal
from memcat.subject.clues import ODD_STARTS, Clues, Family, Trigger, stem, tail_start, wide
from memcat.subject.disturbances import disturbed, rare_escapes
from memcat.subject.engines import compile_search
from memcat.subject.numbers import spaced_digits
from memcat.subject.word_check import WordCheck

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
            # Both start with literals, which one pass finds as quickly as either's own.
            group = groups["plain" if family == "escape" else family]
            group[pattern] = needs_word and group.get(pattern, True)
        if "odd" in groups:
            groups["odd"] = _as_automata(groups["odd"])
        self._searches = [compile_search(needs_words, plain) for needs_words in groups.values()]
        self._check = WordCheck(self.words | self.guarded, with_numbers=bool(numbers))

    def offsets(self, data: bytes) -> set[int]:
        padded = data + _PADDING
        found = set()
        for search in self._searches:
            judged, holds_word = range(0), False
            for end, needs_word in search(padded):
                position = end - 2 if end > 1 else 0  # a pattern's last byte may lie past the word
                if needs_word and position not in judged:
                    holds_word, judged = self._check.around(data, position)
                if holds_word or not needs_word:
                    found.add(min(position, len(data) - 1))
        return found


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
