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
from dataclasses import asdict
from pathlib import Path

from memcat.audit.quarantine_orders import Excerpt, Item, Order, UnknownId, order_for, refuse_held
from memcat.audit.splicing import bytes_of, splice, text_in
from memcat.audit.survey import Survey
from memcat.catalog.chain import Entry
from memcat.catalog.private import private_folder, write_private
from memcat.model import UsageError
from memcat.records import SourceError
from memcat.workspace import SearchScope, Workspace, discover

_LIST_THEM = "`memcat quarantine list` shows what is there."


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
            with suppress(UnknownId):  # it went with an earlier one's note
                items += map(self._carry_out, self._orders([each]))
        return items

    def _orders(self, ids: Sequence[str]) -> list[Order]:
        with discover(self._workspace, SearchScope(local=True)) as inventory:
            survey = Survey(self._workspace, inventory.sources)
            orders = [order_for(survey, each) for each in ids]
            for order in orders:
                refuse_held(survey, order)
        return orders

    def _carry_out(self, order: Order) -> Item:
        item, folder = order.item, self._root / order.item.id
        with self._recorded("quarantine", item):
            # The copies and their origin are on disk before anything leaves its place.
            for number, (path, text, start, end) in enumerate(order.cuts):
                write_private(folder / f"passages/{number}{path.suffix}", bytes_of(text[start:end]))
                rest = _digest(text[:start] + text[end:])
                item.excerpts.append(Excerpt(str(path), len(bytes_of(text[:start])), rest))
            if order.move and order.move.is_symlink():
                item.link = os.readlink(order.move)
            write_private(folder / "origin.json", json.dumps(asdict(item)).encode())
            if order.move and item.link:
                write_private(folder / "files" / order.move.name, b"")
                order.move.unlink()
            elif order.move:
                shutil.move(order.move, private_folder(folder / "files") / order.move.name)
            for path, text, start, end in order.cuts:
                splice(path, text, len(bytes_of(text[:start])), len(bytes_of(text[:end])), b"")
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


def _put_back(excerpt: Excerpt, passage: bytes) -> None:
    path = Path(excerpt.file)
    if not path.exists():
        write_private(path, passage)
        return
    text = text_in(path)
    start = excerpt.start
    if _digest(text) != excerpt.rest:
        if passage.strip() in bytes_of(text):
            return
        start = len(bytes_of(text))
        passage = (b"" if text[-1:] in ("", "\n") else b"\n") + passage
    splice(path, text, start, start, passage)


def _is_cut(item: Item) -> bool:
    with suppress(OSError, SourceError):
        return any(_digest(text_in(Path(each.file))) == each.rest for each in item.excerpts)
    return False


def _digest(text: str) -> str:
    return hashlib.sha256(bytes_of(text)).hexdigest()
