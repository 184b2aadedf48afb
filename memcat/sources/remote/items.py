"""A vendor's record: as it was listed, as the engine sees it, and as an edit leaves it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from memcat.formats import rewrite
from memcat.model import Kind, Problem
from memcat.records import Change, Editing, Layout, Part, Record
from memcat.threads import side_by_side

Listing = tuple[Any, ...]  # a method that yields items, then its arguments


@dataclass(eq=False)
class Item:
    """One of the vendor's records, as it was listed."""

    type: str
    path: str
    listing: Listing  # lists it again
    ids: tuple[str, ...] = ()  # what a request needs to address it
    kind: Kind = "memory"
    editable: dict[str, Any] = field(default_factory=dict)
    fixed: dict[str, Any] = field(default_factory=dict)  # a mention here takes the whole item
    gist: str = ""  # the field without whose words the item is not worth keeping
    title: str = ""
    owners: tuple[str, ...] = ()
    modified: float | None = None
    inside: tuple[str, ...] = ()  # paths of the items whose delete takes this one along
    contents: Listing | None = None  # lists what is inside it, to add that to the plan
    kept: Problem | None = None  # for a copy that goes only with what it is inside: if it stays
    permanent: bool = False  # nothing removes it; `kept` says so
    file_name: str = ""  # its field `content` is a file, and is read as one of that name
    known_by: tuple[str, ...] = ()  # paths of items that say whose it is, and so must outlast it

    def __post_init__(self) -> None:
        self.editable = {name: value for name, value in self.editable.items() if value}
        self.fixed = {name: value for name, value in self.fixed.items() if value}
        self.owners = tuple(dict.fromkeys(str(owner) for owner in self.owners if owner))


def listed_items(listings: Iterable[Listing]) -> Iterator[Item]:
    for items in side_by_side(lambda listing: list(listing[0](*listing[1:])), listings):
        yield from items


def latest(times: Iterable[float | None]) -> float | None:
    return max(filter(None, times), default=None)


def nested_values(tree: Any, key: str) -> Iterator[Any]:
    """The values of a key at any depth."""
    if isinstance(tree, dict):
        if key in tree:
            yield tree[key]
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from nested_values(branch, key)


def as_record(item: Item) -> Record:
    editing: Editing = "never" if item.permanent else "edit" if item.editable else "whole"
    return Record(
        item.path,
        item.kind,
        [_part(item, name, value) for name, value in (item.editable | item.fixed).items()],
        where={"record": item.type},
        key=item,
        modified=item.modified,
        title=item.title,
        owners=item.owners,
        editing=editing,
        whole_fields=item.fixed.keys(),
        obstacle=item.kept if item.permanent else None,
    )


def _part(item: Item, name: str, value: Any) -> Part:
    if name == "content" and item.file_name:
        return Part(name, encode(value), Layout(note=True), item.file_name)
    return Part(name, encode(value))


def encode(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return text.encode("utf-8", "surrogatepass")


def edited_fields(change: Change) -> dict[str, Any]:
    """The new value of each field that has a cut."""
    fields: dict[str, Any] = {}
    for part in change.record.parts:
        if any(cut.field == part.field for cut in change.cuts):
            old = change.record.key.editable[part.field]
            text = rewrite(part, change.cuts).decode("utf-8", "surrogatepass")
            new = text if isinstance(old, str) else json.loads(text or "null")
            fields[part.field] = new if isinstance(new, type(old)) else type(old)()
    return fields


def merge_patch(item: Item, fields: dict[str, Any]) -> dict[str, Any]:
    """An edit for a vendor that merges objects, and drops the keys that are set to null."""
    return {
        name: dict.fromkeys(item.editable[name]) | new if isinstance(new, dict) else new
        for name, new in fields.items()
    }


def is_done(change: Change, current: dict[str, Item]) -> bool:
    if (now := current.get(change.record.path)) is None:
        return True
    wanted = edited_fields(change).items()
    return not change.delete and all(_shows(now.editable.get(name), new) for name, new in wanted)


def _shows(value: Any, wanted: Any) -> bool:
    """Vendors trim text, reorder keys and drop those set to null."""
    if isinstance(wanted, str):
        return str(value or "").strip() == wanted.strip()
    plain = json.loads(encode(value or type(wanted)()).decode("utf-8", "surrogatepass"))
    if isinstance(wanted, dict):
        return all(plain.get(key) == wanted.get(key) for key in plain | wanted)
    return bool(plain == wanted)
