"""What a store holds, as a person would count it: notes and conversations, read afresh."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from memcat.env import Env
from memcat.formats import segments, text_of
from memcat.formats.messages import SPEECH_KEYS, Speech, messages, speech_in
from memcat.formats.segment import Segment
from memcat.formats.wrappers import unwrapped
from memcat.model import NOTE_KINDS, Problem, UsageError
from memcat.records import FAILURES, Hint, Part, Prefilter, Record, Source, as_problem
from memcat.sources.git import GitHistory
from memcat.workspace.ids import (
    ListedPassage,
    conversation_id,
    is_id,
    listed_passages,
    may_lie_in,
    record_id,
)

WHERE_IDS_ARE = "`memcat search WORDS` and `memcat show STORE` print today's ids."
_READABLE = ("note", "prose", "code")
_STRETCH = re.compile(rb'[^"]{2,4096}')


@dataclass
class Item:
    """A note, or a conversation with its records in one store."""

    id: str
    source: Source
    records: list[Record] = field(default_factory=list)
    conversation: str = ""  # the agent's own name for it

    @property
    def record(self) -> Record:
        """The main one: the files of a conversation's subagents lie deeper."""
        return min(self.records, key=lambda each: (bool(each.where), len(each.path)))

    @property
    def is_note(self) -> bool:
        return self.records[0].kind in NOTE_KINDS

    @property
    def modified(self) -> float | None:
        return max((each.modified for each in self.records if each.modified), default=None)

    def text(self, limit: int = 16 << 20) -> str:
        parts = self.record.parts
        marked = [part for part in parts if part.layout.note]
        return "\n\n".join(filter(None, (text_of(part, limit) for part in marked or parts)))

    def turns(self) -> Iterator[Speech]:
        """Without the repetitions that an agent logs for its own screen."""
        last = ""
        for record in self.records if self.record.where else [self.record]:
            for part in record.parts:
                for message in messages(part):
                    for turn in speech_in(message, SPEECH_KEYS | part.layout.speech):
                        if turn.role and turn.text != last:
                            last = turn.text
                            yield turn


@dataclass
class Named:
    """What an id or a path stands for."""

    item: Item
    passage: ListedPassage | None = None
    record: Record | None = None  # in which the passage stands


class Contents:
    """Lists each store once, and only when it is needed."""

    def __init__(self, sources: Sequence[Source], env: Env) -> None:
        self.sources = sorted(sources, key=lambda source: source.store.remote)
        self.problems: list[Problem] = []
        self._env = env
        self._records: dict[Source, list[Record]] = {}

    def records(self, source: Source) -> list[Record]:
        if source not in self._records:
            self._records[source] = list(self._read(source))
        return self._records[source]

    def items(self, source: Source) -> list[Item]:
        items: dict[str, Item] = {}
        for record in self.records(source):
            if _is_listed(record):
                item = _item_of(source, record)
                items.setdefault(item.id, item).records.append(record)
        return list(items.values())

    def named(self, typed: str) -> Named | None:
        """`typed` is an id, a path, or an agent's own name for a conversation."""
        if not typed.strip():
            raise UsageError("The id is empty.", WHERE_IDS_ARE)
        paths = {typed, os.path.realpath(self._env.expand(typed))}
        found: list[Item] = []
        for source in self.sources:
            if found and source.store.remote:
                break
            for item in self.items(source):
                if typed in (item.id, item.conversation) or _lies_at(item, paths):
                    found.append(item)
            if not found and is_id(typed) and (passage := self._passage(source, typed)):
                return passage
        if len({item.id for item in found}) > 1:
            step = f"Give an id from `memcat show {found[0].source.store.id}`."
            raise UsageError(f"{typed} holds {len(found)} notes or conversations.", step)
        files_first = sorted(found, key=lambda item: bool(item.record.where))
        return Named(files_first[0]) if found else None

    def unknown(self, typed: str) -> UsageError:
        if is_id(typed):
            message = f"Nothing has the id {typed}. A passage's id changes with its words."
        else:
            message = f"{typed} is not the id or path of a note or conversation in any store."
        if self.problems:
            message += f" {self.problems[0].path or self.problems[0].store} could not be read."
        return UsageError(message, WHERE_IDS_ARE)

    def _passage(self, source: Source, typed: str) -> Named | None:
        for record in self.records(source):
            if may_lie_in(typed, record_id(source.store.id, record)):
                try:
                    for passage in all_passages(source, record):
                        if passage.id == typed:
                            return Named(self._holder(source, record), passage, record)
                except FAILURES as error:
                    self.problems.append(as_problem(error, source.store.id, record.path))
        return None

    def _holder(self, source: Source, record: Record) -> Item:
        alone = Item(record_id(source.store.id, record), source, [record])
        return next((item for item in self.items(source) if record in item.records), alone)

    def _read(self, source: Source) -> Iterator[Record]:
        try:
            for found in source.records(Hint()):
                if isinstance(found, Problem):
                    self.problems.append(found)
                elif isinstance(found, Record) and is_current(found):
                    yield found
        except FAILURES as error:
            self.problems.append(as_problem(error, source.store.id))


def is_current(record: Record) -> bool:
    """Neither an old version nor left-over bytes."""
    is_old = record.editing == "residue" or isinstance(record.via, GitHistory)
    return bool(record.parts) and not is_old


def passages_near(
    source: Source, record: Record, part: Part, triggers: Prefilter
) -> Iterator[tuple[Segment, ListedPassage]]:
    """At least those on which the triggers fire."""
    for segment in segments(part, triggers, by_string=True):
        if segment.style in _READABLE:
            for passage in listed_passages(source.store.id, record, segment.text):
                yield segment, passage


def every_passage(
    source: Source, record: Record, part: Part
) -> Iterator[tuple[Segment, ListedPassage]]:
    everywhere = _Everywhere()
    with unwrapped(part.content) as plain:
        whole = replace(part, offsets=everywhere.offsets(b"".join(plain.chunks)))
    return passages_near(source, record, whole, everywhere)


def all_passages(source: Source, record: Record) -> Iterator[ListedPassage]:
    for part in record.parts:
        yield from (passage for _, passage in every_passage(source, record, part))


class _Everywhere:
    """Triggers that fire in every string of JSON, and all along any other text."""

    overlap = 0
    words: tuple[tuple[str, ...], ...] = ()

    def fires(self, data: bytes) -> bool:
        return True

    def offsets(self, data: bytes) -> list[int]:
        return [stretch.start() for stretch in _STRETCH.finditer(data)]


def _is_listed(record: Record) -> bool:
    """A history of prompts, which many conversations share, is none; nor is a stray row."""
    if record.kind == "transcript":
        return bool(record.conversation) or not (record.portions or record.where)
    return record.kind in NOTE_KINDS


def _item_of(source: Source, record: Record) -> Item:
    if record.kind == "transcript" and record.conversation:
        name = record.conversation
        return Item(conversation_id(source.store, name), source, conversation=name)
    return Item(record_id(source.store.id, record), source)


def _lies_at(item: Item, paths: Iterable[str]) -> bool:
    own = {record.path for record in item.records}
    names = {os.path.basename(path) for path in paths}
    own |= {os.path.realpath(path) for path in own if os.path.basename(path) in names}
    return not own.isdisjoint(paths)
