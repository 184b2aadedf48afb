"""What a request knows about its person. It is encrypted, and destroyed when the request ends."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, delete, select

from memcat.fleet.requester import Requester
from memcat.server.backend import Backend
from memcat.server.fleet.tables import passages, secrets
from memcat.server.scrubbing import owe_scrub

# In place of a machine: the person as officers gave them, and what machines learned of them.
WHOLE_REQUEST, IDENTIFIERS = "", "identifiers"


def seal(backend: Backend, connection: Connection, request: str, machine: str, value: Any) -> None:
    row = {"request": request, "machine": machine, "sealed": backend.vault.encrypt(value)}
    statement = backend.database.insert(secrets).values(row)
    connection.execute(
        statement.on_conflict_do_update(index_elements=secrets.primary_key, set_=row)
    )


def unseal(backend: Backend, connection: Connection, request: str, machine: str) -> dict[str, Any]:
    same = (secrets.c.request == request) & (secrets.c.machine == machine)
    sealed = connection.scalar(select(secrets.c.sealed).where(same))
    return dict(backend.vault.decrypt(sealed)) if sealed else {}


def people_of(
    backend: Backend, connection: Connection, requests: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """The identifiers of those requests that are still open."""
    query = select(secrets).where(
        secrets.c.request.in_(requests), secrets.c.machine == WHOLE_REQUEST
    )
    return {row.request: backend.vault.decrypt(row.sealed) for row in connection.execute(query)}


def person_of(backend: Backend, connection: Connection, request: str) -> Requester:
    return Requester.checked(**unseal(backend, connection, request, WHOLE_REQUEST))


def destroy(connection: Connection, request: str) -> None:
    for table in (secrets, passages):
        connection.execute(delete(table).where(table.c.request == request))
        owe_scrub(connection, table)
