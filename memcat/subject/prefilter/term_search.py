"""Where raw bytes may hold a match, going by the rules' terms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from memcat.subject.match.context import is_amid_base64
from memcat.subject.prefilter.byte_spellings import any_of, literal
from memcat.subject.prefilter.disturbances import disturbed, rare_escapes, word_end
from memcat.subject.prefilter.engines import Engine, Search, compile_at_length, compile_native
from memcat.subject.prefilter.lettering import lettered
from memcat.subject.prefilter.numbers import spaced_digits
from memcat.subject.prefilter.terms import (
    ODD_STARTS,
    Check,
    Family,
    Terms,
    Trigger,
    stem,
    tail_start,
    wide,
)
from memcat.subject.prefilter.transport_terms import in_base64, transport_marks
from memcat.subject.prefilter.word_check import WordCheck

# Some patterns look past a word, and Vectorscan 5.4.12 can miss a match in a buffer's last bytes.
_PADDING = b"\n" * 64
# The native engine suits a person or two. For more, its tables take too long to make.
_MOST_STEMS, _MOST_PATTERNS = 24, 192
# Hyperscan needs some 30 MB to compile this many patterns. A batch of people has more.
_MOST_IN_A_PASS, _MOST_BASE64_IN_A_PASS = 5000, 400


class TermSearch:
    """With `beside`, it leaves out the spellings that those candidates already cover."""

    def __init__(
        self, terms: Sequence[Terms], engine: Engine, beside: "TermSearch | None" = None
    ) -> None:
        words = _without_longer({word for term in terms for word in term.words})
        guarded = {word for term in terms for word in term.guarded} - words
        numbers = sorted({number for term in terms for number in term.numbers})
        self.words: set[str] = words - beside.words if beside else words
        self.guarded: set[str] = guarded - beside.words - beside.guarded if beside else guarded
        stems = sorted(set(map(stem, self.words | self.guarded)))
        alone = set(map(stem, self.words))

        shared = [Trigger("plain", each, Check.NONE) for term in terms for each in term.patterns]
        if stems or numbers:
            shared += [*rare_escapes("".join(stems + numbers)), *spaced_digits(numbers)]
            shared += transport_marks(stems)
        shared += in_base64({literal_text for term in terms for literal_text in term.phrases})
        native = None
        if engine == "native" and 0 < len(shared) <= _MOST_PATTERNS and len(stems) <= _MOST_STEMS:
            native = compile_native(_tags([*shared, *_closely(stems, alone)]), padded=True)
        self._search = native or _by_family([*shared, *_loosely(stems, alone)], engine == "re")
        self._check = WordCheck(self.words, self.guarded, with_numbers=bool(numbers))

    def offsets(self, data: bytes) -> set[int]:
        found = set()
        judged, holds_word = range(0), False
        for end, check in self._search(data):
            position = end - 2 if end > 1 else 0  # a pattern's last byte may lie past the word
            if check is Check.BASE64:
                found.add(position)
                continue
            if check and (check is Check.REJOIN or position not in judged):
                holds_word, judged = self._check.around(data, position, check)
            if (holds_word or not check) and not is_amid_base64(data, position):
                found.add(min(position, len(data) - 1))
        return found


def _closely(stems: list[str], alone: set[str]) -> Iterator[Trigger]:
    single = [start for start in stems if start.isascii() and len(start) == 1]
    yield from _loosely(single, alone, beside=stems)
    for start in (start for start in stems if start not in single):
        is_short = start.isascii() and len(start) == 2
        if pattern := lettered(start, word_end(stems) if is_short else ""):
            yield Trigger("odd", pattern, Check.DECODE)
        if start.isascii() and start in alone:
            yield Trigger("plain", literal(start.encode()))


def _loosely(stems: list[str], alone: set[str], beside: Sequence[str] = ()) -> Iterator[Trigger]:
    for start in filter(str.isascii, stems):
        yield from (Trigger("plain", each) for each in _plain_up_to_tail(start, start in alone))
    yield from disturbed(stems, beside)


def _tags(triggers: Iterable[Trigger]) -> dict[str, Check]:
    tags: dict[str, Check] = {}
    for _, pattern, check in triggers:
        tags[pattern] = min(check, tags.get(pattern, check))
    return tags


def _by_family(triggers: Iterable[Trigger], plain: bool) -> Search:
    families: dict[Family, list[Trigger]] = defaultdict(list)
    for trigger in triggers:
        # Both start with literals, which one pass finds as quickly as either's own.
        families["plain" if trigger.family == "escape" else trigger.family].append(trigger)
    searches = []
    for family, alike in families.items():
        most = _MOST_BASE64_IN_A_PASS if family == "base64" else _MOST_IN_A_PASS
        for start in range(0, len(alike), most):
            tags = _tags(alike[start : start + most])
            searches.append(
                compile_at_length(_as_automata(tags) if family == "odd" else tags, plain)
            )
    if not searches:  # as in a purge by project, where padding would copy every byte for nothing
        return lambda data: []

    def search(data: bytes) -> list[tuple[int, Check]]:
        padded = data + _PADDING
        return [match for each in searches for match in each(padded)]

    return search


def _plain_up_to_tail(start: str, alone: bool) -> Iterator[str]:
    """The stem with a disturbance in its tail and, if it counts `alone`, without any."""
    head = literal(start[: tail_start(start)].encode())
    for letter in start[tail_start(start) :]:
        if len(start) > 2:
            yield from (head + odd for odd in ODD_STARTS)
        head += wide(literal(letter.encode()))
    if alone:
        yield head if len(start) > 1 else head + "."


def _as_automata(patterns: dict[str, Check]) -> dict[str, Check]:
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
