"""The edits that take a stretch which somebody has already chosen, and no more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memcat.passages.model import ERASED, ERASED_WORD, Edit, Span
from memcat.passages.others import other_people
from memcat.passages.patterns import regex
from memcat.passages.sentences import is_in_path, line_around

_REACH = 4000
_MOST_BORDERS = 40
_START = regex(r"""(?m)^[ \t]*|^[ \t]*(?:[-*+>]|\d+[.)\t→])\s*|[.!?:]\s+|(?=[{"'])|["']""")
_END = regex(r"""(?m)(?<=\S)(?=[ \t\r]*$|["'])|(?<=[.!?}\]"'])""")
_DATA = regex(r"""(?s)(?:\{\s*)?(["']).*?\1\s*:.*[}\]"']""")
_VALUE = regex(
    r"""(?P<text>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')(?P<colon>\s*:)?|-?\d[\d.eE+-]*"""
)
_INNER_OBJECT = regex(r"\{[^{}]*\}")
_MAIL_HEADER = regex(r"(?i)(?:from|to|cc|bcc|reply-to|author|committer|[a-z-]+-by):\s[^\n]*")
_SYNTAX = regex(r"""["'=(){}\[\]:;<>\\]""")
_EMPTY_LINES = regex(r"(?:[ \t]*\r?\n)*")


def stretches_around(text: str, start: int, end: int) -> Iterator[Span]:
    """What a passage with this match may have been: from any border before it to any after."""
    starts = {each.end() for each in _START.finditer(text, max(0, start - _REACH), start + 1)}
    starts |= {text.rfind("\n", 0, start) + 1, start}
    ends = {end, *(each.end() for each in _END.finditer(text, end, end + _REACH))}
    for low in sorted(each for each in starts if each <= start)[-_MOST_BORDERS:]:
        for high in sorted(ends)[:_MOST_BORDERS]:
            yield low, high


def edits_of_identifiers(text: str, style: str, names: Sequence[Span]) -> list[Edit]:
    if style == "number":
        return [Edit(0, len(text), "0")]
    return [
        Edit(*name, ERASED_WORD if style == "code" or is_in_path(text, *name) else ERASED)
        for name in names
    ]


def edits_of_stretch(text: str, style: str, span: Span, names: Sequence[Span]) -> list[Edit]:
    """Data keeps its syntax. Of a path or a header, a plan shows more than the identifier, but
    only that goes."""
    stretch = text[slice(*span)]
    is_object = stretch.startswith("{") and stretch.endswith("}")
    may_be_data = style in ("prose", "identifier") or (style == "code" and is_object)
    if may_be_data and _DATA.fullmatch(stretch):
        return _values(text, span, names)
    if style == "code" and not _SYNTAX.search(stretch):
        return [Edit(*span, ERASED_WORD)]
    is_path = bool(names) and all(is_in_path(text, *name) for name in names)
    is_header = bool(names) and style == "prose" and _MAIL_HEADER.fullmatch(stretch)
    if style not in ("note", "prose") or is_header or (is_path and "](" not in stretch):
        return edits_of_identifiers(text, style, names)
    return [_removal(text, *span) if style == "note" else Edit(*span, ERASED)]


def _removal(text: str, start: int, end: int) -> Edit:
    line_start, line_end = line_around(text, start, end)
    if text[end:line_end].strip():
        return Edit(start, end + (text[end] == " "), "")
    if text[line_start:start].strip():
        return Edit(start - (text[start - 1] == " "), end, "")
    end = text.find("\n", end) + 1 or len(text)
    stands_apart = not line_start or text.endswith(("\n\n", "\n\r\n"), 0, line_start)
    if stands_apart and (empty := _EMPTY_LINES.match(text, end)):
        end = empty.end()
    return Edit(line_start, end, "")


def _values(text: str, span: Span, names: Sequence[Span]) -> list[Edit]:
    def is_theirs(start: int, end: int) -> bool:
        return any(start <= low and high <= end for low, high in names)

    def is_anothers(start: int, end: int) -> bool:
        return not is_theirs(start, end) and bool(other_people(text[start:end]))

    inner = (each.span() for each in _INNER_OBJECT.finditer(text, *span))
    spared = [each for each in inner if is_anothers(*each)]
    edits = []
    for value in _VALUE.finditer(text, *span):
        start, end = value.span()
        if is_anothers(start, end) or any(low <= start < high for low, high in spared):
            continue
        if not value["text"]:
            edits.append(Edit(start, end, "0"))
        elif len(value["text"]) > 2 and (not value["colon"] or is_theirs(start, end)):
            edits.append(Edit(start + 1, value.end("text") - 1, ERASED))
    return edits
