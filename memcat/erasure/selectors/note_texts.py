"""The text of the notes that agents load."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from memcat.erasure.selectors.note_lines import is_in_reach
from memcat.formats import text_of
from memcat.model import Kind
from memcat.passages.others import people_named
from memcat.records import Hint, Record, Source

_MOST_READ = 256 << 10  # characters; more notes would add time, and few people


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


def people_in_notes(sources: Iterable[Source]) -> frozenset[str]:
    """The folded names of those whom the notes show to be people."""
    names: set[str] = set()
    room, read = _MOST_READ, set()
    for _, text in note_texts(sources):
        if text in read:  # every checkout and worktree has the same instructions
            continue
        read.add(text)
        names.update(people_named(text[:room]))
        if (room := room - len(text)) <= 0:
            break
    return frozenset(names)
