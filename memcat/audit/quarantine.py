"""Takes a note or a skill out of the agent's reach, and puts it back.

Each item is a folder: `origin.json`, what was moved under `files/`, and the passages that were cut
from shared files under `passages/`. Names and text lie only where a purge can erase them.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from memcat.audit.poisoning import suspects
from memcat.audit.provenance import Passage, passages_by_id
from memcat.audit.skills import installed_skills, root_of, skill_id
from memcat.audit.survey import Note, Survey
from memcat.catalog.chain import Entry
from memcat.catalog.private import private_folder, write_private
from memcat.erasure.holds import hold_on_any
from memcat.erasure.origins import origin_of
from memcat.erasure.target import Target, target
from memcat.formats import text_of
from memcat.model import Kind, Store, UsageError, timestamp
from memcat.passages.markdown import Markdown
from memcat.policy.holds import covers
from memcat.records import Cut, Part, SourceError
from memcat.sources.folder import editing
from memcat.workspace import SearchScope, Workspace, discover
from memcat.workspace.ids import may_lie_in, record_id

_INDEX = "MEMORY.md"
_LIST_THEM = "`memcat quarantine list` shows what is there."


class _UnknownId(UsageError):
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
class _Order:
    item: Item
    store: Store
    move: Path | None = None
    cuts: list[tuple[Path, str, int, int]] = field(default_factory=list)  # a file's text, a span


class Quarantine:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # With --home it lies inside that home, where a purge of that home will find it.
        env = workspace.env
        self._root = (env.own_folder("data") if env.confined else workspace.data_dir) / "quarantine"

    def items(self) -> list[Item]:
        found = (self._read(path.parent.name) for path in self._root.glob("*/origin.json"))
        return sorted((item for item in found if self.paths(item)), key=lambda item: item.time)

    def paths(self, item: Item) -> list[str]:
        """Where an item's pieces belong. A purge may have renamed or removed some."""
        moved = [str(Path(item.folder, each.name)) for each in self._moved(item)]
        return moved + [excerpt.file for excerpt, _ in self._passages(item)]

    def add(self, *ids: str) -> list[Item]:
        """Nothing moves unless every id is good."""
        if taken := [item.id for item in self.items() if item.id in ids]:
            raise UsageError(f"{taken[0]} is already in quarantine.", "Restore it first.")
        items = [self._carry_out(self._orders(ids)[0])]
        for each in ids[1:]:
            with suppress(_UnknownId):  # it went with an earlier one's note
                items += map(self._carry_out, self._orders([each]))
        return items

    def _orders(self, ids: Sequence[str]) -> list[_Order]:
        with discover(self._workspace, SearchScope(local=True)) as inventory:
            survey = Survey(self._workspace, inventory.sources)
            orders = [_order_for(survey, each) for each in ids]
            for order in orders:
                _refuse_held(survey, order)
        return orders

    def _carry_out(self, order: _Order) -> Item:
        item, folder = order.item, self._root / order.item.id
        with self._recorded("quarantine", item):
            # The copies and their origin are on disk before anything leaves its place.
            for number, (path, text, start, end) in enumerate(order.cuts):
                write_private(folder / f"passages/{number}{path.suffix}", _bytes(text[start:end]))
                rest = _digest(text[:start] + text[end:])
                item.excerpts.append(Excerpt(str(path), len(_bytes(text[:start])), rest))
            if order.move and order.move.is_symlink():
                item.link = os.readlink(order.move)
            write_private(folder / "origin.json", json.dumps(asdict(item)).encode())
            if order.move and item.link:
                write_private(folder / "files" / order.move.name, b"")
                order.move.unlink()
            elif order.move:
                shutil.move(order.move, private_folder(folder / "files") / order.move.name)
            for path, text, start, end in order.cuts:
                _splice(path, text, len(_bytes(text[:start])), len(_bytes(text[:end])), b"")
        return item

    def restore(self, item_id: str) -> list[str]:
        item = next((item for item in self.items() if item.id == item_id), None)
        if item is None:
            raise UsageError(f"Nothing in quarantine has the id {item_id!r}.", _LIST_THEM)
        paths = self.paths(item)
        if outside := [path for path in paths if not self._workspace.env.allows(Path(path))]:
            raise UsageError(f"{outside[0]} is outside this home.", "Restore it from its own home.")
        places = {each: Path(item.folder, each.name) for each in self._moved(item)}
        if taken := [place for place in places.values() if os.path.lexists(place)]:
            raise UsageError(f"{taken[0]} exists again.", "Move it away, then restore.")
        with self._recorded("restore", item):
            for kept, place in places.items():
                place.parent.mkdir(parents=True, exist_ok=True)
                if item.link:
                    place.symlink_to(item.link)
                else:
                    shutil.move(kept, place)
            for excerpt, kept in self._passages(item):
                _put_back(excerpt, kept.read_bytes())
                kept.unlink()
            shutil.rmtree(self._root / item.id)
        return paths

    def _read(self, item_id: str) -> Item:
        path = self._root / item_id / "origin.json"
        try:
            fields = json.loads(path.read_bytes())
            excerpts = [Excerpt(**each) for each in fields["excerpts"]]
            return Item(**fields | {"id": item_id, "excerpts": excerpts})
        except (ValueError, TypeError, KeyError):
            step = f"Move what you need out of {path.parent}, and delete that folder."
            raise UsageError(f"{path} is damaged.", step) from None

    def _moved(self, item: Item) -> list[Path]:
        return sorted((self._root / item.id).glob("files/*"))

    def _passages(self, item: Item) -> list[tuple[Excerpt, Path]]:
        folder = self._root / item.id / "passages"
        kept = (folder / f"{n}{Path(each.file).suffix}" for n, each in enumerate(item.excerpts))
        return [pair for pair in zip(item.excerpts, kept, strict=True) if pair[1].exists()]

    @contextmanager
    def _recorded(self, action: str, item: Item) -> Iterator[None]:
        ledger = self._workspace.ledger
        ledger.append(Entry(action, "intent", item.id, item.store))
        try:
            yield
        except (OSError, SourceError):
            ledger.append(Entry(action, "failed", item.id, item.store))
            if action == "quarantine" and not self._moved(item) and not _is_cut(item):
                shutil.rmtree(self._root / item.id, ignore_errors=True)
            raise
        ledger.append(Entry(action, "complete", item.id, item.store))


