"""Reads a database row as the record that it is, so that cells which name nobody go with it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from memcat.erasure.selectors.person.passage_targets import NAMESAKE, Who
from memcat.erasure.target import Target, target
from memcat.formats.segment import decode
from memcat.passages.identifier_labels import sort_of
from memcat.passages.leads import leads_in_fields
from memcat.passages.model import ERASED, Passage, Span, Text
from memcat.passages.reading import passages_in
from memcat.records import Cut, Part, Record, Source

_LONGEST_CELL = 4096
_BOOKKEEPING = re.compile(r"(?i)(?:^|_)(?:u?u?id|key|at|on|time|timestamp|type|kind|hash)$")


def in_own_row(who: Who, source: Source, record: Record, found: Sequence[Target]) -> list[Target]:
    """The record's targets, with the cells of a row that is a person's own."""
    is_row = "table" in record.where and not record.conversation
    if not is_row or len(cells := list(filter(_is_plain_cell, record.parts))) < 2:
        return list(found)
    text, spans = _as_object(cells)
    matches = who.matcher.find(text)
    if not matches:
        return list(found)
    for passage in passages_in(Text(text, "code", matches, who.cast)):
        if passage.reason != "record" or passage.certainty != "certain":
            continue
        person = passage.match.person
        own = list(_cells_of(source, record, passage, dict(zip(spans, cells, strict=True))))
        leads = tuple(leads_in_fields(passage.fields, who.cast, person)) if who.follow else ()
        for each in own:
            who.describe(each, text, [m for m in matches if m.person == person], leads)
            if who.has_namesake(text, person):
                each.keep(NAMESAKE)
        whole = {each.cuts[0].field for each in own if each.hit.certainty == "certain"}
        rest = (t for t in found if not (t.person == person and t.hit.where.get("field") in whole))
        return [*own, *rest]
    return list(found)


def _cells_of(
    source: Source, record: Record, passage: Passage, cells: dict[Span, Part]
) -> Iterator[Target]:
    named = {field.label for field in passage.fields if "name" in field.label.lower()}
    for (start, end), part in cells.items():
        if not any(edit.start <= start and end <= edit.end for edit in passage.edits):
            continue
        assert isinstance(part.content, bytes)
        value = decode(part.content)
        is_matched = start <= passage.match.start < end or part.field in named
        if not is_matched and not sort_of(part.field) and _BOOKKEEPING.search(part.field):
            continue
        # The application may need a single word as it is: a status, a language, a date.
        is_sure = is_matched or " " in value or sort_of(part.field) in ("email", "phone", "account")
        cut = Cut(part.field, 0, len(part.content), ERASED.encode())
        where = {"line": 1, "field": part.field}
        each = target(source, record, value, passage.match.rule, cuts=[cut], where=where)
        each.person, each.reason = passage.match.person, "record"
        if not is_sure:
            each.doubt("rest-of-row")
            each.reason = "rest-of-record"
        yield each


def _is_plain_cell(part: Part) -> bool:
    """Text that may be replaced, and is no document of its own."""
    content, layout = part.content, part.layout
    if not isinstance(content, bytes) or "" in layout.fixed or layout.same_length or layout.note:
        return False
    is_text = len(content) <= _LONGEST_CELL and decode(content).replace("\n", " ").isprintable()
    return is_text and not content.isdigit() and not content.lstrip().startswith((b"{", b"["))


def _as_object(cells: Sequence[Part]) -> tuple[str, list[Span]]:
    """The row as JSON, and where each cell's value stands in it."""
    text, spans = "{", []
    for part in cells:
        assert isinstance(part.content, bytes)
        text += f"{json.dumps(part.field)}: "
        value = json.dumps(decode(part.content), ensure_ascii=False)
        spans.append((len(text) + 1, len(text) + len(value) - 1))
        text += f"{value}, "
    return text.removesuffix(", ") + "}", spans
