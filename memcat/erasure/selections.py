"""Hands records to a selector: each file once if possible, and many files on all cores."""

from __future__ import annotations

import io
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcat.erasure.plan import Progress
from memcat.erasure.selector import Selector
from memcat.erasure.target import RecordKey, Target, key_of
from memcat.formats import fires
from memcat.model import Problem, Skipped
from memcat.records import FAILURES, Record, Source, as_problem
from memcat.system.children import can_fork, children_at_work
from memcat.threads import cores

# In likely hits. The first ones are judged at once, which also loads all that children need.
WORTH_CHILDREN = 600


@dataclass(slots=True, eq=False)
class Selection:
    """What the selector finds in one record. None while that waits for `Selections.finish`."""

    source: Source
    record: Record
    found: Sequence[Target | Problem | Skipped] | None = None


class Selections:
    """One serves all rounds of a search. `of` is called from several threads."""

    def __init__(self, selector: Selector) -> None:
        self._selector = selector
        self._by_file: dict[RecordKey, Selection] = {}
        self._last_round: dict[RecordKey, Selection] = {}
        self._waiting: list[Selection] = []
        self._likely_hits = 0

    def of(self, source: Source, record: Record) -> Selection:
        selection = Selection(source, record)
        if not (self._selector.judges_each_file_alone and _is_lone_file(record)):
            return self._made(selection)
        key = key_of(source, record)
        if (earlier := self._last_round.pop(key, None)) and self._still_holds(earlier, record):
            self._by_file[key] = earlier
            return earlier
        self._by_file[key] = selection
        self._likely_hits += _likely_hits(record)
        if self._likely_hits <= WORTH_CHILDREN:
            return self._made(selection)
        self._waiting.append(selection)
        return selection

    def finish(self, progress: Progress) -> None:
        """End a round: make those that wait."""
        waiting = sorted(self._waiting, key=lambda each: -_likely_hits(each.record))
        self._waiting, self._last_round, self._by_file = [], self._by_file, {}
        total = sum(_likely_hits(each.record) for each in waiting)
        count = min(cores(16), len(waiting), total // WORTH_CHILDREN)
        if waiting:
            progress.start("Reading the hits", total)
        if count > 1 and can_fork():
            with children_at_work(lambda at: self._sent(waiting[at]), len(waiting), count) as pool:
                for at, answer in pool.answers():
                    progress.advance(_likely_hits(waiting[at].record))
                    self._receive(waiting[at], answer)
        for each in waiting:
            if each.found is None:
                progress.advance(_likely_hits(each.record))
                self._made(each)

    def _still_holds(self, earlier: Selection, record: Record) -> bool:
        news = self._selector.news
        if news is None or earlier.record.version != record.version:
            return False
        if news.fires(record.name.encode("utf-8", "surrogateescape")):
            return False
        try:
            return not any(fires(part.content, news) for part in record.parts)
        except OSError:
            return False

    def _made(self, selection: Selection) -> Selection:
        source, record = selection.source, selection.record
        found: list[Target | Problem | Skipped] = []
        try:
            found += self._selector.select(source, record)
        except FAILURES as error:
            found.append(as_problem(error, source.store.id, record.path))
        _settle(selection, found)
        return selection

    # Only memcat's own children write these pickles. Source and record stay the parent's.
    def _sent(self, selection: Selection) -> bytes:
        own = {id(selection.source): "source", id(selection.record): "record"}

        class Sender(pickle.Pickler):
            def persistent_id(self, obj: Any) -> str | None:
                return own.get(id(obj))

        data = io.BytesIO()
        Sender(data).dump((self._made(selection).found, self._selector.noticed))
        return data.getvalue()

    def _receive(self, selection: Selection, answer: bytes) -> None:
        class Receiver(pickle.Unpickler):
            def persistent_load(self, pid: Any) -> Source | Record:
                return selection.source if pid == "source" else selection.record

        found, noticed = Receiver(io.BytesIO(answer)).load()
        self._selector.noticed.update(noticed)
        _settle(selection, found)


def _settle(selection: Selection, found: Sequence[Target | Problem | Skipped]) -> None:
    selection.found = found
    for part in selection.record.parts:
        part.offsets = None  # of no more use, and as many as the hits


def _is_lone_file(record: Record) -> bool:
    """Whether its own bytes and name are all that it is judged by, and can be read later."""
    is_linked = record.owners or record.via or record.later or record.same_message
    are_files = all(isinstance(part.content, Path) and part.offsets for part in record.parts)
    return are_files and bool(record.parts) and record.version is not None and not is_linked


def _likely_hits(record: Record) -> int:
    return sum(len(part.offsets or ()) for part in record.parts)