def _refuse_held(survey: Survey, order: _Order) -> None:
    """What a purge could not take must not leave its store this way either."""
    workspace = survey.workspace
    if targets := [each for note in survey.notes for each in _taken_from(note, order)]:
        hold = hold_on_any(workspace, targets)
    else:  # a skill with no text
        hold = covers(workspace.holds.active(), order.store)
    if hold:
        message = f"The legal hold {hold.id} covers it, so nothing was moved."
        raise UsageError(message, f"{hold.how_it_ends} and try again.")


def _taken_from(note: Note, order: _Order) -> Iterator[Target]:
    path = Path(note.record.path)
    if order.move and path.is_relative_to(order.move):
        yield target(note.source, note.record, note.text, "quarantine")
    for file, text, start, end in order.cuts:
        if file == path:
            cut = Cut(note.part.field, len(_bytes(text[:start])), len(_bytes(text[:end])), b"")
            yield target(note.source, note.record, text[start:end], "quarantine", cuts=[cut])


def _order_for(survey: Survey, finding_id: str) -> _Order:
    notes = (n for n in survey.notes if may_lie_in(finding_id, record_id(n.store.id, n.record)))
    if listed := passages_by_id(notes).get(finding_id):
        return _order_for_passage(survey, finding_id, listed, "forget")
    for skill in installed_skills(survey):
        if skill_id(survey, skill) == finding_id:
            projects = skill.store.projects if skill.store.scope == "project" else []
            item = Item(finding_id, "skill", skill.store.id, projects, str(skill.root.parent))
            return _Order(item, skill.store, skill.root)
    for found, passage, _ in suspects(survey, ("poisoning", "skill")):
        if found == finding_id:
            return _order_for_passage(survey, finding_id, passage, "purge --finding")
    raise _UnknownId(
        f"No passage, poisoned note or skill has the id {finding_id!r}, or it has changed since.",
        "`memcat changes` and `memcat audit` list the ids. "
        "A secret is erased with `memcat purge --finding ID`.",
    )


def _order_for_passage(survey: Survey, finding_id: str, passage: Passage, eraser: str) -> _Order:
    note, record = passage.note, passage.note.record
    path = Path(record.path)
    if not note.is_movable:
        message = "This note is a part of a database or a document, and cannot be moved out."
        raise UsageError(message, f"Erase it with `memcat {eraser} {finding_id}`.")
    projects = list(origin_of(record, note.store, survey.workspace.env).projects)
    order = _Order(Item(finding_id, record.kind, note.store.id, projects, ""), note.store)
    if record.kind == "skill":
        order.move = root_of(path, record.name)
    elif note.json_line:
        text = _text_of(path)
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
    text = _text_of(index) if index.is_file() else ""
    if (link := text.find(f"]({note.name})")) >= 0:
        yield index, text, *Markdown(text).block_at(link).own


def _put_back(excerpt: Excerpt, passage: bytes) -> None:
    path = Path(excerpt.file)
    if not path.exists():
        write_private(path, passage)
        return
    text = _text_of(path)
    start = excerpt.start
    if _digest(text) != excerpt.rest:
        if passage.strip() in _bytes(text):
            return
        start = len(_bytes(text))
        passage = (b"" if text[-1:] in ("", "\n") else b"\n") + passage
    _splice(path, text, start, start, passage)


def _is_cut(item: Item) -> bool:
    with suppress(OSError, SourceError):
        return any(_digest(_text_of(Path(each.file))) == each.rest for each in item.excerpts)
    return False


def _splice(path: Path, text: str, start: int, end: int, new: bytes) -> None:
    """Replace bytes of a file that still has this text."""
    status = path.stat()
    if _text_of(path) != text:
        raise SourceError("changed", f"{path} changed while memcat worked.", "Run it again.", True)
    if not text:
        path.write_bytes(new)
        return
    if start == len(data := _bytes(text)):  # a cut cannot start at the very end
        start, new = start - 1, data[-1:] + new
    version = editing.Version(status.st_ino, status.st_size, status.st_mtime_ns)
    editing.edit(str(path), version, Part("content", path), [Cut("content", start, end, new)])


def _text_of(path: Path) -> str:
    return text_of(Part("content", path, name=path.name))


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _digest(text: str) -> str:
    return hashlib.sha256(_bytes(text)).hexdigest()
