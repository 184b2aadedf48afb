"""The objects under one prefix as a source. Each version is a record."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from secrets import token_hex

from memcat.plugin import (
    AwsError,
    Change,
    Hint,
    Kind,
    Layout,
    Limit,
    Part,
    Problem,
    Reach,
    Record,
    Result,
    Source,
    SourceError,
    Store,
    as_bytes,
    as_json,
    distinct,
    is_id,
    is_owned,
    is_wanted,
    labels_in,
    owners_in,
    side_by_side,
    timestamp,
)

from .controls import controls_of, replicas
from .conversations import conversation_layout, reasoning_cuts
from .erasing import erase_key, held
from .options import Options
from .place import RUN_ERASURE, RUN_LEASE, UNSUPPORTED, Item, Place
from .reading import GONE, Download, download

_EXTENSIONS = re.compile(
    r"(?:\.(?:md|markdown|txt|json|jsonl|ndjson|ya?ml|csv|log|db|sqlite3?|pdf|png|jpe?g|gz|zst))+$"
)
_LOG = re.compile(r"\.(?:jsonl|ndjson|log)(?:\.\w+)?$")
_OUTAGES = ("unreachable", "timeout", "throttled")


class Objects(Source):
    def __init__(self, store: Store, place: Place, options: Options) -> None:
        super().__init__(store)
        self.place, self.kind, self.threads = place, options.kind, max(options.concurrency, 1)
        self._is_by_age_or_origin = False

    def measure(self) -> Iterator[Problem]:
        store, kinds, newest = self.store, set(), 0.0
        objects = size = old = 0
        for item in self.place.items():
            objects += item.kind == "object" and item.latest
            old += not item.latest
            size, newest = size + item.size, max(newest, item.modified or 0)
            kinds.add(self._kind_of(item.key))
        store.items, store.bytes, store.kinds = objects, size, sorted(kinds) or store.kinds
        store.modified = timestamp(newest) if newest else None
        store.controls, store.notes = controls_of(self.place)
        store.controls["old_versions"] = old
        yield from self._unlisted_versions()

    def notes(self, hint: Hint = Hint()) -> Iterator[Record]:  # noqa: B008  (it is frozen)
        """Only where `memcat run` works do conversations lie beside the notes that they repeat."""
        if self.place.versions_of(self.place.folder + RUN_LEASE):
            yield from (note for note in self._notes if is_wanted(note, hint))

    @cached_property
    def _notes(self) -> list[Record]:
        items = (item for item in self.place.items() if item.latest and item.key.endswith(".md"))
        return [r for r in self._read_all(items, Hint()) if isinstance(r, Record) and r.parts]

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        items: Iterable[Item] = self.place.items()
        if before := hint.before:
            items = (item for item in items if (item.modified or 0) < before)
        yield from self._read_all(items, hint)
        yield from self._unlisted_versions()
        uploads, problem = self._uploads
        yield from [problem] if problem else self._read_all(uploads, hint)
        if uploads:
            reason = f"Unfinished uploads ({len(uploads)}) cannot be read, only matched by name."
            yield Limit("unfinished-uploads", reason, self.store.id)
        if targets := replicas(self.place):
            reason = f"Deleting versions does not reach the replicas: {', '.join(targets)}."
            yield Limit("replicas", f"{reason} Add each to the policy file.", self.store.id)

    @cached_property
    def _uploads(self) -> tuple[list[Item], Problem | None]:
        try:
            return list(self.place.uploads()), None
        except AwsError as error:
            return [], None if error.aws_code in UNSUPPORTED else error.problem(self.store.id)

    def _unlisted_versions(self) -> Iterator[Problem]:
        error = self.place.versions_error
        if error and error.aws_code not in UNSUPPORTED:
            reason = "The key may not list old versions, so only current objects were searched."
            yield Problem("refused", self.store.id, None, reason, "Allow s3:ListBucketVersions.")

    def _read_all(self, items: Iterable[Item], hint: Hint) -> Iterator[Record | Problem]:
        return chain.from_iterable(side_by_side(partial(self._read, hint), items, self.threads))

    def _read(self, hint: Hint, item: Item) -> list[Record | Problem]:
        found, problem = Download(self.place, item), None
        try:
            if item.kind == "object":
                found = download(self.place, item)
                hint.advance(item.size)
        except AwsError as error:
            if error.aws_code in GONE:
                return []
            if error.code in _OUTAGES:
                raise
            problem = _unreadable(error).problem(self.store.id, self._path(item))
        record = self._record(found, hint)
        # What is the person's goes whole, so it need not be read.
        problems = [problem] if problem and not is_owned(record, hint) else []
        return [*problems, record] if is_wanted(record, hint) else [*problems]

    def _record(self, found: Download, hint: Hint) -> Record:
        item, kind = found.item, self._kind_of(found.item.key)
        is_the_store = item.key == self.place.prefix
        name = item.key.rpartition("/")[2] if is_the_store else item.key[len(self.place.folder) :]
        stated = (*owners_in(found.metadata), *owners_in(found.tags))
        steps = labels_in(_EXTENSIONS.sub("", name), "/")
        titles = [step for step in steps if not is_id(step, hint)]
        if kind != "memory" and titles and titles[0] != steps[-1]:
            # Only a note goes whole by its title. This folder may be a user's, which is a choice.
            name, titles = name.rpartition("/")[2], [t for t in titles if t == steps[-1]]
        record = Record(
            self._path(item),
            kind,
            _parts(found, kind),
            {} if item.id in (None, "null") and item.latest else {_WHERE[item.kind]: item.id},
            key=found,
            modified=item.modified,
            name=name,
            title=next(iter([*titles, *steps[::-1]]), ""),
            owners=distinct([*(step for step in steps if step not in titles), *stated]),
            editing="edit" if item.latest and found.content is not None else "whole",
        )
        obstacle = held(found.lock) if found.lock else None
        is_database = found.head.startswith(b"SQLite format 3\0") and record.editing == "edit"
        if is_database and hint.triggers and not (obstacle or is_owned(record, hint)):
            step = "Download it, purge it as a `sqlite` store, upload it, and run again."
            obstacle = SourceError("unsupported", "A database cannot be edited in a bucket.", step)
        if obstacle:
            record.editing, record.obstacle = "never", obstacle.problem(self.store.id, record.path)
        return record

    def _path(self, item: Item) -> str:
        return f"s3://{self.place.bucket}/{item.key}"

    def _kind_of(self, key: str) -> Kind:
        is_log = _LOG.search(key) and "memor" not in key.rpartition("/")[2].lower()
        is_log = is_log or "/tool-results/" in key
        return self.kind or ("transcript" if is_log else "memory")

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        self._is_by_age_or_origin = reach.whole
        own = [change for change in reach.changes if change.record.key.place is self.place]
        planned = {(c.record.key.item.key, c.record.key.item.id) for c in own}
        current = [c for c in own if c.record.key.item.latest and not c.record.obstacle]
        vacated = [c.record.key.item.key for c in current if c.delete or c.rename]
        edited = {change.record.key.item.key for change in current}
        for record in (c.record for c in current if c.cuts and c.record.kind == "transcript"):
            if cuts := reasoning_cuts(record.key):
                reason = "Signed reasoning in a conversation with a hit."
                yield Change(record, cuts=cuts, reason=reason)
        older = chain.from_iterable(side_by_side(self.place.versions_of, vacated, self.threads))
        # An upload that is finished later would put the old text back.
        uploads = (upload for upload in self._uploads[0] if upload.key in edited)
        copies = [i for i in chain(older, uploads) if not i.latest and (i.key, i.id) not in planned]
        for found in self._read_all(copies, Hint()):
            if isinstance(found, Record):
                reason = "It is an old version or an unfinished upload of an erased object."
                yield Change(found, delete=True, reason=reason)

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        by_key: dict[str, list[Change]] = defaultdict(list)
        for change in changes:
            by_key[change.record.key.item.key].append(change)
        erase = partial(erase_key, self.place, self.store.id)
        self._outdate_copies(by_key)
        yield from chain.from_iterable(side_by_side(erase, by_key.values(), self.threads))
        self._outdate_copies(by_key)  # again, for a run that started in between

    def _outdate_copies(self, keys: Collection[str]) -> None:
        """Tell `memcat run` that its working copies may hold what is being erased."""
        if self._is_by_age_or_origin:
            return
        for folder in self.place.run_folders:
            if any(key.startswith(folder) for key in keys):
                self.place.call("put_object", Key=folder + RUN_ERASURE, Body=token_hex().encode())

    def close(self) -> None:
        self.place.client.close()


_WHERE = {"object": "version", "marker": "delete_marker", "upload": "upload"}


def _parts(found: Download, kind: Kind) -> list[Part]:
    if found.content is None:
        return []
    layout = conversation_layout(found.item.key) if kind == "transcript" else Layout(note=True)
    parts = [Part("content", found.content, layout, found.item.key)]
    fields = {"metadata": found.metadata, "tags": found.tags}
    parts += [Part(name, as_json(values)) for name, values in fields.items() if values]
    if found.disposition:
        parts.append(Part("disposition", as_bytes(found.disposition)))
    return parts


def _unreadable(error: AwsError) -> SourceError:
    if error.aws_code != "InvalidObjectState":
        return error
    reason = "The object is in an archive tier, where it cannot be read."
    return SourceError("archived", reason, "Restore it, then run again.", True)
