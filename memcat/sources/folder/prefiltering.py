"""Runs the triggers over many files, on all cores."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from memcat.formats.limits import MEBIBYTE, Unreadable
from memcat.formats.prefilter import Candidates, candidates
from memcat.records import Hint
from memcat.sources.folder.walk import Entry

Sifted = tuple[Entry, Candidates | Exception]
HEAD = 64  # bytes of a file that are kept, to tell a picture by
_BATCH_BYTES, _BATCH_FILES = 4 * MEBIBYTE, 256


def sift(entries: Sequence[Entry], hint: Hint) -> Iterator[Sifted]:
    """Each file with where the triggers fired in it."""
    unknown = []
    for entry in entries:
        if entry.sifted and hint.triggers and (found := entry.sifted(entry, hint.triggers)):
            hint.advance(entry.size)
            yield entry, found
        else:
            unknown.append(entry)
    batches = list(batches_of(unknown))
    each = map if len(batches) == 1 else _pool().map
    for batch in each(partial(_sift, hint), batches):
        yield from batch


def _sift(hint: Hint, entries: list[Entry]) -> list[Sifted]:
    assert hint.triggers is not None
    sifted: list[Sifted] = []
    for entry in entries:
        try:
            found = candidates(Path(entry.path), hint.triggers)
            found.head = found.head[:HEAD]
            sifted.append((entry, found))
        except (OSError, Unreadable) as error:
            sifted.append((entry, error))
    hint.advance(sum(entry.size for entry in entries))
    return sifted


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


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(16, os.cpu_count() or 1), "memcat-sift")
