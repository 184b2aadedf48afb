"""Lets a hold name a laptop's store. It imports nothing heavy."""

from __future__ import annotations

from memcat.model import UsageError
from memcat.server import link
from memcat.workspace import Workspace

_MOST_NAMED = 5


def laptop_with(workspace: Workspace, store_id: str, machine: str | None = None) -> str | None:
    """The id of the laptop that reported this store. `machine`, an id or name, picks among several.

    A store's id comes from its path, so laptops with the same home folder share ids.
    """
    found = _laptops_with(workspace, store_id, machine)
    if len(found) > 1:
        names = ", ".join(f"{name} ({laptop})" for laptop, name in found.items())
        raise UsageError(
            f"Several laptops have a store with this id, such as {names}.",
            "Say which one is meant. On the command line, give --machine.",
        )
    if machine and not found:
        step = "Check both with `memcat fleet stores`."
        raise UsageError("No laptop of that name has reported this store.", step)
    return next(iter(found), None)


def _laptops_with(workspace: Workspace, store_id: str, machine: str | None) -> dict[str, str]:
    is_text = f"{store_id}{machine}".isprintable()
    if not (is_text and (backend := link.known_backend(workspace))):
        return {}
    from sqlalchemy import select

    from memcat.server.fleet.tables import machines, stores

    query = (
        select(machines.c.id, machines.c.name)
        .join(stores, stores.c.machine == machines.c.id)
        .where(stores.c.id == store_id, machines.c.kind == "laptop")
    )
    if machine:
        query = query.where((machines.c.id == machine) | (machines.c.name == machine))
    with backend.database.read() as connection:
        return dict(connection.execute(query.limit(_MOST_NAMED)).all())
