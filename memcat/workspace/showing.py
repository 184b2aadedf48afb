"""One store, afresh, with the notes in it."""

from __future__ import annotations

from dataclasses import dataclass, field

from memcat.formats import text_of
from memcat.model import Kind, Problem, Store, timestamp
from memcat.passages.markdown import body_start
from memcat.policy.config import disagreements
from memcat.records import FAILURES, Source, as_problem
from memcat.workspace.discovery import accept_gaps, discover
from memcat.workspace.opening import Workspace
from memcat.workspace.search_scope import SearchScope

_SHOWN = 4096


@dataclass
class Note:
    store: str
    path: str
    name: str
    kind: Kind
    modified: str | None
    text: str  # its start


@dataclass
class Shown:
    stores: list[Store]
    notes: list[Note] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def show(workspace: Workspace, name: str) -> Shown:
    with discover(workspace, SearchScope(stores=(name,)), unrecognised=True) as inventory:
        shown = Shown(inventory.stores, problems=inventory.problems)
        for source in inventory.sources:
            try:
                shown.problems += source.measure()
                source.store.notes += disagreements(workspace.config.apply(source.store))
                shown.notes += _notes(source)
            except FAILURES as error:
                shown.problems.append(as_problem(error, source.store.id))
    shown.problems, _ = accept_gaps(workspace, shown.problems, shown.stores)
    return shown


def _notes(source: Source) -> list[Note]:
    notes = []
    for record in source.notes():
        text = text_of(record.parts[0], _SHOWN)
        modified = None if record.modified is None else timestamp(record.modified)
        body = text[body_start(text) :].strip()
        notes.append(Note(source.store.id, record.path, record.name, record.kind, modified, body))
    return notes
