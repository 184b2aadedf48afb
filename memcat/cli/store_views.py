"""Stores, for the terminal."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence

from memcat.cli.output import count, say, short_path, size, table
from memcat.model import Store


def print_stores(stores: Sequence[Store], home: object, new: Collection[str] = ()) -> None:
    rows = [
        (
            store.id + " +" * (store.id in new),
            "POOLED" if store.pools_projects else store.scope,
            _about(store, home),
            " ".join(store.kinds),
            "" if store.items is None else f"{store.items:,}",
            size(store.bytes),
            (store.modified or "")[:10],
        )
        for store in stores
    ]
    headers = ("Store", "Scope", "Where", "Holds", "Items", "Size", "Changed")
    table(headers, rows, ["yellow" * store.pools_projects for store in stores])


def print_store(store: Store) -> None:
    policy = store.policy
    retention = ", ".join(f"{k} {period or 'forever'}" for k, period in policy.retention.items())
    facts = {
        "Agent": store.agent,
        "Name": store.name,
        "Location": store.location,
        "Scope": store.scope,
        "Projects": store.projects,
        "Clients": store.clients,
        "Holds": ", ".join(store.kinds),
        "Size": store.items is not None and f"{count(store.items, 'item')} {size(store.bytes)}",
        "Changed": store.modified,
        "Retention": retention,
        "Owner": policy.owner,
        "Purpose": policy.purpose,
        "Recipients": policy.recipients,
        "Readers": policy.readers,
        "Writers": policy.writers,
        "Its controls": [f"{name}: {value}" for name, value in store.controls.items()],
        "Remarks": store.notes,
    }
    say(store.id, "bold")
    for label, value in facts.items():
        for number, item in enumerate(value if isinstance(value, list) else filter(None, [value])):
            print(f"  {label * (not number):<13}", end="")
            say(item)


def _about(store: Store, home: object) -> str:
    """A project's store goes by its project, since an agent's name for the folder is unreadable."""
    clients = f" [{', '.join(store.clients)}]" * bool(store.clients)
    if store.scope == "project" and store.projects:
        place = ", ".join(short_path(project, home) for project in store.projects)
        return place + " (its own files)" * (store.projects == [store.location]) + clients
    names = [os.path.basename(project) for project in store.projects]
    pooled = ", ".join(names) if len(names) <= 3 else count(len(names), "project")
    name = f"{store.name}: " * (store.name not in (None, store.location, store.id))
    return name + short_path(store.location, home) + f" ({pooled})" * bool(names) + clients
