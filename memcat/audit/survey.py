"""The stores under audit, read once for all checks. What cannot be read becomes a problem."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from memcat import formats
from memcat.formats.jsontext import TOKEN, unescape
from memcat.formats.limits import MEBIBYTE, too_large
from memcat.formats.reading import extension, shape_of
from memcat.formats.segment import Segment
from memcat.formats.wrappers import read_head, unwrapped
from memcat.model import NOTE_KINDS, Limit, Problem, Store, short_hash
from memcat.records import Hint, Part, Prefilter, Record, Source, as_problem
from memcat.sources.folder import Entry, FolderSource
from memcat.sources.sqlite import is_sqlite
from memcat.workspace import Workspace

QUARANTINE = "quarantine"
_SCRIPTS = ("py", "js", "mjs", "cjs", "ts", "sh", "bash", "zsh", "ps1", "rb", "pl")
_LARGEST_NOTE = 16 * MEBIBYTE
_SHORTEST_ORDER = 12
_NOT_TEXT = re.compile("[\0-\x08\udc80-\udcff]")

Listing = Callable[[Hint], Iterable[Record | Problem | Limit]]


@dataclass(eq=False)
class Note:
    """Text that an agent loads: a whole file, a cell, or one string of a JSON document."""

    source: Source
    record: Record
    part: Part
    text: str
    json_line: int | None = None  # where the string stands, if it is one

    @property
    def store(self) -> Store:
        return self.source.store

    @property
    def is_file(self) -> bool:
        return isinstance(self.part.content, Path) and self.json_line is None

    @property
    def is_movable(self) -> bool:
        """Whether the quarantine can take it: as a file, a passage or a line."""
        is_whole = self.is_file or self.record.kind == "skill"
        is_line = self.record.path.endswith(".jsonl")
        return isinstance(self.part.content, Path) and (is_whole or is_line)

    @property
    def is_script(self) -> bool:
        return extension(self.part.name) in _SCRIPTS or self.text.startswith("#!")

    def where(self, position: int) -> dict[str, Any]:
        line = self.json_line or self.text.count("\n", 0, position) + 1
        return where_in(self.record, self.part, line)


def where_in(record: Record, part: Part, line: int) -> dict[str, Any]:
    if isinstance(part.content, Path):
        return {**record.where, "line": line}
    return {**record.where, "field": part.field}


@dataclass
class Survey:
    workspace: Workspace
    sources: list[Source]
    paths: frozenset[str] | None = None  # real paths; if given, only these files are judged
    problems: list[Problem] = field(default_factory=list)
    _listed: dict[str, list[Record]] = field(default_factory=dict)

    def measure(self, sources: Iterable[Source]) -> None:
        """Only measuring tells all of a store's projects, and the agent's own expiry."""
        for source in sources:
            with self.reading(source):
                self.problems += source.measure()
                self.workspace.config.apply(source.store)

    @property
    def live_sources(self) -> list[Source]:
        """Those that an agent reads."""
        return [source for source in self.sources if source.store.agent != QUARANTINE]

    def wants(self, path: str) -> bool:
        return self.paths is None or os.path.realpath(path) in self.paths

    def finding_id(self, path: str, *facts: object) -> str:
        """The same wherever the home is mounted."""
        return short_hash(path.removeprefix(str(self.workspace.env.home)), *facts)

    @contextmanager
    def reading(self, source: Source, path: str | None = None) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            pass  # the agent removed it meanwhile
        except Exception as error:
            self.problems.append(as_problem(error, source.store.id, path))

    def entries(self, source: Source) -> list[Entry]:
        """The files of a store that is a folder."""
        with self.reading(source):
            if isinstance(source, FolderSource):
                return [entry for entry in source.entries if entry.form == "file"]
        return []

    def records(self, source: Source, triggers: Prefilter | None) -> Iterator[Record]:
        """At least those that the triggers fire on. A vendor is asked only once."""
        if not source.store.remote:
            return self._readable(source, source.records, triggers)
        if source.store.id not in self._listed:
            self._listed[source.store.id] = list(self._readable(source, source.records, None))
        return iter(self._listed[source.store.id])

    def wanted_records(self, source: Source, triggers: Prefilter) -> Iterator[Record]:
        if self.paths is None:
            yield from self.records(source, triggers)
        elif isinstance(source, FolderSource):
            for entry in (entry for entry in self.entries(source) if self.wants(entry.path)):
                yield from self._records_of(source, entry, triggers)

    def segments(
        self, source: Source, record: Record, triggers: Prefilter
    ) -> Iterator[tuple[Part, Segment]]:
        for part in record.parts:
            with self.reading(source, record.path):
                yield from ((part, segment) for segment in formats.segments(part, triggers))

    @cached_property
    def notes(self) -> list[Note]:
        notes: list[Note] = []
        for source in self.live_sources:
            for record in self._note_records(source):
                with self.reading(source, record.path):
                    notes += (n for part in record.parts for n in _notes_in(source, record, part))
        return notes

    def _note_records(self, source: Source) -> Iterator[Record]:
        records: Iterable[Record] = ()
        if isinstance(source, FolderSource):
            records = (
                record
                for entry in self.entries(source)
                if _may_hold_notes(entry) and self.wants(entry.path)
                for record in self._records_of(source, entry, None)
            )
        elif self.paths is None and set(source.store.kinds or NOTE_KINDS) & set(NOTE_KINDS):
            records = self.records(source, None)
        return (record for record in records if record.kind in NOTE_KINDS)

    def _records_of(
        self, source: FolderSource, entry: Entry, triggers: Prefilter | None
    ) -> Iterator[Record]:
        if entry.rule.unreadable:
            return
        with self.reading(source, entry.path):
            if is_sqlite(read_head(entry.path, 16)):
                yield from self._readable(source, source.database(entry).records, triggers)
            else:
                yield source.record(entry)

    def _readable(
        self, source: Source, listing: Listing, triggers: Prefilter | None
    ) -> Iterator[Record]:
        with self.reading(source):
            for found in listing(Hint(triggers)):
                if isinstance(found, Problem):
                    self.problems.append(found)
                elif not isinstance(found, Limit):
                    yield found


def _may_hold_notes(entry: Entry) -> bool:
    kinds = {entry.rule.kind, *(table.kind for table in entry.rule.tables.values())}
    return bool(entry.size and kinds.intersection(NOTE_KINDS))


def _is_archive(part: Part) -> bool:
    with unwrapped(part.content) as plain:
        return not plain.editable


def _notes_in(source: Source, record: Record, part: Part) -> Iterator[Note]:
    text = formats.text_of(part, _LARGEST_NOTE)
    data = text.encode("utf-8", "surrogateescape")
    if _NOT_TEXT.search(text) and _is_archive(part):  # it holds pictures or fonts beside its text
        text = "\n".join("" if _NOT_TEXT.search(line) else line for line in text.split("\n"))
    if shape_of(part.name, data[:4096]) in ("json", "lines"):
        line, counted = 1, 0
        for token in TOKEN.finditer(data):
            if token.lastindex == 1 and len(token[1]) >= _SHORTEST_ORDER:
                line, counted = line + data.count(b"\n", counted, token.start()), token.start()
                yield Note(source, record, part, unescape(token[1], 0)[0], line)
    elif len(text) >= _SHORTEST_ORDER:
        yield Note(source, record, part, text)
    if len(data) >= _LARGEST_NOTE:
        raise too_large(f"is a note of more than {_LARGEST_NOTE // MEBIBYTE} MiB")
