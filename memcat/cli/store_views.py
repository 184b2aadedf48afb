"""Stores, for the terminal."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence

from rich.cells import cell_len

from memcat.cli.fitting import ending
from memcat.cli.output import console, count, safe, say, short_path, size, table
from memcat.model import Store

_NARROWEST_PLACE = 28
_LEAST_NEEDED = ("Items", "Kinds", "Size")  # the columns that give way, in this order


def print_stores(stores: Sequence[Store], home: object, new: Collection[str] = ()) -> None:
    """One line a store, however narrow the terminal."""
    columns: dict[str, list[str]] = {
        "Store": [f"{store.id} +" if store.id in new else store.id for store in stores],
        "Scope": ["pooled" if store.pools_projects else store.scope for store in stores],
        "Where": [],  # takes the room that the others leave
        "Kinds": [" ".join(store.kinds) for store in stores],
        "Items": ["" if store.items is None else f"{store.items:,}" for store in stores],
        "Size": [size(store.bytes) for store in stores],
        "Changed": [(store.modified or "")[:10] for store in stores],
    }
    for name in _LEAST_NEEDED:
        if _room_for_place(columns) < _NARROWEST_PLACE:
            del columns[name]
    room = _room_for_place(columns)
    columns["Where"] = [_place(store, home, room) for store in stores]
    styles = ["yellow" if store.pools_projects else "" for store in stores]
    table(list(columns), zip(*columns.values(), strict=True), styles)


def _place(store: Store, home: object, room: int) -> str:
    """With the projects that it pools, if they fit."""
    place = safe(_about(store, home))
    if store.scope != "project" and store.projects:
        names = safe(", ".join(map(os.path.basename, store.projects)))
        for pooled in (names, count(len(store.projects), "project")):
            if cell_len(longer := f"{place} ({pooled})") <= room:
                return longer
    return ending(place, room)


def _room_for_place(columns: dict[str, list[str]]) -> int:
    others = ([name, *cells] for name, cells in columns.items() if name != "Where")
    return console().width - sum(max(map(len, cells)) + 2 for cells in others)


def print_store(store: Store, home: object) -> None:
    policy = store.policy
    controls = {k: v for k, v in store.controls.items() if not k.startswith("expiry_")}
    facts = {
        "Agent": store.agent,
        "Name": store.name,
        "Location": short_path(store.location, home),
        "Scope": store.scope,
        "Projects": [short_path(project, home) for project in store.projects],
        "Clients": store.clients,
        "Kinds": ", ".join(store.kinds),
        "Size": store.items is not None and f"{count(store.items, 'item')} {size(store.bytes)}",
        "Changed": (store.modified or "")[:10],
        "Kept": _retention(store),
        "Owner": policy.owner,
        "Purpose": policy.purpose,
        "Recipients": policy.recipients,
        "Readers": policy.readers,
        "Writers": policy.writers,
        "Its controls": [f"{name}: {value}" for name, value in controls.items()],
        "Remarks": store.notes,
    }
    say(store.id, "bold")
    for label, value in facts.items():
        for number, item in enumerate(value if isinstance(value, list) else filter(None, [value])):
            print(f"  {label * (not number):<13}", end="")
            say(item)


def _retention(store: Store) -> list[str]:
    """What ends each kind's life: the policy, the agent itself, or nothing."""
    days, setting = store.controls.get("expiry_days"), store.controls.get("expiry_setting")
    kinds: dict[str, list[str]] = {}
    for kind, period in store.policy.retention.items():
        ends = [f"{period} by the policy"] if period and period != "forever" else []
        if days is not None and kind in store.controls.get("expiry_kinds", [kind]):
            ends.append(f"{days:g} days by {setting or store.agent}")
        kinds.setdefault(", ".join(ends) or "until it is erased", []).append(kind)
    return [f"{', '.join(names)}: {end}" for end, names in kinds.items()]


def _about(store: Store, home: object) -> str:
    """A project's store goes by its project, since an agent's name for the folder is unreadable."""
    clients = f" [{', '.join(store.clients)}]" if store.clients else ""
    if store.scope == "project" and store.projects:
        place = ", ".join(short_path(project, home) for project in store.projects)
        own = " (files)" if store.projects == [store.location] else ""
        return place + own + clients
    name = "" if store.name in (None, store.location, store.id) else f"{store.name}: "
    return name + short_path(store.location, home) + clients
