"""Whether a short name means the person: a given name, a surname, initials or a nickname."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from memcat.passages import lexicon
from memcat.passages.lexicon import key
from memcat.passages.markdown import Markdown
from memcat.passages.model import Span, Text
from memcat.passages.others import other_people
from memcat.passages.short_name_uses import Use, is_half_of_the_name, use_of
from memcat.subject import Match
from memcat.subject.decoding import Decoded
from memcat.subject.names import Name, split_name
from memcat.subject.vocabulary import HONORIFICS

if TYPE_CHECKING:
    from nicknames import NickNamer

_SHORT = ("lone-name", "initials")
_WORD = re.compile(r"[^\W\d_]+")
# Between two people in one sentence, but not between a name and its alias.
_BESIDE = re.compile(r"[^.!?\n(\"“:;]{0,80}")
_ALIAS = re.compile(r"\b(?:a\.?k\.?a|alias|known as|goes by|called|prefers|or|genannt)\b")


def settled(text: Text) -> list[Match]:
    """The text's matches, with each short name made certain, left possible or dropped."""
    by_person: dict[int, list[Match]] = defaultdict(list)
    for match in text.matches:
        by_person[match.person].append(match)
    layout = _Layout(text)
    matches: list[Match] = []
    for person, own in by_person.items():
        if any(map(_is_short, own)):
            identifiers = text.cast.people[person]
            names = [split_name(each.text) for each in identifiers if each.kind == "name"]
            matches += _Person(layout, names, own).settled()
        else:
            matches += own
    return sorted(matches, key=lambda match: (match.start, match.end, match.person))


def _is_short(match: Match) -> bool:
    return match.rule in _SHORT and match.certainty == "possible"


class _Layout:
    """What is the same for every person sought. Most texts need none of it."""

    def __init__(self, text: Text) -> None:
        self.text = text

    @cached_property
    def full_names(self) -> list[tuple[Span, list[str]]]:
        """Where anybody is named by several words, and the words."""
        string, names = self.text.string, []
        for start, end in other_people(string, self.text.cast.others):
            words = _words(string[start:end])
            if len(words) > 1 and "@" not in string[start:end]:
                names.append(((start, end), words))
        return names

    @cached_property
    def _sections(self) -> list[list[Span]]:
        """For each level of heading, the deepest first, its sections in order."""
        levels: dict[int, list[Span]] = defaultdict(list)
        if self.text.style != "code":
            for level, span in Markdown(self.text.string).sections():
                levels[level].append(span)
        return [levels[level] for level in sorted(levels, reverse=True)]

    def sections_around(self, position: int) -> Iterator[Span]:
        """From the innermost out to the whole text."""
        for spans in self._sections:
            at = bisect_right(spans, position, key=lambda span: span[0]) - 1
            if at >= 0 and position < spans[at][1]:
                yield spans[at]
        yield 0, len(self.text.string)


