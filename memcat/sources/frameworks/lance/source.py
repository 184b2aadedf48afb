"""One Lance table as a source."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memcat.formats import fires, rewrite
from memcat.model import Limit, Problem, Store, short_hash, timestamp
from memcat.records import Change, Hint, Part, Reach, Record, Result, Source, SourceError
from memcat.sources.frameworks.documents import raw_residue, residue, time_in
from memcat.sources.ownership import (
    is_wanted,
    json_object,
    labels_in,
    owners_in,
    owners_of_conversation,
    without_owners,
)
from memcat.sources.remote.account import needing_extra
from memcat.sources.sqlite.changes import failure
from memcat.sources.sqlite.connect import lenient

Cells = dict[str, bytes]
_HISTORY = "history"  # the key of the record that stands for all older versions


def is_lance_table(path: str) -> bool:
    return path.endswith(".lance") and os.path.isdir(os.path.join(path, "_versions"))


class LanceTable(Source):
    def __init__(self, store: Store, folder: Path) -> None:
        super().__init__(store)
        self.folder, self.roots = folder, [folder]
        self._versions = folder / "_versions"

    def measure(self) -> Iterable[Problem]:
        try:
            with self._opened() as table:
                self.store.items = table.count_rows()
                self.store.controls = {"expiry_days": None, "versions": len(table.versions())}
        except SourceError as error:
            return [self._problem(error)]
        files = [path.stat() for path in self.folder.rglob("*") if path.is_file()]
        self.store.bytes = sum(file.st_size for file in files)
        self.store.modified = timestamp(max(file.st_mtime for file in files))
        return []

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        try:
            with self._opened() as table:
                yield from self._records(table, hint)
        except SourceError as error:
            yield self._problem(error)

    def _records(self, table: Any, hint: Hint) -> Iterator[Record | Problem | Limit]:
        from memcat.sources.frameworks.lance import files

        shown: set[int] = set()
        triggers, lacks_age = hint.triggers, False
        for _, cells in files.current_rows(table, hint):
            where = {"table": self.folder.stem, "row": _digest(cells)}
            record = Record(str(self.folder), "memory", where=where, key=where["row"], via=self)
            self._describe(record, cells, hint)
            named = [p.field for p in record.parts if triggers and fires(p.content, triggers)]
            record.editing = "edit" if files.is_editable(table.schema, named) else "whole"
            if triggers:
                shown.update(map(hash, cells.values()))
            lacks_age = lacks_age or record.modified is None
            if is_wanted(record, hint):
                yield record
        if table.branches.list():
            reason, step = "Its branches are not searched.", "Merge or delete them, then run again."
            yield self._problem(SourceError("unsupported", reason, step))
        if triggers is None:
            if hint.before is not None and lacks_age:
                reason = "Rows that have no time, in a column such as `created_at`, stay."
                yield Limit("no-age", reason, self.store.id, str(self.folder))
            return
        old = files.old_files(table, self.folder)
        for cells in _not_among(files.rows_in(old, hint), shown):
            where = {"residue": "older version", "row": _digest(cells)}
            yield self._describe(residue(self, self._versions, where, []), cells, hint)
        # These record each delete's condition, such as `name = 'Ada Lovelace'`.
        for path in (*self.folder.glob("_transactions/*"), *self._versions.glob("*")):
            yield from raw_residue(self, path, hint)

    def _describe(self, record: Record, cells: Cells, hint: Hint) -> Record:
        fields = {name: lenient(cell) for name, cell in cells.items()}
        metadata = json_object(fields.get("metadata") or fields.get("metadata_str"))
        stated = [*owners_in(fields), *owners_in(metadata)]
        if "categories_str" in fields:  # CrewAI
            stated += [fields.get("source", ""), *labels_in(fields.get("scope", ""), "/")]
        record.owners = owners_of_conversation(self.folder.stem, stated, hint)
        record.modified = time_in(fields) or time_in(metadata)
        record.parts = [Part(n, cell) for n, cell in cells.items() if n in without_owners(fields)]
        return record

    def related(self, reach: Reach) -> Iterator[Change]:
        """The history is a change of its own, so that the plan shows it and a hold can keep it."""
        if not any(change.record.via is self for change in reach.changes):
            return
        where = {"table": self.folder.stem, "versions": "all but the newest"}
        record = Record(str(self._versions), "memory", where=where, key=_HISTORY, via=self)
        with self._opened() as table:
            self._add_lost_rows(record, table)
            tags = sorted(table.tags.list())
        if tags:
            reason = f"Tags keep older versions of the table: {', '.join(tags)}."
            step = "Delete them with `table.tags.delete(NAME)`, then run again."
            record.obstacle = self._problem(SourceError("tagged", reason, step))
        reason = (
            "The table's version history goes, for all rows. No older version can be restored"
            " afterwards, and a program that is reading one must open the table again."
        )
        yield Change(record, delete=True, reason=reason)

    def _add_lost_rows(self, history: Record, table: Any) -> None:
        """Holds are matched against what only the older versions have, and whose it is."""
        from memcat.sources.frameworks.lance import files

        everything, text = Hint(), io.BytesIO()
        owners: set[str] = set()
        if not (old := files.old_files(table, self.folder)):
            return
        rows = files.current_rows(table, everything)
        shown = {hash(cell) for row in rows for cell in row.cells.values()}
        for cells in _not_among(files.rows_in(old, everything), shown):
            owners.update(self._describe(Record("", "memory"), cells, everything).owners)
            text.writelines(cell + b"\n" for cell in cells.values())
        history.parts, history.owners = [Part("rows", text.getvalue())], tuple(sorted(owners))

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        rows = [c for c in changes if c.record.editing != "residue" and c.record.key != _HISTORY]
        try:
            if rows:
                self._change_rows(rows)
        except SourceError as error:
            return (failure(change, self._problem(error)) for change in changes)
        return (Result(change, "erased") for change in changes)

    def _change_rows(self, changes: Sequence[Change]) -> None:
        with self._opened() as table:
            from memcat.sources.frameworks.lance import files, rewriting

            # Compaction renumbers rows, so each is found again by its content.
            ids: dict[str, list[int]] = {change.record.key: [] for change in changes}
            for number, cells in files.current_rows(table, Hint()):
                if number is not None and (key := _digest(cells)) in ids:
                    ids[key].append(number)
            edits = {c: _edited(c) for c in changes if not c.delete}
            doomed = [
                c for c in changes if c.delete or not files.is_editable(table.schema, edits[c])
            ]
            rewriting.delete_rows(table, [n for c in doomed for n in ids.pop(c.record.key, ())])
            for change, texts in edits.items():
                rewriting.update_rows(table, ids.get(change.record.key, ()), texts)

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        erased = [result for result in results if result.outcome == "erased"]
        try:
            if any(result.change.record.key == _HISTORY for result in erased):
                with self._opened() as table:
                    from memcat.sources.frameworks.lance import rewriting

                    rewriting.clear_history(table)
            elif erased:
                reason = "The table's older versions keep it, and they have to stay for now."
                step = "Release the hold, or delete the tags, that keep them. Then run again."
                raise SourceError("in-history", reason, step, retryable=True)
        except SourceError as error:
            problem = self._problem(error)
            return (failure(r.change, problem) if r.outcome == "erased" else r for r in results)
        return iter(results)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        os.environ.setdefault("LANCE_LOG", "error")
        with needing_extra("lancedb", "pylance"):
            from memcat.sources.frameworks.lance import files
        try:
            yield files.open_table(self.folder)
        except (OSError, ValueError, RuntimeError) as error:  # its message may quote a row
            reason = f"Lance could not read or change the table ({type(error).__name__})."
            step = (
                "Check that LanceDB opens it, that you may write to it and that pylance is up to"
                " date. Then run again."
            )
            raise SourceError("unreadable", reason, step, retryable=True) from error

    def _problem(self, error: SourceError) -> Problem:
        return error.problem(self.store.id, str(self.folder))


def _digest(cells: Cells) -> str:
    return short_hash(*cells.items(), length=24)


def _not_among(rows: Iterable[tuple[Any, Cells]], shown: set[int]) -> Iterator[Cells]:
    """The rows that have a cell which the table does not show, each once."""
    seen = set()
    for _, cells in rows:
        if not shown.issuperset(map(hash, cells.values())) and (key := _digest(cells)) not in seen:
            seen.add(key)
            yield cells


def _edited(change: Change) -> dict[str, str]:
    cut = {cut.field for cut in change.cuts}
    parts = (part for part in change.record.parts if part.field in cut)
    return {part.field: lenient(rewrite(part, change.cuts)) for part in parts}
