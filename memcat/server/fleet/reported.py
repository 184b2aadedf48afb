"""Lets `hold add` on the server's machine name a laptop's store. It imports nothing heavy."""

from __future__ import annotations

from memcat.server import link
from memcat.workspace import Workspace


def is_on_a_laptop(workspace: Workspace, store_id: str) -> bool:
    if not (store_id.isprintable() and (backend := link.known_backend(workspace))):
        return False
    from sqlalchemy import select

    from memcat.server.fleet.tables import stores

    query = select(stores.c.id).where(stores.c.id == store_id, stores.c.machine.like("laptop-%"))
    with backend.database.read() as connection:
        return connection.scalar(query.limit(1)) is not None
