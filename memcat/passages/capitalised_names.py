"""People's names in scripts that have capital letters. A capital makes a candidate, no more."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from memcat.passages import lexicon, name_cues
from memcat.passages.lexicon import key
from memcat.passages.model import Span
from memcat.passages.patterns import regex
from memcat.subject.vocabulary import (
    HONORIFICS,
    PARTICLES,
    WORDS_AS_GIVEN_NAMES,
    is_never_a_name,
    ordinary_words,
    things_named_like_people,
)

_LETTER = r"[A-Za-zÀ-ÖØ-öø-\u02af\u0370-\u052f\u1e00-\u1eff]"
# A pattern can rule out only the plainest small letters. `_runs` checks the rest.
_WORDS = regex(
    r"(?:(?<![^\W\u3040-\ud7a3])|(?<=\\[nrt]))(?:[ae]l-|d['’])?"
    r"(?P<first>[A-ZÀ-ÖØ-Þ\u0100-\u042f\u1e00-\u1eff])"
    rf"(?:['’](?=[A-Z]))?{_LETTER}*+(?:-{_LETTER}++)?+(?![0-9_])"
)
_GAP = regex(rf"[ \xa0](?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}")
_CAMEL_CASE = regex(r"(?!(?:Ma?c|De|Di|La|Le|Van|Jo)[A-Z]).*[a-z][A-Z]")
_ARTICLE = regex("(?:[ae]l-|d['’])[A-Z]")
_LIST_GAP = regex(r"(?: \([^()\n]{1,30}\))?(?:[,;] |,? (?P<last>and|und|et|y|e|en|i|и|&) )")
_QUESTION = regex(r"[^.!\n]{0,80}\?")
_IN_A_PATH = regex(r"[/\\.=$]\w")
_LONGEST_NAME = 4  # words


class Word(NamedTuple):
    start: int
    end: int
    written: str
    key: str


@dataclass(frozen=True)
class Known:
    """People elsewhere."""

    names: frozenset[str]
    ends: frozenset[str]  # their given names and surnames
    # Gives further ones. Few sentences have a word for which it is worth looking.
    nearby: Callable[[], Known] | None = None

    @property
    def all_names(self) -> frozenset[str]:
        return self.names | self.nearby().names if self.nearby else self.names

    def has_name(self, name: str) -> bool:
        return name in self.names or (self.nearby is not None and name in self.nearby().names)

    def has_part(self, word: str) -> bool:
        """Whether it is a given name or surname of theirs, and no ordinary word too."""
        if len(word) < 3 or not (self.nearby or word in self.ends) or lexicon.is_word(word):
            return False
        return word in self.ends or (self.nearby is not None and word in self.nearby().ends)


@lru_cache(maxsize=32)
def known_people(folded_names: frozenset[str]) -> Known:
    names = frozenset(map(key, folded_names))
    ends = (word for name in names for word in (name.partition(" ")[0], name.rpartition(" ")[2]))
    return Known(names, frozenset(ends))


def capitalised_names(text: str, known: Known, sought: frozenset[str]) -> Iterator[Span]:
    """The names for which there is evidence. `sought` are names that need none."""
    for items in _lists(text):
        found = [list(_names_in(text, run, known, sought)) for run in items]
        for spans in found:
            yield from spans
        if len(items) > 1:
            yield from _listed_with_people(text, items, found)


def name_shaped(text: str) -> Iterator[Span]:
    """Neighbouring capitalised words that could be a name, with or without evidence."""
    for run in _runs(text):
        words = [word for word in run if _can_be_name(word)]
        if len(words) > 1 and not name_cues.is_thing(text, words[0].start, words[-1].end):
            yield words[0].start, words[-1].end


def can_be_surname(written: str) -> bool:
    """Whether a word that follows a given name goes on with the name."""
    if _ARTICLE.match(written):
        return True
    if not written[:1].isupper() or _CAMEL_CASE.match(written) or name_cues.is_month(written):
        return False
    word = key(written)
    if is_never_a_name(word):
        return False
    return not lexicon.is_word(word) or word in ordinary_words() or lexicon.is_surname(word)


def _runs(text: str) -> Iterator[list[Word]]:
    run: list[Word] = []
    for found in _WORDS.finditer(text):
        if not found["first"].isupper():
            continue
        if run and not _are_neighbours(text, run[-1], found.start()):
            yield run
            run = []
        run.append(Word(*found.span(), found[0], key(found[0])))
    if run:
        yield run


def _are_neighbours(text: str, word: Word, following: int) -> bool:
    if _GAP.fullmatch(text, word.end, following):
        return True
    is_shortened = len(word.key) == 1 or word.key in HONORIFICS
    return is_shortened and text[word.end : following] in (".", ". ")


def _lists(text: str) -> Iterator[list[list[Word]]]:
    """Runs that commas or an "and" join."""
    items: list[list[Word]] = []
    for run in _runs(text):
        if items and not _LIST_GAP.fullmatch(text, items[-1][-1].end, run[0].start):
            yield items
            items = []
        items.append(run)
    if items:
        yield items


def _names_in(text: str, run: list[Word], known: Known, sought: frozenset[str]) -> Iterator[Span]:
    at = 0
    while at < len(run):
        words = _name_from(run[at : at + _LONGEST_NAME + 2], known, sought)
        if not words:
            at += 1
            continue
        start, end = words[0].start, words[-1].end
        if _is_person(text, words, known, sought, is_alone=len(run) == 1):
            yield start, end
            at += len(words)
        elif len(words) > 1 and name_cues.is_thing(text, start, end):
            at += len(words)
        else:
            at += 1


def _name_from(words: list[Word], known: Known, sought: frozenset[str]) -> list[Word]:
    """The opening words that could be one name, with its titles."""
    first = 0
    while first + 1 < len(words) and words[first].key in HONORIFICS:
        first += 1
    for last in range(min(len(words), first + _LONGEST_NAME), first + 1, -1):
        name = _joined(words[first:last])
        if name in sought or known.has_name(name):
            return words[:last]
    if not (_can_be_name(words[first]) or len(words[first].key) == 1):
        return []
    last = first + 1
    for at in range(first + 1, min(len(words), first + _LONGEST_NAME)):
        word = words[at]
        if len(word.key) == 1:
            continue
        if word.key in HONORIFICS or not _goes_on(words[at - 1], word):
            break
        last = at + 1
    return words[:last] if len(words[last - 1].key) > 1 else []


def _goes_on(previous: Word, word: Word) -> bool:
    is_acronym = word.written.isupper() and len(word.key) < 5 and not previous.written.isupper()
    return can_be_surname(word.written) and not is_acronym


def _can_be_name(word: Word) -> bool:
    if len(word.key) < 2 or _CAMEL_CASE.match(word.written) or word.key in HONORIFICS:
        return False
    return not all(map(is_never_a_name, word.key.split("-")))


def _joined(words: list[Word]) -> str:
    return " ".join(word.key for word in words)


def _is_person(
    text: str, words: list[Word], known: Known, sought: frozenset[str], *, is_alone: bool
) -> bool:
    start, end = words[0].start, words[-1].end
    if _joined(words) in sought or (len(words) > 1 and known.has_name(_joined(words))):
        return True
    if words[0].key in HONORIFICS:
        has_evidence = _is_title(text, words)
    elif len(words) == 1:
        has_evidence = _is_lone_name(text, words[0], known, is_alone)
    else:
        has_evidence = _is_full_name(text, words, known)
    return has_evidence and not name_cues.is_thing(text, start, end)


def _is_title(text: str, words: list[Word]) -> bool:
    """There is none in "MS Teams", nor in "weil seine Frau Krebs hat"."""
    if words[0].written.isupper() and not words[-1].written.isupper():
        return False
    is_noun = words[0].key == "frau" and text.endswith("eine ", 0, words[0].start)
    return not is_noun or lexicon.is_given_name(words[1].key)


def _is_lone_name(text: str, word: Word, known: Known, is_alone: bool) -> bool:
    start, end = word.start, word.end
    if word.written.isupper():
        is_speaker = text.startswith(":", end) and len(word.key) > 3
        return is_speaker and lexicon.is_only_a_given_name(word.key)
    if _IN_A_PATH.match(text, max(start - 1, 0)) and not text.endswith(".", 0, start):
        return False
    if name_cues.is_used_as_a_thing(text, start, end):
        return False
    if known.has_part(word.key):
        return True
    if _is_given(word):
        return not lexicon.is_rare_given_name(word.key) or name_cues.has_a_role(text, start, end)
    if word.key not in WORDS_AS_GIVEN_NAMES:
        is_name = lexicon.is_given_name(word.key) and word.key not in things_named_like_people()
        if is_name and len(word.key) < 4 and not lexicon.is_word(word.key):
            return name_cues.has_a_role(text, start, end)
        can_be = is_name or not lexicon.is_word(word.key)
        return can_be and name_cues.is_surely_a_person(text, start, end)
    if is_alone:
        return name_cues.is_name_rather_than_word(text, start, end)
    return name_cues.is_treated_as_a_person(text, start, end)  # Ask Mark


def _is_given(word: Word) -> bool:
    first, _, second = word.key.partition("-")
    if second and not (lexicon.is_given_name(second) or second in ("san", "sama", "ji")):
        return False
    return second in ("san", "sama") or lexicon.is_only_a_given_name(first)


def _is_full_name(text: str, words: list[Word], known: Known) -> bool:
    first, last = words[0], words[-1]
    if len(first.key) == 1:  # T. Okafor
        is_initial = text.startswith(".", first.end) and not text.endswith(".", 0, first.start)
        is_name = known.has_part(last.key) or lexicon.is_surname(last.key)
        is_likely = is_name or name_cues.is_mid_sentence(text, first.start)
        return is_initial and is_likely and not lexicon.is_word(last.key)
    if first.written.isupper():  # DUPONT Marie or MARIE DUPONT, but not ESMA XSD
        if not last.written.isupper():
            return len(first.key) > 3 and _is_given(last)
        if len(last.key) < 5 and not lexicon.is_surname(last.key):
            return False
    if _is_given(first) or known.has_part(first.key):
        return True
    if first.key in things_named_like_people() and not lexicon.is_surname(last.key):
        return False
    if lexicon.is_east_asian_name(first.key, words[1].key) or _has_unlisted_given_name(words):
        return True
    if first.key in WORDS_AS_GIVEN_NAMES:
        is_question = first.key in ("will", "may") and _QUESTION.match(text, last.end)
        if lexicon.is_surname(last.key) or not (is_question or lexicon.is_word(last.key)):
            return True
    elif lexicon.is_given_name(first.key) and not lexicon.is_word(last.key):
        # Too short to count alone, or a place too: Ida, Florence.
        is_plausible = lexicon.is_surname(last.key) or not lexicon.is_word(first.key)
        return is_plausible or name_cues.is_surely_a_person(text, first.start, last.end)
    can_be = _is_unusual(first) or lexicon.is_given_name(first.key)
    return can_be and name_cues.is_surely_a_person(text, first.start, last.end)


def _has_unlisted_given_name(words: list[Word]) -> bool:
    """A known surname after a word that no list has. Two surnames are more likely a firm."""
    first, last = words[0].key, words[-1].key
    if len(words) > 2 or lexicon.is_word(first) or lexicon.is_word(last):
        return False
    if not lexicon.is_surname(last) or lexicon.is_surname(first):
        return False
    return not lexicon.is_place_or_company(first) and not first.endswith(("ed", "ing", "ly"))


def _is_unusual(word: Word) -> bool:
    """Whether nothing speaks against its being a name."""
    return not lexicon.is_word(word.key) or word.key in ordinary_words()


def _listed_with_people(
    text: str, items: list[list[Word]], found: list[list[Span]]
) -> Iterator[Span]:
    """The other items of a list of people. "Ann Lee, Goldman Sachs, London" is none."""
    people = [run for run, spans in zip(items, found, strict=True) if spans]
    is_labelled = name_cues.follows_label_for_people(text, items[0][0].start)
    last_gap = _LIST_GAP.fullmatch(text, items[-2][-1].end, items[-1][0].start)
    has_and = bool(last_gap and last_gap["last"])
    if not (is_labelled or len(people) > 1 or (people and has_and)):
        return
    shapes = {len(run) > 1 for run in people}
    for run, spans in zip(items, found, strict=True):
        start, end = run[0].start, run[-1].end
        if spans or len(run) > _LONGEST_NAME or text[start:end].isupper():
            continue
        is_alike = is_labelled or (len(run) > 1) in shapes or lexicon.is_given_name(run[0].key)
        is_name = _is_unusual(run[0]) and all(can_be_surname(word.written) for word in run)
        if is_alike and is_name and not name_cues.is_thing(text, start, end):
            yield start, end
