"""The text of the notes that agents load."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath

from memcat.formats import text_of
from memcat.records import Hint, Record, Source


def note_texts(
    sources: Iterable[Source], folder: PurePath | None = None
) -> Iterator[tuple[Record, str]]:
    """One that cannot be read is left out; the search itself reports it."""
    for source in sources:
        notes = []
        with suppress(Exception):
            notes = list(source.notes(Hint()))
        for record in notes:
            if folder is None or PurePath(record.path).parent == folder:
                with suppress(Exception):
                    yield record, text_of(record.parts[0])
