"""Finding the short names that a name does not spell out: nicknames and bare initials."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from nicknames import NickNamer

from memcat.subject.letters import bare, fold, forms, is_unspaced
from memcat.subject.match.context import Window, is_accident
from memcat.subject.match.name_patterns import part_pattern
from memcat.subject.match.rule import Found, Rule
from memcat.subject.names import split_name
from memcat.subject.prefilter.byte_spellings import any_of, literal
from memcat.subject.prefilter.name_terms import capitalised, is_distinctive, longest_spellings
from memcat.subject.prefilter.terms import Terms, plainly
from memcat.subject.vocabulary import PARTICLES

# Without full stops, these are far more often what they abbreviate than somebody's initials.
_ABBREVIATIONS = re.compile("A[IM]|C[DI]|DB|EU|HR|I[DOPT]|JS|NO|O[KRS]|P[MRS]|QA|TS|U[IKS]|VM")
_AMOUNT = re.compile(r"\d ?\Z")
_AFTER_TWO_INITIALS = re.compile(r"(\. ?[A-Z]\.).+")
_namer = cache(NickNamer)


class ShortNameRule(Rule):
    """They count only with a capital and in plain letters, which keeps their triggers few."""

    def __init__(self, text: str) -> None:
        self._name = name = split_name(text)
        self._nicknames: list[str] = []
        self._other_given_names: list[str] = []
        self._initials: list[str] = []
        if name.surname and not is_unspaced(text):
            given = bare(fold("".join(name.given)))
            self._nicknames = _plain_words(_namer().nicknames_of(given))
            self._other_given_names = self._nicknames + _plain_words(_namer().canonicals_of(given))
            self._initials = _initials(name.given + name.surname) + _initials(name.words)
            self._initials += _initials((name.given[0], name.surname[-1]))
        if self._other_given_names:
            self.keys = forms(max(name.surname, key=len))
        written = [form for word in self._nicknames for form in (word.title(), word.upper())]
        self._lone_forms = [*written, *(form + "s" for form in written), *self._initials]
        self.capitalised_keys = [_AFTER_TWO_INITIALS.sub(r"\1", form) for form in self._lone_forms]

    @cached_property
    def _with_surname(self) -> re.Pattern[str]:
        return re.compile(f"{any_of(self._other_given_names)} {part_pattern(self._name.surname)}")

    @cached_property
    def _alone(self) -> re.Pattern[str]:
        """It runs on the text as it is, since case tells `KB` from `kb`."""
        choices = sorted(map(re.escape, self._lone_forms), key=len, reverse=True)
        return re.compile(rf"{any_of(choices)}(?!\w)")

    def find(self, window: Window) -> Iterator[Found]:
        if not window.keys.isdisjoint(map(bare, self.keys)):
            yield from self._before_surname(window)
        if not window.capitalised.isdisjoint(self.capitalised_keys):
            yield from self._lone(window)

    def _before_surname(self, window: Window) -> Iterator[Found]:
        text = window.decoded.text
        for found in self._with_surname.finditer(window.decoded.folded):
            start, end = found.span()
            is_word = window.starts_word(start) and window.ends_word(end)
            if is_word and text[start].isupper() and window.is_plain(start, text.find(" ", start)):
                yield Found(start, end, "possible", "initials", "nickname")

    def _lone(self, window: Window) -> Iterator[Found]:
        text = window.decoded.text
        for found in self._alone.finditer(text):
            start, end = found.span()
            if not (window.starts_word(start, digits=True) and window.is_plain(start, end)):
                continue
            if is_accident(text, start, end):
                continue
            if found[0] not in self._initials:
                yield Found(start, end, "possible", "lone-name", "nickname")
            elif not _AMOUNT.search(window.before(start, 2)) and window.before(start, 1) != ".":
                yield Found(start, end, "possible", "lone-name", "initials")

    def is_whole(self, folded: str) -> bool:
        return False

    def cores(self, folded: str) -> list[re.Pattern[str]]:
        return [self._with_surname] if self._other_given_names else []

    def terms(self) -> Terms:
        """The name's own rule finds the surname where it is disturbed, or rare enough."""
        terms = Terms()
        if self._other_given_names and not is_distinctive(
            longest_spellings(self._name.bare_surname)
        ):
            endings = any_of(word[-2:] for word in self._other_given_names)
            terms.add_pattern(endings, " ", plainly(forms(self._name.surname[0])))
        return terms

    def lone_terms(self) -> Terms:
        terms = Terms()
        if self._nicknames:
            terms.add_pattern(any_of(map(capitalised, self._nicknames)), "s?(?-i:[^a-z])")
        for initials in self._initials:
            letters = "".join(
                char if char.isalpha() else literal(char.encode()) for char in initials
            )
            terms.add_pattern(f"(?-i:{letters})[^a-z0-9]")
        return terms


def _plain_words(words: set[str]) -> list[str]:
    return sorted(word for word in words if re.fullmatch("[a-z]{2,}", word))


def _initials(words: tuple[str, ...]) -> list[str]:
    """`KB`, `K.B.` and `K. B.`"""
    letters = [forms(word)[0][0].upper() for word in words if word.lower() not in PARTICLES]
    joined = "".join(letters)
    if len(letters) < 2 or not joined.isascii():
        return []
    dotted = [".".join(letters) + ".", ". ".join(letters) + "."]
    return dotted if _ABBREVIATIONS.fullmatch(joined) else [joined, *dotted]
