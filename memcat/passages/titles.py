"""Whether a note is about one person, judged by its name and title."""

from __future__ import annotations

import re
from typing import Literal

from memcat.passages.others import other_people
from memcat.subject import Match, Matcher

Subject = tuple[int, Literal["is", "names"]]

# Words that say what kind of note it is, and nothing about its subject.
_FILING_WORD = re.compile(
    "a|about|account|card|client|colleague|contact|contacts|customer|details|dr|employee|"
    "feedback|file|for|info|information|md|member|memory|mr|mrs|ms|note|notes|of|on|patient|"
    "people|person|personal|preferences|prefs|profile|project|re|reference|s|stakeholder|team|"
    "the|user"
)


def subject_of(title: str, matches: list[Match]) -> Subject | None:
    """The person whom a title simply is, or whom it names among other words."""
    certain = [match for match in matches if match.certainty == "certain"]
    if len({match.person for match in certain}) != 1:
        return None
    for match in reversed(certain):
        title = f"{title[: match.start]} , {title[match.end :]}"
    words = re.findall(r"[^\W\d_]+", title)
    if all(map(_is_filing, words)):
        return certain[0].person, "is"
    return None if other_people(title) else (certain[0].person, "names")


def called_by_one_name(title: str, text: str, matcher: Matcher) -> int | None:
    """The person in the text whose first or last name alone is the title: `contact_ann`."""
    words = [word for word in re.findall(r"[^\W\d_]+", title) if not _is_filing(word)]
    if len(words) != 1:
        return None
    name = words[0].capitalize()
    matches = matcher.find(f"{name}\n\n{text}")
    return next((m.person for m in matches if m.end <= len(name) and m.rule == "lone-name"), None)


def _is_filing(word: str) -> bool:
    return bool(_FILING_WORD.fullmatch(word.casefold()))
