"""The regular expressions for one name. They run on folded text."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from memcat.subject.endings import GIVEN_NAME_ENDING, SURNAME_ENDING, stem_pattern, stems
from memcat.subject.letters import BARE, fold, form_pattern, forms, is_unspaced, word_pattern
from memcat.subject.match.rule import NEVER, Span, occurrences, prefixes
from memcat.subject.names import Name
from memcat.subject.vocabulary import PARTICLES

_SPACE = r"(?:[ \t]|\\++t)"
_TAG = r"</?(?:b|i|u|em|strong|mark|span|td)(?: [^<> ]{1,60}(?: [^<> ]{1,60})?)?>"
_EMPHASIS = rf"(?:[*_~`]|==|{_TAG}){{0,6}}+"
_LINE_END = r"(?:\\++(?![nr])|<br ?/?>)?(?:\r|\\++r)?(?:\n|\\++n)|\r|<br ?/?>"
# What a quote, comment, diff or tool puts at the start of a line.
_MARGIN = (
    rf"(?:[\w./\-]{{1,60}}[:\-]\d{{1,7}}[:\-])?(?:{_SPACE}|[>#/*+\-;%|│→:!<\d]|\\++/){{0,48}}+"
)
_WRAP = rf"{_SPACE}{{0,8}}+(?:{_LINE_END}){_MARGIN}"
_COLUMNS = r"""\\*+["'][,;] \\*+["']|(?:\\*+["'])?[,;](?:\\*+["'])?| {0,24}+\| {0,24}+"""
# What stands for a blank in a regular expression, a LIKE pattern or a shell word.
_ANY_BLANK = r"""(?:\\++[sW]|\.|\[[ _.\\s\-]{1,8}\])[*+?]?|%|\\*+["'] \\*+["']"""
_HIGHLIGHTED = r"\]{1,2} \[{1,2}|>{2,3} <{2,3}|<{2,3} >{2,3}|» «"
_JOINT = (
    rf"{_EMPHASIS}(?:{_WRAP}|{_COLUMNS}|{_ANY_BLANK}|{_HIGHLIGHTED}|"
    rf"(?:\\*+[ +]|\\++t|\t){{1,24}}+|\\*+[.\-_'][\-_]?)?"
    rf"{_EMPHASIS}"
)
_COMMA = rf"(?:{_EMPHASIS}\\*+,[+_\-]?|\^|<<)?{_JOINT}"  # also as HL7 and passports write it
# Shells and SQL wrap an apostrophe in further quotes, and a narrow encoding loses a curly one.
_APOSTROPHE = r"""[\\"]*+'[\\"']{0,24}+|[`?\ufffd]{1,3}+"""
_INNER = rf"[*_]{{0,3}}+(?:-?{_WRAP}|{_APOSTROPHE}|\\*+['\-.+ ][ +']?|{_SPACE})?[*_]{{0,3}}+"
_VOWEL = re.compile("[aou]e(?=.)|[aeiou]")


def part_pattern(words: tuple[str, ...]) -> str:
    return _INNER.join(map(_word, words))


def _word(word: str) -> str:
    if is_unspaced(word) and len(word) <= 4:
        return " ?".join(map(re.escape, fold(word)))  # where the surname ends is not given
    return word_pattern(word)


def _initial(word: str) -> str:
    return form_pattern(forms(word)[0][0])


class NamePatterns:
    def __init__(self, name: Name) -> None:
        self._name = name
        self._given = part_pattern(name.given)
        self._surname = part_pattern(name.surname)
        self._unspaced = is_unspaced("".join(name.words))
        ends = name.given + name.surname
        named = [word for word in name.surname if word.lower() not in PARTICLES]
        self.lone_words = [
            word for word in (*name.given, *(named or name.surname)) if len(word) > 1
        ]
        if not name.surname:
            self.lone_words = []
        self.slugs = _slugs(name)
        self._slug_ends = {slug[-6:] for slug in self.slugs}
        self.keys = [form for word in self.lone_words or ends for form in forms(word)]
        if self._unspaced:
            self.keys += [
                fold(word)[:size] + " " for word in ends for size in range(1, min(len(word), 4))
            ]
        self.keys += self.slugs
        self.damaged_words = _without_accented_letters(name)
        self.keys += [max(re.split("[?.]", word), key=len) for word in self.damaged_words[-1:]]
        if name.surname and not self._unspaced:
            self.keys += stems(name.surname[-1])

    def _compile(self, pattern: str, wanted: bool = True) -> re.Pattern[str]:
        return re.compile(pattern) if wanted and self._name.surname else NEVER

    @cached_property
    def _middles(self) -> str:
        return "".join(
            rf"(?:(?:{_word(word)}|{_initial(word)}\.?){_JOINT})?" for word in self._name.middle
        )

    @cached_property
    def forward(self) -> re.Pattern[str]:
        if not self._name.surname:
            return re.compile(self._given)
        dot = r"\.?" if len(self._name.given[-1]) <= 2 else ""
        return re.compile(f"{self._given}{dot}{_JOINT}{self._middles}{self._surname}")

    @cached_property
    def with_particles_moved(self) -> re.Pattern[str]:
        """`Hoolt, Pieter van der` and `Pieter v.d. Hoolt`."""
        particles = self._name.particles
        if not particles:
            return NEVER
        surname = part_pattern(self._name.bare_surname)
        short = "".join(rf"(?:{_word(word)}|{_initial(word)}[./]?) ?" for word in particles)
        return re.compile(
            f"{surname}{_COMMA}{self._given},? {self._middles}{part_pattern(particles)}"
            f"|{self._given} {short}{surname}"
        )

    @cached_property
    def damaged(self) -> re.Pattern[str]:
        """`Zo? M?ller`, where a narrow encoding lost the accented letters."""
        if not self.damaged_words:
            return NEVER
        words = [word.replace("?", "[?\ufffd]{1,3}") for word in self.damaged_words]
        return re.compile(in_both_orders(words))

    @cached_property
    def backward(self) -> re.Pattern[str]:
        middles = "".join(f"(?: {_word(word)})?" for word in self._name.middle)
        # What looks like a middle name may be the first of two surnames.
        first = "".join(f"(?:{_word(word)}[ \\-])?" for word in self._name.middle[-1:] if word[1:])
        return self._compile(f"{first}{self._surname}{_COMMA}{self._given}{middles}")

    @cached_property
    def slug(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.slugs))) if self.slugs else NEVER

    @cached_property
    def with_middle(self) -> re.Pattern[str]:
        middle = r"""(?P<middle>(?:\\*+["(“'])?[^\W\d_]{1,16}+(?:\.|\\*+[")”'])?(?: [^\W\d_]\.)?)"""
        pattern = rf"{self._given}[ ._\-]{middle}[ ._\-]{self._surname}"
        return self._compile(pattern, not self._unspaced)

    @cached_property
    def shortened(self) -> re.Pattern[str]:
        """`José García` for José García López, and `Pieter Hoolt` for Pieter van der Hoolt."""
        choices = [f"{self._given} {_word(word)}" for word in self._name.middle if word[1:]][:1]
        if self._name.particles:
            surname = part_pattern(self._name.bare_surname)
            choices += [f"{self._given} {surname}", f"{surname}, {self._given}"]
        return self._compile("|".join(choices), bool(choices))

    @cached_property
    def inflected(self) -> re.Pattern[str]:
        """`Otto Rehms`, `Ивану Петрову`, and `Anny Nowak`, whose surname stays as it is."""
        name = self._name
        if not name.surname or self._unspaced:
            return NEVER
        given = _inflected(name.given, GIVEN_NAME_ENDING)
        surname = _inflected(name.surname, SURNAME_ENDING)
        choices = [f"(?:{self._given}|{given}) {surname}"]
        if fold(name.given[-1]).endswith(("a", "а", "я")):
            choices.append(f"{given} {self._surname}")
        return re.compile(f"(?:{'|'.join(choices)})(?![^\\W\\d_])")

    @cached_property
    def _stems(self) -> re.Pattern[str]:
        given, surname = self._name.given[-1:], self._name.surname
        return re.compile(r"\w{0,4} .{0,40}".join(map(stem_pattern, given + surname[-1:])))

    def may_be_inflected(self, folded: str, plain: Sequence[Span] = ()) -> bool:
        """A quick test, since the whole pattern is slow to compile. In `plain`, it is not."""
        starts = [start for start, _ in plain]
        for found in occurrences(self._stems, folded):
            before = bisect_right(starts, found.start())
            if not before or found.start() >= plain[before - 1][1]:
                return True
        return False

    @cached_property
    def initials(self) -> re.Pattern[str]:
        if not self._name.surname or self._unspaced:
            return NEVER
        given, surname = self._given, self._surname
        first, last = _initial(self._name.given[0]), _initial(self._name.surname[-1])
        choices = [
            rf"{first}(?:\.(?:[ \-]?[^\W\d_]\.)? ?|[ _]){surname}",
            rf"{surname},? {first}\.",
        ]
        if len("".join(self._name.surname)) > 4:
            choices.append(first + surname)
        if len(self._name.given[0]) > 1:
            choices.append(rf"{given} {last}\.")
        return re.compile("|".join(choices))

    @cached_property
    def lone(self) -> re.Pattern[str]:
        parts = (
            [self._given, self._surname]
            if all(len(w) > 1 for w in self._name.given + self._name.surname[-1:])
            else []
        )
        words = map(word_pattern, self.lone_words)
        pattern = f"(?P<word>{'|'.join([*parts, *words])})(?P<genitive>s)?"
        return self._compile(pattern, bool(self.lone_words))

    @cached_property
    def _given_word(self) -> re.Pattern[str]:
        return re.compile("|".join([self._given, *map(word_pattern, self._name.given)]))

    def is_given(self, folded: str) -> bool:
        return self._given_word.fullmatch(folded) is not None

    @cached_property
    def head(self) -> re.Pattern[str]:
        """The given name and enough of the surname to make most of the name."""
        given = len("".join(self._name.given))
        choices = [
            prefixes(
                [form_pattern(letter) for letter in form], max(2, (len(form) - given) // 2 + 1)
            )
            for form in forms(" ".join(self._name.surname))
        ]
        cut = "|".join(f"{choice}(?![^\\W\\d_])" for choice in choices)
        pattern = rf"{self._given}[ ._\-+]{self._middles}(?P<cut>{cut})"
        return self._compile(pattern, given > 1 and len("".join(self._name.surname)) > 2)

    @cached_property
    def tail(self) -> re.Pattern[str]:
        surname = len("".join(self._name.surname))
        ends = dict.fromkeys(
            form[-size:]
            for form in forms(" ".join(self._name.given))
            for size in range(len(form) - 1, max(1, (len(form) - surname) // 2), -1)
        )
        pattern = rf"(?:{'|'.join(map(form_pattern, ends))})[ ._\-+]{self._middles}{self._surname}"
        return self._compile(pattern, bool(ends) and surname > 1)

    @cached_property
    def _parts(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        return re.compile(self._given), re.compile(self._surname)

    def orders(self, folded: str) -> tuple[bool, bool]:
        """Whether the given name stands somewhere before the surname, and somewhere after it.

        Patterns that join the two take milliseconds to compile, so they wait until it does.
        """
        given, surname = self._parts
        first_given, first_surname = given.search(folded), surname.search(folded)
        if not (first_given and first_surname):
            return False, False
        forward = surname.search(folded, first_given.start())
        return bool(forward), bool(given.search(folded, first_surname.start()))

    def cores(self, folded: str) -> Iterator[re.Pattern[str]]:
        forward, backward = self.orders(folded)
        if forward:
            yield self.forward
            yield self.with_middle
        if self.may_be_inflected(folded):
            yield self.inflected
        if backward:
            yield self.backward
        if any(slug in folded for slug in self._slug_ends):
            yield self.slug
        yield from (self.damaged, self.with_particles_moved, self.shortened)
        has_given, has_surname = (part.search(folded) for part in self._parts)
        if has_given:
            yield self.head
        if has_surname:
            yield self.tail
        if has_given or has_surname:
            yield self.initials


def _inflected(words: tuple[str, ...], ending: str) -> str:
    return (
        "".join(rf"{_word(word)}[ '\-]?" for word in words[:-1]) + stem_pattern(words[-1]) + ending
    )


def in_both_orders(words: list[str]) -> str:
    """A pattern for text and bytes alike, from those of a given name and a surname."""
    return "|".join(r"[ ,._+\-]{1,2}".join(order) for order in (words, words[::-1]))


def _without_accented_letters(name: Name) -> list[str]:
    """The given name and the surname with a `?` for each, if they have some and most is left."""
    parts = [".".join(words).lower() for words in (name.given, name.surname) if words]
    words = [re.sub(r"[^\0-\x7f]", "?", part) for part in parts]
    lost, length = "".join(words).count("?"), len("".join(words))
    is_legible = 0 < lost <= length / 2 and all(word.strip("?.") for word in words)
    return words if is_legible else []


def _slugs(name: Name) -> list[str]:
    """Agents name files with a dash or an underscore for all but ASCII letters and digits."""
    spelled = " ".join(name.words).lower()
    slugs = [
        re.sub("[^a-z0-9]", "-", unicodedata.normalize(form, spelled)) for form in ("NFC", "NFD")
    ]
    if spelled.isascii() and name.surname and len(name.words) == 2:
        # The accents were left off, so any one vowel of each word may have had one.
        guesses = (
            [word, *(f"{word[: at.start()]}-{word[at.end() :]}" for at in _VOWEL.finditer(word))]
            for word in spelled.split()
        )
        slugs = ["-".join(words) for words in product(*guesses)] if len(spelled) > 8 else []
    # In a note's name, a run of dashes becomes one. A guess must not turn Joe Smith into Jo Smith.
    collapsed = (re.sub("-+", "-", slug).strip("-") for slug in list(slugs))
    slugs += [slug for slug in collapsed if not spelled.isascii() or slug.count("-") > 1]
    plain = fold(spelled).translate(BARE).replace(" ", "-")
    return [
        slug.replace("-", filler)
        for slug in dict.fromkeys(slugs)
        for filler in "-_"
        if slug != plain and len(slug.replace("-", "")) >= max(5, len(slug) // 2)
    ]
