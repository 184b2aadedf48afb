"""Makes passages safe to send to the person that they are about."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from memcat.detect.secrets import find_secrets
from memcat.passages.others import possible_people
from memcat.subject import Identifier, Matcher
from memcat.subject.letters import BARE, fold
from memcat.subject.masking import Span, relabelled
from memcat.subject.suggestions import identifiers_in
from memcat.subject.vocabulary import TITLES, is_everyday_word

_WORD = re.compile(r"[^\W\d_]{2,}")
_PART = r"[^\s\\/\"'`<>|()\[\],;]+"
_FOLDERS = rf"(?:{_PART}(?: [A-Z][\w-]*){{0,3}}[\\/]+)*"  # such as Application Support
_PATH = re.compile(
    rf"(?:(?<![\w:/.~<*-])|(?<=\\[nt])|(?<=\w:)(?!//))"
    rf"(?:file:/+|~[\\/]|\.\.?[\\/]|\$HOME/|%\w+%\\+|[A-Za-z]:[\\/]+|\\\\+|/(?={_PART}[/.]))"
    rf"{_FOLDERS}(?:{_PART})?(?<![.:])"
    r"|(?<![\w/.:@-])(?:[\w.-]{1,80}/){1,20}[\w.-]{1,120}\.[a-z]{1,5}\b"
    r"|(?<![\w-])(?:[A-Z]-)?-(?:home|Users|root)-[\w.-]+"  # a path as agents name a folder
)


def for_the_person(texts: Sequence[str], identifiers: Sequence[Identifier]) -> list[str]:
    """Mask secrets, local paths, and every name and identifier that is not known to be theirs."""
    matcher = Matcher([identifiers])
    names = [identifier.text for identifier in identifiers if identifier.kind == "name"]
    harmless = {*TITLES, *(_bare(word) for name in names for word in _WORD.findall(name))}
    passages = [_Passage(_without_secrets(text), matcher, harmless) for text in texts]
    # Someone who is named in full once may be a bare surname or a slug elsewhere.
    strangers = {word for passage in passages for word in passage.name_words()} - harmless
    return [passage.masked(strangers) for passage in passages]


class _Passage:
    def __init__(self, text: str, matcher: Matcher, harmless: set[str]) -> None:
        self._text = text
        self._own = {
            position
            for match in matcher.find(text)
            if match.certainty == "certain"
            for position in range(match.start, match.end)
        }
        self._people = [
            (start, end)
            for start, end in self._not_own(possible_people(text))
            if not harmless.issuperset(map(_bare, _WORD.findall(text[start:end])))
        ]

    def name_words(self) -> Iterator[str]:
        for start, end in self._people:
            words = _WORD.findall(self._text[start:end].partition("@")[0])
            yield from (_bare(word) for word in words if not is_everyday_word(word))

    def masked(self, strangers: set[str]) -> str:
        text = self._text
        note_lines = [
            found.span() for found in _WORD.finditer(text) if _bare(found[0]) in strangers
        ]
        unknown = [(a, b) for a, b, _ in identifiers_in(text) if any(self._not_own([(a, b)]))]
        layers: list[tuple[Iterable[Span], str]] = [
            ([*self._people, *self._not_own(note_lines)], "[someone else]"),
            (unknown, "[identifier]"),
            ((found.span() for found in _PATH.finditer(text)), "[path]"),
        ]
        return relabelled(text, layers)

    def _not_own(self, spans: Iterable[Span]) -> Iterator[Span]:
        """What is left of the spans around the person's own identifiers."""
        for start, end in spans:
            for is_own, run in groupby(range(start, end), self._own.__contains__):
                letters = [position for position in run if self._text[position].isalnum()]
                if letters and not is_own:
                    yield letters[0], letters[-1] + 1


def _without_secrets(text: str) -> str:
    """Not even the first letters that a finding shows."""
    return relabelled(text, [(((each.start, each.end) for each in find_secrets(text)), "[secret]")])


def _bare(word: str) -> str:
    return fold(word).translate(BARE)
