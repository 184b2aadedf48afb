"""One store with its notes and conversations, and one of those in full. Both are read afresh."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import PurePath

from memcat.model import Kind, Problem, Store, timestamp
from memcat.passages.markdown import body_start
from memcat.policy.config import disagreements
from memcat.records import FAILURES, as_problem
from memcat.workspace.contents import Contents, Item
from memcat.workspace.discovery import accept_gaps, discover
from memcat.workspace.ids import listed_passages
from memcat.workspace.opening import Workspace
from memcat.workspace.search_scope import SearchScope

_SHOWN = 4096


@dataclass
class Listed:
    """A note or a conversation."""

    store: str
    path: str
    name: str
    kind: Kind
    modified: str | None
    text: str  # its start
    id: str


@dataclass
class Shown:
    stores: list[Store]
    notes: list[Listed] = field(default_factory=list)
    conversations: list[Listed] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


@dataclass
class Turn:
    role: str  # empty for a note, or for whatever else is no dialogue
    text: str
    passages: list[dict[str, str]]  # the `id` and `text` of each


@dataclass
class Reading:
    id: str
    store: str
    path: str
    kind: Kind
    modified: str | None
    turns: list[Turn]
    passage: str | None  # the text of the one that was asked for


def show(workspace: Workspace, name: str) -> Shown:
    with discover(workspace, SearchScope(stores=(name,)), unrecognised=True) as inventory:
        shown = Shown(inventory.stores, problems=inventory.problems)
        contents = Contents(inventory.sources, workspace.env)
        for source in inventory.sources:
            try:
                shown.problems += source.measure()
                source.store.notes += disagreements(workspace.config.apply(source.store))
            except FAILURES as error:
                shown.problems.append(as_problem(error, source.store.id))
            for item in contents.items(source):
                try:
                    (shown.notes if item.is_note else shown.conversations).append(_listed(item))
                except FAILURES as error:
                    shown.problems.append(as_problem(error, source.store.id, item.record.path))
    shown.conversations.sort(key=lambda each: each.modified or "", reverse=True)
    shown.problems, _ = accept_gaps(workspace, shown.problems + contents.problems, shown.stores)
    return shown


def read(workspace: Workspace, name: str, search_scope: SearchScope) -> Reading:
    with discover(workspace, search_scope) as inventory:
        contents = Contents(inventory.sources, workspace.env)
        contents.problems += inventory.problems
        if not (named := contents.named(name)):
            raise contents.unknown(name)
        item, record, store = named.item, named.item.record, named.item.source.store.id
        spoken = [] if item.is_note else list(item.turns())
        turns = [Turn(each.role, each.text, []) for each in spoken] or [Turn("", item.text(), [])]
    if item.is_note or len(item.records) == 1 or not record.where:
        for turn in turns:
            passages = listed_passages(store, record, turn.text)
            turn.passages = [{"id": each.id, "text": each.text} for each in passages]
    passage = named.passage.text if named.passage else None
    return Reading(item.id, store, record.path, record.kind, _modified(item), turns, passage)


def _listed(item: Item) -> Listed:
    record = item.record
    if item.is_note:
        text = item.text(_SHOWN)
        text = text[body_start(text) :]
    else:
        text = next((turn.text for turn in item.turns()), record.title)[:_SHOWN]
    name = item.conversation or record.name or record.title or PurePath(record.path).name
    store = item.source.store.id
    return Listed(store, record.path, name, record.kind, _modified(item), text.strip(), item.id)


def _modified(item: Item) -> str | None:
    return None if item.modified is None else timestamp(item.modified)
