"""What the quarantine must take for an id, and whether a hold forbids it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memcat.audit.notes import Note
from memcat.audit.passage import Passage, passages_by_id
from memcat.audit.poisoning import suspects
from memcat.audit.skills import installed_skills, root_of, skill_id
from memcat.audit.splicing import bytes_of, text_in
from memcat.audit.survey import Survey
from memcat.erasure.holds import hold_on_any
from memcat.erasure.origins import origin_of
from memcat.erasure.target import Target, target
from memcat.model import Kind, Store, UsageError, timestamp
from memcat.passages.markdown import Markdown
from memcat.policy.holds import covers
from memcat.records import Cut
from memcat.workspace.ids import may_lie_in, record_id

_INDEX = "MEMORY.md"


class UnknownId(UsageError):
    pass


@dataclass
class Excerpt:
    """Where a passage was cut from a file that stays."""

    file: str
    start: int
    rest: str  # a digest of what was left, which tells whether `start` still holds


@dataclass
class Item:
    id: str
    kind: Kind
    store: str
    projects: list[str]
    folder: str  # that the files were moved out of
    excerpts: list[Excerpt] = field(default_factory=list)
    link: str | None = None  # where it led, if the skill was only a link
    time: str = field(default_factory=timestamp)


@dataclass
class Order:
    item: Item
    store: Store
    move: Path | None = None
    cuts: list[tuple[Path, str, int, int]] = field(default_factory=list)  # a file's text, a span


def refuse_held(survey: Survey, order: Order) -> None:
    """What a purge could not take must not leave its store this way either."""
    workspace = survey.workspace
    if targets := [each for note in survey.notes for each in _taken_from(note, order)]:
        hold = hold_on_any(workspace, targets)
    else:  # a skill with no text
        hold = covers(workspace.holds.active(), order.store)
    if hold:
        message = f"The legal hold {hold.id} covers it, so nothing was moved."
        raise UsageError(message, f"{hold.how_it_ends} and try again.")


def _taken_from(note: Note, order: Order) -> Iterator[Target]:
    path = Path(note.record.path)
    if order.move and path.is_relative_to(order.move):
        yield target(note.source, note.record, note.text, "quarantine")
    for file, text, start, end in order.cuts:
        if file == path:
            cut = Cut(note.part.field, len(bytes_of(text[:start])), len(bytes_of(text[:end])), b"")
            yield target(note.source, note.record, text[start:end], "quarantine", cuts=[cut])


def order_for(survey: Survey, finding_id: str) -> Order:
    notes = (n for n in survey.notes if may_lie_in(finding_id, record_id(n.store.id, n.record)))
    if listed := passages_by_id(notes).get(finding_id):
        return _order_for_passage(survey, finding_id, listed, "forget")
    for skill in installed_skills(survey):
        if skill_id(survey, skill) == finding_id:
            projects = skill.store.projects if skill.store.scope == "project" else []
            item = Item(finding_id, "skill", skill.store.id, projects, str(skill.root.parent))
            return Order(item, skill.store, skill.root)
    for found, passage, _ in suspects(survey, ("poisoning", "skill")):
        if found == finding_id:
            return _order_for_passage(survey, finding_id, passage, "purge --finding")
    raise UnknownId(
        f"No passage, poisoned note or skill has the id {finding_id!r}, or it has changed since.",
        "`memcat changes` and `memcat audit` list the ids. "
        "A secret is erased with `memcat purge --finding ID`.",
    )


def _order_for_passage(survey: Survey, finding_id: str, passage: Passage, eraser: str) -> Order:
    note, record = passage.note, passage.note.record
    path = Path(record.path)
    if not note.is_movable:
        message = "This note is a part of a database or a document, and cannot be moved out."
        raise UsageError(message, f"Erase it with `memcat {eraser} {finding_id}`.")
    projects = list(origin_of(record, note.store, survey.workspace.env).projects)
    order = Order(Item(finding_id, record.kind, note.store.id, projects, ""), note.store)
    if record.kind == "skill":
        order.move = root_of(path, record.name)
    elif note.json_line:
        text = text_in(path)
        lines = [f"{line}\n" for line in text.split("\n")][: note.json_line]
        end = sum(map(len, lines))
        order.cuts.append((path, text, end - len(lines[-1]), min(end, len(text))))
    elif record.title and not record.summary and path.name != _INDEX:
        order.move = path
        order.cuts += _index_line(path)
    else:
        blocks = Markdown(note.text)
        start = blocks.block_at(passage.start).whole[0]
        last = passage.start + len(passage.text.rstrip()) - 1
        order.cuts.append((path, note.text, start, blocks.block_at(last).whole[1]))
    order.item.folder = str((order.move or path).parent)
    return order


def _index_line(note: Path) -> Iterator[tuple[Path, str, int, int]]:
    """The agent loads the index at every start, and its line retells the note."""
    index = note.with_name(_INDEX)
    text = text_in(index) if index.is_file() else ""
    if (link := text.find(f"]({note.name})")) >= 0:
        yield index, text, *Markdown(text).block_at(link).own
