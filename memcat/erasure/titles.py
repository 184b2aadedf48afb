"""Whether a note is about one person, judged by its name and title."""

from __future__ import annotations

import re
from typing import Literal

from memcat.subject import Match, other_people

# Words that say what kind of note it is, and nothing about its subject.
_FILING_WORD = re.compile(
    "a|about|account|card|client|colleague|contact|contacts|customer|details|dr|employee|"
    "feedback|file|for|info|information|md|member|memory|mr|mrs|ms|note|notes|of|on|patient|"
    "people|person|personal|preferences|prefs|profile|project|re|reference|s|stakeholder|team|"
    "the|user"
)


def subject_of(title: str, matches: list[Match]) -> tuple[int, Literal["is", "names"]] | None:
    """The person whom a title simply is, or whom it names among other words."""
    certain = [match for match in matches if match.certainty == "certain"]
    if len({match.person for match in certain}) != 1:
        return None
    for match in reversed(certain):
        title = f"{title[: match.start]} , {title[match.end :]}"
    words = re.findall(r"[^\W\d_]+", title)
    if all(_FILING_WORD.fullmatch(word.casefold()) for word in words):
        return certain[0].person, "is"
    return None if other_people(title) else (certain[0].person, "names")
