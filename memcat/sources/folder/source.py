"""A folder, or a set of files and folders, as a source."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memcat.env import Env
from memcat.formats.limits import Unreadable
from memcat.formats.prefilter import Prefiltered
from memcat.formats.reading import is_note_name, shape_of
from memcat.formats.wrappers import read_head
from memcat.model import KINDS, NOTE_KINDS, Kind, Limit, Problem, Store, timestamp
from memcat.records import Change, Hint, Reach, Record, Result, Source, SourceError
from memcat.records import as_problem as problem_of
from memcat.sources.drafts import DRAFT_SUFFIX, remove_draft, remove_drafts
from memcat.sources.file_times import last_changed
from memcat.sources.folder import editing
from memcat.sources.folder.editing import Version
from memcat.sources.folder.entry import Entry
from memcat.sources.folder.file_part import FilePart
from memcat.sources.folder.prefiltering import prefilter_files
from memcat.sources.folder.rules import Files, Rules
from memcat.sources.folder.walk import Walk, real_path
from memcat.sources.frameworks.chroma.source import CHROMA_FILE, ChromaDatabase
from memcat.sources.frameworks.lance.source import LanceTable
from memcat.sources.git import GitHistory, remove_emptied
from memcat.sources.looking import is_present
from memcat.sources.processes import writer_of
from memcat.sources.sqlite import SqliteSource, is_sqlite
from memcat.sources.sqlite.source import Row

_SIDECARS = ("-wal", "-shm", "-journal")
_DATABASES = (".sqlite", ".sqlite3", ".vscdb")
_DOCUMENT = re.compile(r"(?i)\.(?:pdf|docx?|odt|rtf|eml|html?)\Z")
_LARGEST_NOTE = 4 << 20


class FolderSource(Source):
    """Searches all under `base`, or under the paths in `only`; rules classify what it finds.

    SQLite databases, Chroma, Lance tables and git folders are recognised wherever they lie. A path
    that another source starts from is left to that source. Subclasses override `describe` and
    `describe_row` to say which project and conversation a record belongs to.
    """

    def __init__(
        self,
        store: Store,
        env: Env,
        base: Path,
        rules: Sequence[Files] = (),
        *,
        only: Sequence[str | Path] | None = None,
        kind: Kind = "cache",
    ) -> None:
        super().__init__(store)
        self.env, self.base = env, base
        self.roots = [base] if only is None else [base / root for root in only]
        self._rules = Rules(tuple(rules), kind)
        self._delegates: dict[str, Source] = {}

    def describe(self, record: Record, entry: Entry) -> None:
        """Complete the record of a file or a git folder."""

    def describe_row(self, record: Record, row: Row) -> Record | None:
        """Complete, reshape or drop the record of a database row."""
        return record

    def kept_folders(self) -> list[Path]:
        """The folders that stay when a purge has emptied them."""
        return [self.base, *self.roots]

    def database(self, entry: Entry) -> Source:
        rule, path = entry.rule, Path(entry.path)
        if path.name == CHROMA_FILE and not rule.goes_whole:
            return ChromaDatabase(self.store, path)
        return SqliteSource(
            self.store, path, kind=rule.kind, tables=rule.tables, describe=self.describe_row
        )

    def exists(self) -> bool:
        return any(map(is_present, self.roots))

    @property
    def entries(self) -> list[Entry]:
        return self._walk.entries

    @property
    def linked(self) -> set[str]:
        """Where the links that it follows lead."""
        return self._walk.followed

    def plain_files(self) -> list[Entry]:
        """Those that are searched as they are: no databases, and no parts of one."""
        return [
            entry
            for entry in self.entries
            if entry.form == "file"
            and not (entry.rule.unreadable and entry.size)
            and entry.path not in self._database_files
        ]

    def record(self, entry: Entry, offsets: list[int] | None = None) -> Record:
        rule, path, name = entry.rule, entry.path, entry.name
        record = Record(path, rule.kind, key=entry, name=name, editing=rule.editing)
        record.modified = last_changed(path, entry.modified_ns / 1e9)
        record.summary = rule.summary
        is_root = path in map(str, self.roots)
        record.fixed_name = rule.fixed_name or is_root
        if entry.form == "file":
            record.parts = [FilePart.of(path, rule.layout, name, offsets)]
            record.version = Version(entry.inode, entry.size, entry.modified_ns)
            if offsets:
                record.version = editing.version_to_edit(path, record.version)
            if rule.kind == "memory" and is_note_name(name) and not is_root:
                record.title = os.path.splitext(os.path.basename(path))[0]
            if rule.kind == "memory" and not rule.single:
                record.shared = not (record.title or _DOCUMENT.search(name))
            if name.endswith(DRAFT_SUFFIX):
                record.editing = "whole"
        self.describe(record, entry)
        if record.portions and record.version and not offsets:
            with suppress(OSError):  # reading its portions says why
                record.version = editing.version_to_edit(path, record.version)
        return record

    def record_to_edit(self, entry: Entry) -> Record:
        """A record for `related` to put cuts in."""
        record = self.record(entry)
        record.version = editing.version_to_edit(entry.path, record.version)
        return record

    def measure(self) -> Iterable[Problem]:
        files = [entry for entry in self.entries if entry.form in ("file", "lance")]
        kinds = {entry.rule.kind for entry in files}
        kinds |= {t.kind for e in files for t in e.rule.tables.values() if t.kind}
        self.store.kinds = [kind for kind in KINDS if kind in kinds] or self.store.kinds
        self.store.items, self.store.bytes = len(files), sum(entry.size for entry in files)
        newest = max((entry.modified_ns for entry in files), default=None)
        self.store.modified = None if newest is None else timestamp(newest / 1e9)
        return self._walk.problems

    def size(self) -> int:
        return sum(entry.size for entry in self.entries)

    def notes(self, hint: Hint = Hint()) -> Iterator[Record]:  # noqa: B008  (it is frozen)
        notes = self._note_entries
        if hint.triggers is None or not notes:
            yield from self._note_records
            return
        by_name = self._for_names(notes, hint)
        for entry, found in prefilter_files(notes, hint):
            if isinstance(found, Prefiltered) and (found.offsets or by_name(entry)):
                yield self.record(entry, found.offsets)

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        yield from self._walk.problems
        triggers = hint.triggers
        by_name = self._for_names(self.entries, hint)
        for entry in self.entries:
            if entry.rule.unreadable and entry.size:
                step = f"Erase it in {self.store.agent} itself, or list it under `accept:`."
                yield Problem("unsupported", self.store.id, entry.path, entry.rule.unreadable, step)
                if triggers is None:
                    yield self.record(entry)
            elif entry.form == "git":
                yield from self._history(entry, hint)
            elif entry.form == "name":
                if triggers is None or by_name(entry):
                    yield self.record(entry)
            elif entry.form == "lance" or entry.path in self._databases:
                yield from self._rows(entry, hint)
                if by_name(entry):
                    yield Record(entry.path, entry.rule.kind, name=entry.name, fixed_name=True)
        files = self.plain_files()
        if triggers is None:
            yield from map(self.record, files + self._emptied_base())
            return
        for entry, found in prefilter_files(files, hint):
            try:
                if isinstance(found, Exception):
                    raise found
                yield from self._prefiltered(entry, found, by_name(entry))
            except FileNotFoundError:
                yield editing.changed().problem(self.store.id, entry.path)
            except (OSError, Unreadable) as error:
                yield problem_of(error, self.store.id, entry.path)

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        for entry in self.entries:
            if entry.rule.fragments and entry.size and not reach.whole:
                reason = "This log holds text in pieces that no search can find, so it goes."
                yield Change(self.record(entry), delete=True, reason=reason)
            elif entry.form == "lance" or (entry.rule.tables and entry.path in self._databases):
                yield from self._delegate(entry).related(reach)

    def user_of(self, record: Record) -> str | None:
        return record.via.user_of(record) if record.via else writer_of(record.path)

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        for change in changes:
            try:
                self._apply(change)
            except FileNotFoundError:
                yield Result(change, "erased")  # if it only moved, the next search finds it
            except (OSError, SourceError) as error:
                yield Result(change, "failed", problem_of(error, self.store.id, change.record.path))
            else:
                yield Result(change, "erased")

    def tidy(self) -> None:
        for entry in self.entries:
            if entry.name.endswith(DRAFT_SUFFIX):
                remove_draft(entry.path)
        # The draft of a lone or linked file lies beside it, outside any folder of the store.
        lone = [*self.linked, *map(str, self.roots)]
        for folder in {os.path.dirname(path) for path in lone if os.path.isfile(path)}:
            remove_drafts(Path(folder))
        remove_emptied(entry.path for entry in self.entries)

    def _apply(self, change: Change) -> None:
        record = change.record
        path = Path(record.path)
        if change.delete:
            editing.delete(record.path, record.version)
        elif change.cuts:
            editing.edit(record.path, record.version, record.parts[0], change.cuts)
        if change.rename and not change.delete:
            editing.move(path, path.parents[record.name.count("/")] / change.rename)
        if change.delete or change.rename:
            editing.prune(path.parent, self.kept_folders())

    def _emptied_base(self) -> list[Entry]:
        """A killed purge can leave a project's folder empty, and its name says which it was."""
        with suppress(OSError):
            if not (self.entries or self.base in self.kept_folders() or os.listdir(self.base)):
                facts = (0, self.base.stat().st_mtime_ns, 0, 1)
                return [Entry(str(self.base), "", self._rules.match(""), "name", *facts)]
        return []

    def _prefiltered(
        self, entry: Entry, found: Prefiltered, is_named: bool
    ) -> Iterator[Record | Problem | Limit]:
        if found.damage:
            yield found.damage.problem(self.store.id, entry.path)
        if found.head.startswith(b"%PDF-") or shape_of("", found.head[:16]) == "picture":
            reason = "Pictures and PDF files cannot be searched for what they show."
            yield Limit("picture", reason, self.store.id, entry.path)
        if found.offsets or is_named:
            yield self.record(entry, found.offsets)
            if entry.links > 1:
                reason = (
                    "This file has other hard links. Any outside the stores keeps the old text."
                )
                yield Limit("hard-link", reason, self.store.id, entry.path)

    def _rows(self, entry: Entry, hint: Hint) -> Iterator[Record | Problem | Limit]:
        yield from self._delegate(entry).records(hint)
        hint.advance(entry.size)

    def _history(self, entry: Entry, hint: Hint) -> Iterator[Record | Problem | Limit]:
        for found in self._delegate(entry).records(hint):
            if isinstance(found, Record):
                self.describe(found, entry)
            yield found

    def _delegate(self, entry: Entry) -> Source:
        if entry.path not in self._delegates:
            self._delegates[entry.path] = self._reader_of(entry)
        return self._delegates[entry.path]

    def _reader_of(self, entry: Entry) -> Source:
        if entry.form == "git":
            return GitHistory(self.store, Path(entry.path), kind=entry.rule.kind)
        if entry.form == "lance":
            return LanceTable(self.store, Path(entry.path))
        return self.database(entry)

    def _holds_database(self, entry: Entry) -> bool:
        """One that is cut short or encrypted counts too, so that it is reported and not edited."""
        if entry.size == 0 or entry.rule.editing == "whole" or entry.name.endswith(_SIDECARS):
            return False
        may_be = entry.name.endswith(".db")
        if entry.name.endswith(_DATABASES) or (may_be and entry.rule.tables):
            return True
        if entry.size % 512 and not may_be:  # a database is made of whole pages
            return False
        try:
            return is_sqlite(read_head(entry.path, 16))
        except OSError:
            return False  # the search of it as a file says why

    @staticmethod
    def _for_names(entries: Sequence[Entry], hint: Hint) -> Callable[[Entry], bool]:
        """Whether the triggers fire on an entry's name. Mostly one look at all names settles it."""
        triggers = hint.triggers
        if (
            entries
            and triggers
            and triggers.fires(os.fsencode("\n".join(entry.name for entry in entries)))
        ):
            return lambda entry: triggers.fires(os.fsencode(entry.name))
        return lambda entry: False

    @cached_property
    def _note_entries(self) -> list[Entry]:
        return list(filter(_is_note, self.entries))

    @cached_property
    def _note_records(self) -> list[Record]:
        """A search asks for all notes several times."""
        return list(map(self.record, self._note_entries))

    @cached_property
    def _databases(self) -> set[str]:
        return {entry.path for entry in self.entries if self._holds_database(entry)}

    @cached_property
    def _database_files(self) -> set[str]:
        return {path + suffix for path in self._databases for suffix in ("", *_SIDECARS)}

    @cached_property
    def _walk(self) -> Walk:
        real = self.real_roots or [real_path(root, self.env) for root in self.roots]
        walk = Walk(self.store.id, self._rules, self.env, self.claimed or set(real))
        walk.add(zip(map(str, self.roots), real, map(self._name_of, self.roots), strict=True))
        return walk

    def _name_of(self, root: Path) -> str:
        if root == self.base:
            return root.name if os.path.isfile(root) else ""
        depth = len(self.base.parts)
        return "/".join(root.parts[depth:]) if root.parts[:depth] == self.base.parts else root.name


def _is_note(entry: Entry) -> bool:
    is_text = entry.rule.kind in NOTE_KINDS and not entry.rule.unreadable
    return is_text and 0 < entry.size <= _LARGEST_NOTE and is_note_name(entry.name)
