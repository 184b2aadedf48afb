"""Where JSON holds data about people, which the rules for records must see in one piece."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memcat.formats.limits import MEBIBYTE
from memcat.formats.segment import decode
from memcat.passages.model import Edit, Span
from memcat.passages.shapes.labels import is_about_people, role_of

# An object with one of these is an agent's own: a message, a tool call, a session.
_ENVELOPE = re.compile(
    rb'"(?:parentUuid|session_?[iI]d|cwd|(?:tool_use|tool_call|call)_id|toolCallId|callID)"'
    rb'|"role"\s*:\s*"(?:user|assistant|system|developer|model|tool\w*)"\s*,\s*"(?:content|parts)"'
    rb'|"type"\s*:\s*"(?:text|thinking|\w*tool[-\w]*|function\w*)"'
)
_VALUE = re.compile(r'"((?:[^"\\]|\\.)*+)"?|-?\d[\d.eE+-]*|true')
_LONGEST_FIELD = 200
_DEEPEST = 64


@dataclass(slots=True)
class _Open:
    start: int  # of its key, if the key is a hit
    path: str
    is_list: bool
    is_envelope: bool = False
    is_wanted: bool = False  # it has a hit in a field for people
    has_other_hit: bool = False
    key: str = ""
    fields: int = 0
    inner: list[Span] = field(default_factory=list)  # handed over if this one cannot be


def are_in_long_strings(tokens: Sequence[re.Match[bytes]], offsets: Sequence[int]) -> bool:
    """As most hits are, and then there is no data to look for."""
    for offset in offsets:
        start, end = tokens[bisect_right(tokens, offset, key=re.Match.start) - 1].span()
        if not start <= offset < end or end - start < _LONGEST_FIELD:
            return False
    return True


def data_spans(
    data: bytes | bytearray,
    tokens: Iterable[re.Match[bytes]],
    offsets: Sequence[int],
    fixed: frozenset[str],
    *,
    is_data: bool,
    is_result: bool,
) -> list[Span]:
    """The objects around short values with a hit, as far out as they describe one thing.

    The outermost object is the agent's own unless `is_data`. In a tool's result (`is_result`),
    any field counts, and elsewhere only one whose key is about people.
    """
    spans: list[Span] = []
    open_: list[_Open] = []
    too_deep = previous_end = 0
    hit_key: int | None = None

    def has_hit(start: int, end: int) -> bool:
        index = bisect_left(offsets, start)
        return end - start < _LONGEST_FIELD and index < len(offsets) and offsets[index] < end

    def note_hit() -> None:
        current = open_[-1]
        label = current.path.rpartition(".")[2] if current.is_list else current.key
        is_row = current.is_list and len(open_) > 1 and open_[-2].is_list
        is_named = role_of(label) in ("name", "given", "surname") and not fixed
        if len(open_) > 1 or is_data or is_named:
            current.is_wanted |= is_about_people(label) or label == "value" or is_row
            current.has_other_hit = is_result

    def close(end: int) -> None:
        closed = open_.pop()
        is_wanted = closed.is_wanted or (closed.has_other_hit and closed.fields > 2)
        is_fixed = any(path.startswith(closed.path + ".") or not closed.path for path in fixed)
        if not is_wanted or closed.is_envelope or is_fixed or end - closed.start > MEBIBYTE:
            spans.extend(closed.inner)
        elif open_ and _is_more_of(open_[-1], closed) and (len(open_) > 1 or is_data):
            open_[-1].is_wanted = True
            open_[-1].inner.append((closed.start, end))
        else:
            spans.append((closed.start, end))

    for token in tokens:
        start, end = token.span()
        if open_ and not too_deep and has_hit(previous_end, start):
            note_hit()  # a number
        previous_end = end
        if token.lastindex is None and data[start] in b"{[":
            if len(open_) == _DEEPEST:
                too_deep += 1
                continue
            path = f"{open_[-1].path}.{open_[-1].key}".strip(".") if open_ else ""
            open_.append(_Open(hit_key or start, path, token[0] == b"[", is_wanted=bool(hit_key)))
        elif too_deep:
            too_deep -= token.lastindex is None
        elif not open_:
            continue
        elif token.lastindex is None:
            close(end)
        elif token.lastindex == 2:
            open_[-1].key = decode(token[1][:100])
            open_[-1].fields += 1
            open_[-1].is_envelope |= _ENVELOPE.match(data, start) is not None
        elif has_hit(start, end):
            note_hit()
        is_hit_key = token.lastindex == 2 and bool(open_) and has_hit(start, end)
        is_free = is_hit_key and f"{open_[-1].path}.*".lstrip(".") not in fixed
        hit_key = start if is_free else None
    while open_:
        close(len(data))
    return _outermost(spans)


def _is_more_of(outer: _Open, inner: _Open) -> bool:
    """Whether the outer one may be about the same person, as around `customer` or `emails`."""
    if outer.is_list and inner.is_list:
        return True
    label = outer.path.rpartition(".")[2] if outer.is_list else outer.key
    return is_about_people(label) or role_of(label) == "part"


def _outermost(spans: list[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


class Values:
    """The strings and literals of a piece of JSON, the only places where it can be edited."""

    def __init__(self, text: str) -> None:
        self._tokens = list(_VALUE.finditer(text))
        self._ends = [token.end() for token in self._tokens]

    def has(self, position: int) -> bool:
        index = bisect_right(self._ends, position)
        return index < len(self._tokens) and self._tokens[index].start() <= position

    def confined(self, edits: list[Edit]) -> list[Edit]:
        """These edits, changed where they would break the syntax or the type of a value."""
        kept = []
        for start, end, replacement in edits:
            index = bisect_right(self._ends, start)
            while index < len(self._tokens) and self._tokens[index].start() < end:
                token, index = self._tokens[index], index + 1
                if token[1] is None:
                    kept.append(Edit(*token.span(), "false" if token[0] == "true" else "0"))
                elif (low := max(start, token.start(1))) < (high := min(end, token.end(1))):
                    kept.append(Edit(low, high, replacement))
        return kept
