"""How commands on the server's machine reach its database. Without one, nothing heavy is loaded."""

from __future__ import annotations

import getpass
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from memcat.catalog.database import Database
from memcat.catalog.vault import Vault
from memcat.policy.decide import Identity
from memcat.server import location

if TYPE_CHECKING:
    from memcat.server.backend import Backend

_opened: dict[tuple[str, Path], Backend] = {}
_opening = threading.Lock()


class Machine(Protocol):
    """What a workspace hands over. This module lies below it, since holds live in the database."""

    data_dir: Path
    variables: dict[str, str]

    @property
    def database(self) -> Database: ...

    @property
    def vault(self) -> Vault: ...


def open_backend(machine: Machine, url: str | None = None, *, create: bool = True) -> Backend:
    """The database at `url`, which later commands then use too; else the known one; else SQLite."""
    folder, variables = machine.data_dir, dict(machine.variables)
    if url:
        variables[location.URL_VARIABLE] = url = location.absolute(url)
    known = location.known_url(folder, variables)
    backend = connect(known or location.default_url(folder), folder, variables, create=create)
    if url:
        location.remember_url(folder, url)
    return backend


def known_backend(machine: Machine) -> Backend | None:
    """None if no server has run on this machine."""
    return open_backend(machine, create=False) if has_server(machine) else None


def has_server(machine: Machine) -> bool:
    return location.known_url(machine.data_dir, machine.variables) is not None


def connect(
    url: str, data_dir: Path, variables: Mapping[str, str], *, create: bool = False
) -> Backend:
    """Opened once a process. A search never creates one: a mistyped URL would look clean."""
    location.need_extra("sqlalchemy", "alembic")
    from memcat.server.backend import Backend

    with _opening:
        if (url, data_dir) not in _opened:
            _opened[url, data_dir] = Backend(url, data_dir, variables, create=create)
        return _opened[url, data_dir]


def operator() -> Identity:
    """Whoever can open the database is the server's admin."""
    try:
        return Identity(getpass.getuser(), role="admin")
    except (ImportError, KeyError, OSError):  # a container's user may have no name
        return Identity("operator", role="admin")
