"""The stores under audit, read once for all checks. What cannot be read becomes a problem."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from memcat import formats
from memcat.audit.notes import Note, notes_in
from memcat.formats.segment import Segment
from memcat.formats.wrappers import read_head
from memcat.model import NOTE_KINDS, Limit, Problem, short_hash
from memcat.records import Hint, Part, Prefilter, Record, Source, as_problem
from memcat.sources.folder import Entry, FolderSource
from memcat.sources.sqlite import is_sqlite
from memcat.workspace import Workspace

QUARANTINE = "quarantine"

Listing = Callable[[Hint], Iterable[Record | Problem | Limit]]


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
                    notes += (n for part in record.parts for n in notes_in(source, record, part))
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
