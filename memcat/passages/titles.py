"""Whether a note is about one person, judged by its name and title."""

from __future__ import annotations

import re
from typing import Literal

from memcat.passages.lexicon import is_only_a_given_name, key
from memcat.passages.others import other_people
from memcat.passages.patterns import regex
from memcat.subject import Match, Matcher

Subject = tuple[int, Literal["is", "names"]]

# Words that say what kind of note it is, and nothing about its subject.
_FILING_WORD = regex(
    "a|about|account|card|client|colleague|contact|contacts|customer|details|dr|employee|"
    "feedback|file|for|info|information|md|member|memory|mr|mrs|ms|note|notes|of|on|patient|"
    "people|person|personal|preferences|prefs|profile|project|re|reference|s|stakeholder|team|"
    "the|user|akte|kontakt|kunde|kundin|notizen|profil|über|zu|frau|herr|fiche|cliente|perfil"
)
# "Short reports (after a tip by Ann Lee)" is about reports.
_CREDIT = regex(
    r"(?<![a-z])(?:by|per|via|thanks[ _-]to|according[ _-]to|courtesy[ _-]of|credits?|author|cc|h/t"
    r"|(?:tip|idea|advice|suggestion)[ _-](?:from|of)|laut|dank|(?:tipp|idee)[ _-]von|selon|según)"
    r"[\s:_*-]{1,4}\Z",
    re.IGNORECASE,
)
_WORD = regex(r"[^\W\d_]+")
_STAND_IN = "Somebody Sought"


def subject_of(title: str, matches: list[Match]) -> Subject | None:
    """The person whom a title simply is, or who is its topic among other words.

    A title that gives them credit, or names somebody else too, is about nobody.
    """
    certain = [match for match in matches if match.certainty == "certain"]
    if len({match.person for match in certain}) != 1:
        return None
    person = certain[0].person
    if all(_CREDIT.search(title, 0, match.start) for match in certain):
        return None
    rest = title
    for match in reversed(matches):
        if match in certain or (match.person == person and match.rule == "lone-name"):
            rest = f"{rest[: match.start]} , {rest[match.end :]}"
    if all(map(_is_filing, _WORD.findall(rest))):
        return person, "is"
    return None if _names_somebody_else(title, certain) else (person, "names")


def _names_somebody_else(title: str, own: list[Match]) -> bool:
    """The person gets a stand-in that counts as a name in a list, however they are spelled."""
    for match in reversed(own):
        title = f"{title[: match.start]}{_STAND_IN}{title[match.end :]}"
    if " " not in title.replace(_STAND_IN, ""):  # a file name: call_with_maria
        words = re.split("[-_]+", title)
        title = " ".join(
            word.title() if is_only_a_given_name(key(word)) else word for word in words
        )
    return len(other_people(title, frozenset({_STAND_IN.lower()}))) > len(own)


def called_by_one_name(title: str, text: str, matcher: Matcher) -> int | None:
    """The person in the text whose first or last name alone is the title: `contact_ann`."""
    words = [word for word in _WORD.findall(title) if not _is_filing(word)]
    if len(words) != 1:
        return None
    name = words[0].capitalize()
    matches = matcher.find(f"{name}\n\n{text}")
    return next((m.person for m in matches if m.end <= len(name) and m.rule == "lone-name"), None)


def _is_filing(word: str) -> bool:
    return bool(_FILING_WORD.fullmatch(word.casefold()))
