"""Where a person is only credited for something that is not about them."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.passages.model import Span
from memcat.passages.patterns import regex
from memcat.subject import Match

# Round brackets, which may hold the addresses of Markdown links.
_ASIDE = regex(r"(?<= )\((?:[^()\n]|\([^()\n]{0,300}+\)){1,400}+\)")
_CREDIT = regex(r"(?i)\b(?:by|thanks(?: to)?|h/t|credits?:?) [*_\[@]*\Z")
_COMMIT = regex(r"[\^*| ]*[0-9a-f]{7,40}(?: \S+)??[ \t|(-]+")
_DATE = regex(r"[ \t|,]+\d{4}-\d\d-\d\d")
_WORDS = regex(r"[^\W\d_]{2}\W+\w")


def credit_in(string: str, clause: Span, matches: Sequence[Match]) -> Span | None:
    """The brackets in "Fixed the cache (#12 by Ann Lee)", if all the matches stand in them."""
    if not matches:
        return None
    start, end = matches[0].start, matches[-1].end
    if not _CREDIT.search(string, max(clause[0], start - 20), start):
        return None
    for aside in _ASIDE.finditer(string, max(clause[0], start - 1000), min(clause[1], end + 1000)):
        if aside.start() < start and end < aside.end():
            return aside.span() if _WORDS.search(string, clause[0], aside.start()) else None
    return None


def is_commit_author(string: str, line: Span, match: Match) -> bool:
    """Between a commit's hash and its date, as `git blame` and a short `git log` put them."""
    return bool(
        _DATE.match(string, match.end, line[1]) and _COMMIT.fullmatch(string, line[0], match.start)
    )
