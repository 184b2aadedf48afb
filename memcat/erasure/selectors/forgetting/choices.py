"""A passage or note that is to be forgotten, with all by which its copies are known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from memcat.env import Env
from memcat.erasure.origins import origin_of
from memcat.erasure.selectors.note_lines import (
    NoteLine,
    is_setting,
    note_lines_of,
    references_to,
    statements_of,
)
from memcat.erasure.selectors.note_texts import note_texts
from memcat.model import well_formed
from memcat.passages.markdown import body_start, front_matter
from memcat.workspace.contents import Named
from memcat.workspace.ids import note_passages, record_id


@dataclass
class Choice:
    """Sealed requests store these fields by name."""

    id: str
    store: str
    agent: str
    record: str  # its id
    path: str
    conversation: str
    projects: list[str]
    passage: str | None  # None takes the record whole
    lines: list[NoteLine]
    references: list[NoteLine]  # its index lines, the links to it, and its file name

    def is_named_by(self, typed: str, path: str) -> bool:
        return typed == self.id or (self.passage is None and path == self.path)


def choice_of(named: Named, env: Env) -> Choice:
    source, record = named.item.source, named.record or named.item.record
    store = source.store
    passage = None if named.passage is None or _is_all_of_a_note(named) else named.passage.text
    text = passage or (named.item.text() if named.item.is_note else "")
    lines = (line for line in statements_of(well_formed(text)) if passage or not is_setting(line))
    references = [NoteLine(PurePath(record.path).name, "file", 0, record.path)]
    if not passage and not record.where:
        references += _references(named, front_matter(text).get("name", ""))
    return Choice(
        id=named.passage.id if named.passage else named.item.id,
        store=store.id,
        agent=store.agent,
        record=record_id(store.id, record),
        path=record.path,
        conversation=record.conversation,
        projects=list(origin_of(record, store, env).projects),
        passage=passage,
        lines=list(note_lines_of(lines, "anywhere", 0, record.path)),
        references=references if named.item.is_note and not record.where else [],
    )


def saved_choices(request: dict[str, Any]) -> list[Choice]:
    choices = [Choice(**fields) for fields in request["choices"]]
    for choice in choices:
        choice.lines = [NoteLine(*line) for line in choice.lines]
        choice.references = [NoteLine(*line) for line in choice.references]
    return choices


def _is_all_of_a_note(named: Named) -> bool:
    """Then its name, its description and its index line would go on telling it."""
    item, record = named.item, named.item.record
    is_index = item.source.conventions.is_note_index(record.path)
    if record.kind != "memory" or not record.title or record.summary or is_index:
        return False
    text = item.text()
    body = note_passages(item.source.store.id, record, text[body_start(text) :])
    facts = {each.id for each in body if not each.text.startswith("#")}
    return named.passage is not None and facts == {named.passage.id}


def _references(named: Named, name: str) -> Iterator[NoteLine]:
    source, path = named.item.source, named.item.record.path
    for other, text in note_texts([source], near=path):
        if other.path != path:
            is_index = source.conventions.is_note_index(other.path)
            yield from references_to(path, name, other.path, text, 0, is_index=is_index)
