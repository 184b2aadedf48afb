"""How commands on the server's machine reach its database. Without one, nothing heavy is loaded."""

from __future__ import annotations

import getpass
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from memcat.catalog.holds import Holds
from memcat.catalog.suppressions import Suppressions
from memcat.policy.decide import Identity
from memcat.server import location

if TYPE_CHECKING:
    from memcat.server.backend import Backend
    from memcat.workspace import Workspace

_opened: dict[tuple[str, Path], Backend] = {}
_opening = threading.Lock()


def open_backend(workspace: Workspace, url: str | None = None, *, create: bool = True) -> Backend:
    """The database at `url`, which later commands then use too; else the known one; else SQLite."""
    folder, variables = workspace.data_dir, _variables(workspace)
    if url:
        variables[location.URL_VARIABLE] = url = location.absolute(url)
    known = location.known_url(folder, variables)
    backend = connect(known or location.default_url(folder), folder, variables, create=create)
    if url:
        location.remember_url(folder, url)
    return backend


def known_backend(workspace: Workspace) -> Backend | None:
    """None if no server has run on this machine."""
    return open_backend(workspace, create=False) if has_server(workspace) else None


def has_server(workspace: Workspace) -> bool:
    return location.known_url(workspace.data_dir, _variables(workspace)) is not None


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
    except (KeyError, OSError):  # a container's user may have no name
        return Identity("operator", role="admin")


def holds_of(workspace: Workspace) -> Holds:
    if not has_server(workspace):
        return Holds(workspace.database, workspace.vault)
    location.need_extra("sqlalchemy")
    from memcat.server.mirror import SharedHolds

    return SharedHolds(workspace)


def suppressions_of(workspace: Workspace) -> Suppressions:
    if not has_server(workspace):
        return Suppressions(workspace.database, workspace.vault)
    location.need_extra("sqlalchemy")
    from memcat.server.mirror import SharedSuppressions

    return SharedSuppressions(workspace)


def _variables(workspace: Workspace) -> dict[str, str]:
    return dict(workspace.variables)
