"""Runs the triggers over many files, on all cores."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from memcat.formats.limits import MEBIBYTE, Unreadable
from memcat.formats.prefilter import Prefiltered, prefilter_file
from memcat.records import Hint, Prefilter
from memcat.sources.folder.entry import Entry
from memcat.subject.prefilter.triggers import Triggers
from memcat.threads import cores, workers

PrefilteredFile = tuple[Entry, Prefiltered | Exception]
_HEAD = 64  # bytes of a file that are kept, to tell a picture by
_beyond = lru_cache(8)(Triggers.beyond)
_BATCH_BYTES, _BATCH_FILES = 4 * MEBIBYTE, 256
_WORTH_A_THREAD = 16 << 10  # bytes a file; with less, threads only pass the GIL around


def prefilter_files(entries: Sequence[Entry], hint: Hint) -> Iterator[PrefilteredFile]:
    """Each file with where the triggers fired in it."""
    for entry, found in _prefiltered(entries, hint):
        is_silent = isinstance(found, Prefiltered) and not (found.offsets or found.damage)
        entry.silent_for = hint.triggers if is_silent else None
        yield entry, found


def prefilter_entry(entry: Entry, triggers: Prefilter) -> Prefiltered:
    """A file in which an earlier round found nothing is searched only for what is new."""
    news = still_to_look_for(triggers, entry.silent_for)
    found = prefilter_file(entry.path, entry.size, news)
    if news is not triggers and (found.offsets or found.damage):
        found = prefilter_file(entry.path, entry.size, triggers)
    found.head = found.head[:_HEAD]
    return found


def still_to_look_for(triggers: Prefilter, silent: Prefilter | None) -> Prefilter:
    if isinstance(triggers, Triggers) and isinstance(silent, Triggers):
        return _beyond(triggers, silent)
    return triggers


def _prefiltered(entries: Sequence[Entry], hint: Hint) -> Iterator[PrefilteredFile]:
    unknown = []
    for entry in entries:
        if entry.sifted and hint.triggers and (found := entry.sifted(entry, hint.triggers)):
            hint.advance(entry.size)
            yield entry, found
        else:
            unknown.append(entry)
    batches = list(batches_of(unknown))
    if len(batches) < 2 or sum(entry.size for entry in unknown) < _WORTH_A_THREAD * len(unknown):
        for batch in batches:
            yield from _prefilter_batch(hint, batch)
    else:
        with workers(cores(16)) as pool:
            for prefiltered in pool.map(partial(_prefilter_batch, hint), batches):
                yield from prefiltered


def _prefilter_batch(hint: Hint, entries: list[Entry]) -> list[PrefilteredFile]:
    assert hint.triggers is not None
    prefiltered: list[PrefilteredFile] = []
    for entry in entries:
        try:
            prefiltered.append((entry, prefilter_entry(entry, hint.triggers)))
        except (OSError, Unreadable) as error:
            prefiltered.append((entry, error))
    hint.advance(sum(entry.size for entry in entries))
    return prefiltered


def batches_of(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        batch.append(entry)
        size += entry.size
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
