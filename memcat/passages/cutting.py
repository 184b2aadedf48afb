"""Turns the sentences that go into edits and passages."""

from __future__ import annotations

import re
from collections.abc import Iterable

from memcat.passages.clauses import Clause
from memcat.passages.model import ERASED, Edit, Passage, Reason, Span
from memcat.passages.sentences import LINE_PREFIX, is_in_path
from memcat.passages.whose import Share, Whose
from memcat.subject import Match

_LONGEST_PREFIX = 200
_BULLET = re.compile(r"[ \t>]*(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?")


def cut(string: str, sentences: Iterable[Span], replacement: str) -> list[Edit]:
    """Neighbours become one edit. With no replacement, the gap is closed."""
    joined: list[Span] = []
    for start, end in sentences:
        gap = string[joined[-1][1] : start] if joined else "-"
        if gap.strip(" " if replacement else None):
            joined.append((start, end))
        else:
            joined[-1] = (joined[-1][0], end)
    if replacement:
        return [Edit(*span, replacement) for span in joined]
    return [Edit(*_with_blanks(string, *span), "") for span in joined]


def going_and_possible(
    match: Match, reason: Reason, going: list[Edit], maybe: list[Edit]
) -> list[Passage]:
    """One for what goes, and one for what follows it and may go."""
    passages = []
    if going:
        passages.append(Passage(_extent(going), going, match, reason, match.certainty))
    if maybe:
        passages.append(Passage(_extent(maybe), maybe, match, "what-follows", "possible"))
    return passages


def in_sentence(
    whose: Whose, sentence: Span, following: Iterable[Span], replacement: str
) -> list[Passage]:
    """A sentence that names the person, and what goes on about them."""
    string, clauses = whose.text.string, whose.clauses(sentence)
    share = whose.share(following, presumed=False, after=clauses)
    if all(map(whose.owns, clauses)):
        passages = []
        share.going.insert(0, sentence)
    else:
        passages = [in_part(whose, clauses, replacement)]
    return passages + going_and_possible(
        whose.match, "sentence", *edits_of(string, share, replacement)
    )


def in_part(whose: Whose, clauses: list[Clause], replacement: str) -> Passage:
    """A sentence of which only a clause or the identifier goes."""
    string, match = whose.text.string, whose.match
    sentence = clauses[0].span[0], clauses[-1].span[1]
    parts, is_shared = whose.parts(clauses)
    edits = []
    for start, end in parts:
        mark = replacement or ERASED
        edits.append(Edit(start, end, mark.strip("[]") if is_in_path(string, start, end) else mark))
    reason: Reason = "sentence" if any(map(whose.owns, clauses)) else "identifier"
    shared = cut(string, [sentence], replacement) if is_shared else []
    return Passage(sentence, edits, match, reason, match.certainty, shared)


def edits_of(string: str, share: Share, replacement: str) -> tuple[list[Edit], list[Edit]]:
    return cut(string, share.going, replacement), cut(string, share.maybe, replacement)


def _extent(edits: list[Edit]) -> Span:
    return edits[0].start, edits[-1].end


def _with_blanks(string: str, start: int, end: int) -> Span:
    """Takes the blank on one side too, or the line if nothing else stands in it."""
    after = end
    while string[after : after + 1] in (" ", "\t"):
        after += 1
    if string[after : after + 1] not in ("", "\r", "\n"):
        return start, after
    before = string[max(0, start - _LONGEST_PREFIX) : start].rpartition("\n")[2]
    is_last_of_item = not string[after : after + 4].lstrip("\r\n").startswith((" ", "\t"))
    if not before.strip(" \t>") or (_BULLET.fullmatch(before) and is_last_of_item):
        return start - len(before), string.find("\n", after, after + 3) + 1 or after
    if LINE_PREFIX.fullmatch(before):
        return start, end
    return start - before.endswith(" "), end
