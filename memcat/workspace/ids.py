"""Ids of notes, conversations and their passages. They are computed, so no text is stored.

A passage's id is a digest of its words, behind the start of its record's id. So it tells which
record to read, outlasts edits around it, and never passes to other words.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memcat.model import NOTE_KINDS, Store, short_hash
from memcat.passages.markdown import Markdown
from memcat.passages.model import Span
from memcat.records import Record

_RECORD_DIGITS, _PASSAGE_DIGITS = 4, 8
_SHORTEST_UNIQUE = 20  # characters; two stores may both call a conversation "1"
_ID = re.compile(r"[0-9a-f]{12}")
_LINE = re.compile(r"[^\r\n]+")


class ListedPassage(NamedTuple):
    id: str  # the same for equal passages of one record
    text: str
    span: Span  # what is cut out with it, line ending included


def is_id(typed: str) -> bool:
    return _ID.fullmatch(typed) is not None


def record_id(store: str, record: Record) -> str:
    return short_hash("record", store, record.path, record.where)


def conversation_id(store: Store, conversation: str) -> str:
    """The same in all stores of an agent, as one conversation leaves records in several."""
    keeper = (store.agent, store.name) if len(conversation) >= _SHORTEST_UNIQUE else store.id
    return short_hash("conversation", keeper, conversation)


def may_lie_in(passage: str, record: str) -> bool:
    """Whether a passage's id can belong to the record with this id."""
    return passage[:_RECORD_DIGITS] == record[:_RECORD_DIGITS]


def note_passages(store: str, record: Record, text: str) -> list[ListedPassage]:
    """Each heading, bullet, paragraph, table row and block of code, and the description.

    `text` is all of a part, or one string of it if it is JSON.
    """
    return _listed(record_id(store, record), text, _blocks(Markdown(text)))


def listed_passages(store: str, record: Record, text: str) -> list[ListedPassage]:
    """Of any record. The passages of a message or a tool's output are its lines."""
    if record.kind in NOTE_KINDS:
        return note_passages(store, record, text)
    lines = (line.span() for line in _LINE.finditer(text))
    return _listed(record_id(store, record), text, lines)


def _listed(record: str, text: str, spans: Iterator[Span]) -> list[ListedPassage]:
    passages = []
    for start, end in spans:
        if words := text[start:end].strip():
            digest = short_hash(record, words, length=_PASSAGE_DIGITS)
            passages.append(ListedPassage(record[:_RECORD_DIGITS] + digest, words, (start, end)))
    return passages


def _blocks(note: Markdown) -> Iterator[Span]:
    line = 0
    while line < len(note.lines):
        kind, start = note.kinds[line], note.starts[line]
        block = note.block_at(start)
        start, end = block.own
        if kind == "code":
            while note.kinds[line + 1 : line + 2] == ["code"]:
                line += 1
            end = note.starts[line + 1]
        elif kind == "text" and not note.text[end : block.whole[1]].strip():
            end = block.whole[1]
        is_description = kind == "front" and note.lines[line].startswith("description:")
        if is_description or kind not in ("front", "blank", "rule"):
            yield start, end
        while line < len(note.lines) and note.starts[line] < end:
            line += 1
