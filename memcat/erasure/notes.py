"""The text of the notes that agents load."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from memcat.erasure.echoes import is_in_reach
from memcat.formats import text_of
from memcat.model import Kind
from memcat.records import Hint, Record, Source


def text_if_there(record: Record) -> str:
    """Empty if the note went after it was found, as it may under an agent or another purge."""
    try:
        return text_of(record.parts[0])
    except FileNotFoundError:
        return ""


def note_texts(
    sources: Iterable[Source], near: str = "", kind: Kind | None = None
) -> Iterator[tuple[Record, str]]:
    """All, or those that can link to the note `near`. One that cannot be read is left out; the
    search itself reports it."""
    for source in sources:
        notes = []
        with suppress(Exception):
            notes = list(source.notes(Hint()))
        for record in notes:
            if kind in (None, record.kind) and (not near or is_in_reach(record.path, near)):
                with suppress(Exception):
                    yield record, text_of(record.parts[0])
