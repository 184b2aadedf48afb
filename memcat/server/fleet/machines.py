"""Who is in the fleet: laptops that enrolled, and the stores that the server searches itself."""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, literal, or_, select, true, update

from memcat.fleet.envelope import laptop_id
from memcat.fleet.messages import About
from memcat.model import short_hash
from memcat.server.database import Database
from memcat.server.errors import ApiError
from memcat.server.fleet import inventory
from memcat.server.fleet.paging import storable
from memcat.server.fleet.states import IS_OPEN, WAITING, lock_membership
from memcat.server.fleet.tables import machines, requests, tasks

LAPTOP, STORE = "laptop", "store"
ACTIVE, LEFT, REVOKED, REMOVED = "active", "left", "revoked", "removed"
SERVER = "server"  # what the server keeps beyond the policy file's entries


def store_id(entry_name: str) -> str:
    return f"store-{short_hash(entry_name)}"


def get(connection: Connection, machine: str) -> Row[Any] | None:
    return connection.execute(select(machines).where(machines.c.id == storable(machine))).first()


def resolve(connection: Connection, written: str) -> str:
    """The id of the machine with this id or name."""
    written = storable(written)
    either = or_(machines.c.id == written, machines.c.name == written)
    found = list(connection.scalars(select(machines.c.id).where(either).limit(3)))
    if written in found or len(found) == 1:
        return written if written in found else str(found[0])
    if found:
        raise ApiError(409, "ambiguous", "Several machines have this name. Give an id.")
    raise ApiError(404, "not-found", "No machine has this id or name.")


def enrol(database: Database, key: str, about: About, counter: int = 0) -> str:
    """Add a laptop, or bring back one that left. It is asked about every open request."""
    laptop = laptop_id(key)
    with database.write() as connection:
        _join(database, connection, laptop, LAPTOP, about.name, key)
        told = {**inventory.described(laptop, about), "counter": counter, "seen": time.time()}
        connection.execute(update(machines).where(machines.c.id == laptop).values(told))
    return laptop


def add_server(database: Database, connection: Connection) -> None:
    _join(database, connection, SERVER, STORE, "memcat server")


def register_stores(database: Database, entry_names: Collection[str]) -> None:
    """Make the fleet's stores those of the server's policy file."""
    wanted = {store_id(name): name for name in entry_names}
    active = select(machines.c.id).where(machines.c.kind == STORE, machines.c.status == ACTIVE)
    with database.write() as connection:
        add_server(database, connection)
        known = set(connection.scalars(active)) - {SERVER}
        for machine in wanted.keys() - known:
            _join(database, connection, machine, STORE, wanted[machine])
        for machine in known - wanted.keys():
            retire(connection, machine, REMOVED)


def advance(database: Database, laptop: str, counter: int) -> bool:
    """Take a call's counter. False if one as high was seen before, which makes it a replay."""
    newer = update(machines).where(machines.c.id == laptop, machines.c.counter < counter)
    with database.write() as connection:
        return bool(connection.execute(newer.values(counter=counter, seen=time.time())).rowcount)


def retire(connection: Connection, machine: str, status: str) -> None:
    """Forget its inventory. It stays outstanding in the requests that it has not answered."""
    same = (machines.c.id == machine) & (machines.c.status != REVOKED)
    connection.execute(update(machines).where(same).values(status=status))
    inventory.forget(connection, machine)


def assign(database: Database, connection: Connection, which: ColumnElement[bool]) -> None:
    """Give active machines a task in open requests, where they have none yet."""
    fixed = {"state": WAITING, "step": "plan", "outcome": "", "order_id": secrets.token_hex(12)}
    start: dict[str, Any] = {**fixed, "revision": 0, "passages": 0, "erased": 0}
    pairs = (
        select(requests.c.id, machines.c.id, *map(literal, start.values()))
        .join_from(requests, machines, true())
        .where(IS_OPEN, machines.c.status == ACTIVE, which)
    )
    statement = database.insert(tasks).from_select(["request", "machine", *start], pairs)
    connection.execute(statement.on_conflict_do_nothing())


def _join(
    database: Database, connection: Connection, machine: str, kind: str, name: str, key: str = ""
) -> None:
    lock_membership(connection)
    row = {
        **dict.fromkeys(("counter", "leased", "stores", "bytes", "findings", "problems"), 0),
        "id": machine,
        "kind": kind,
        "name": storable(name),
        "key": key,
        "status": ACTIVE,
        "about": json.dumps({}),
        "digest": "",
        "search": storable(f"{name} {machine}").casefold(),
        "enrolled": time.time(),
    }
    back = database.insert(machines).on_conflict_do_update(
        index_elements=["id"], set_={"status": ACTIVE}, where=machines.c.status != REVOKED
    )
    connection.execute(back, row)
    assign(database, connection, machines.c.id == machine)
