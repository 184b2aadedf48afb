"""A store's notes as text, for `export` and `import`."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from memcat.formats import text_of
from memcat.model import NOTE_KINDS, Kind, Problem, well_formed
from memcat.records import Hint, Part, Record, Source, as_problem
from memcat.sources.git import GitHistory

LONGEST_NOTE = 16 * 2**20


@dataclass
class Note:
    store: str | None
    path: str
    name: str  # a file name, or the record's id
    text: str
    facts: dict[str, str]  # its other fields, such as who wrote it
    projects: Collection[str] = ()
    title: str = ""  # if it is a person, the whole note is theirs


def notes_of(source: Source, kinds: Collection[Kind] = NOTE_KINDS) -> Iterator[Note | Problem]:
    """The notes as they are now: no old versions, and no left-over bytes."""
    store = source.store
    try:
        for item in source.records(Hint()):
            if isinstance(item, Problem):
                yield item
            elif isinstance(item, Record) and item.kind in kinds and _is_current(item):
                try:
                    if note := _note(source, item):
                        yield note
                except Exception as error:
                    yield as_problem(error, store.id, item.path)
    except Exception as error:
        yield as_problem(error, store.id)


def _is_current(record: Record) -> bool:
    return record.editing != "residue" and not isinstance(record.via, GitHistory)


def _note(source: Source, record: Record) -> Note | Problem | None:
    texts = {part.field: text for part in record.parts if (text := _text(part)).strip()}
    if not texts:
        return None
    if any(len(text.encode()) >= LONGEST_NOTE - 4 for text in texts.values()):
        reason = f"It is longer than {LONGEST_NOTE // 2**20} MiB."
        return Problem("too-large", source.store.id, record.path, reason, "Copy it by hand.")
    marked = [part.field for part in record.parts if part.layout.note and part.field in texts]
    bodies = marked or [max(texts, key=lambda field: len(texts[field]))]
    text = "\n\n".join(texts.pop(field) for field in bodies)
    name = record.name or "-".join(map(str, record.where.values())) or record.path
    projects = record.projects or source.store.projects
    title = "" if record.summary else record.title
    return Note(source.store.id, record.path, PurePath(name).name, text, texts, projects, title)


def _text(part: Part) -> str:
    return well_formed(text_of(part, LONGEST_NOTE)).lstrip("\ufeff")