class _Person:
    """One sought person's matches in one text."""

    def __init__(self, layout: _Layout, names: Sequence[Name], matches: Sequence[Match]) -> None:
        self._layout, self._text = layout, layout.text
        self._names, self._matches = names, matches
        short = [match for match in matches if _is_short(match)]
        self._uses: dict[Match, Use] = {each: use_of(self._text, each, names) for each in short}
        in_full = [match for match in matches if self._is_in_full(match)]
        for pair in pairwise(short):
            halves = {match.part: match for match in pair}
            if halves.keys() == {"given", "surname"} and is_half_of_the_name(self._text, **halves):
                in_full.append(pair[0])
                # Their record is found by its fields.
                self._uses.update(dict.fromkeys(pair, "unclear"))
        self._in_full = sorted(in_full, key=lambda match: match.start)
        self._named_at = [match.start for match in self._in_full]
        self._rivals: dict[tuple[str, str], list[int]] = {}

    def settled(self) -> Iterator[Match]:
        for match in self._matches:
            use = self._uses.get(match)
            if use == "name" and self._is_certain(match):
                yield replace(match, certainty="certain")
            elif use not in ("word", "another"):
                yield match

    def _is_in_full(self, match: Match) -> bool:
        if match.certainty != "certain" or match.kind not in ("name", "email"):
            return False
        if match.kind == "name":
            return True
        mailbox = key(self._written(match)).partition("@")[0]
        return any(
            name.surname and key(name.surname[-1]) in mailbox and key(name.given[0])[0] in mailbox
            for name in self._names
        )

    def _is_certain(self, match: Match) -> bool:
        if not self._named_at:
            return False
        if self._may_be_a_name_of_its_own(match) and not self._follows_the_name(match):
            return False
        rivals = self._rivals_for(match)
        if not rivals:
            return True
        for section in self._layout.sections_around(match.start):
            if _any_within(rivals, section):
                return False
            if _any_within(self._named_at, section):
                return True
        return False

    def _may_be_a_name_of_its_own(self, match: Match) -> bool:
        """Kate may be a Katherine or a Kate, and KB may be anything."""
        if match.rule != "lone-name":
            return False
        if match.part == "nickname":
            return lexicon.is_given_name(key(self._written(match)))
        return match.part == "initials"

    def _follows_the_name(self, match: Match) -> bool:
        """Whether the full name comes first, under the same heading, and not as a second person."""
        at = bisect_left(self._named_at, match.start) - 1
        if at < 0 or self._named_at[at] < next(self._layout.sections_around(match.start))[0]:
            return False
        between = _BESIDE.fullmatch(self._text.string, self._in_full[at].end, match.start)
        return not between or bool(_ALIAS.search(between[0]))

    def _rivals_for(self, match: Match) -> list[int]:
        """Where somebody else is named who has this short name."""
        words = _WORD.findall(key(self._written(match)))
        short_name = (match.part, " ".join(words))
        if short_name not in self._rivals:
            self._rivals[short_name] = sorted(self._find_rivals(match, words))
        return self._rivals[short_name]

    def _find_rivals(self, match: Match, words: list[str]) -> Iterator[int]:
        if match.part in ("given", "surname"):
            yield from self._used_for_others[match.part]
            return
        is_alone = match.rule == "lone-name"
        if match.part == "nickname" and is_alone:
            yield from self._used_for_others["given"]
            yield from self._used_for_others["nickname"]
        for start, name in self._others:
            if not is_alone:  # A. Lee, Ann L. or Annie Lee
                is_rival = name[0].startswith(words[0]) and name[-1].startswith(words[-1])
            elif match.part == "nickname":
                is_rival = words[0] in _nick_namer().nicknames_of(name[0])
            else:
                initials = "".join(words)
                is_rival = (name[0][0], name[-1][0]) == (initials[0], initials[-1])
            if is_rival:
                yield start

    @cached_property
    def _used_for_others(self) -> dict[str, list[int]]:
        """Where each part of the name stands for somebody else."""
        places: dict[str, list[int]] = defaultdict(list)
        for match in self._matches:
            if self._uses.get(match) in ("another", "perhaps-another"):
                places[match.part].append(match.start)
            elif match.rule == "longer-name":
                places["given"].append(match.start)
                places["surname"].append(match.start)
        return places

    @cached_property
    def _others(self) -> list[tuple[int, list[str]]]:
        own = [
            match.start
            for match in self._matches
            if match.certainty == "certain" or match.rule == "initials"
        ]
        return [
            (span[0], words)
            for span, words in self._layout.full_names
            if not _any_within(own, span)
        ]

    def _written(self, match: Match) -> str:
        return Decoded(self._text.string[match.start : match.end]).text


def _words(name: str) -> list[str]:
    return [word for word in _WORD.findall(key(Decoded(name).text)) if word not in HONORIFICS]


def _any_within(positions: Sequence[int], span: Span) -> bool:
    return bisect_left(positions, span[0]) < bisect_left(positions, span[1])


@cache
def _nick_namer() -> NickNamer:
    from nicknames import NickNamer

    return NickNamer()
