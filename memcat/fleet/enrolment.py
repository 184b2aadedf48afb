"""What a laptop knows of its company, and the limits that its owner set."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from pydantic import ValidationError

from memcat import system
from memcat.catalog.private import open_lock_file, write_private
from memcat.fleet.messages import About, Limits, Message
from memcat.model import UsageError
from memcat.records import SourceError
from memcat.sources.locks import try_lock
from memcat.workspace import Workspace

_LOCK_SECONDS = 60


class Enrolment(Message):
    url: str
    server_key: str
    ca_file: str | None = None
    laptop: str
    name: str
    limits: Limits
    owner: tuple[str, ...] = ()  # identifiers of the laptop's user, beyond those that memcat finds
    enrolled: str
    left: str | None = None  # kept, so that a system-wide config does not enrol it again
    revoked: str | None = None  # when the server first refused its key

    def about(self) -> About:
        kind, release = system.current.family, version("agent-memcat")
        return About(name=self.name, platform=kind, version=release, limits=self.limits)


def fleet_folder(workspace: Workspace) -> Path:
    return workspace.data_dir / "fleet"


def load_enrolment(workspace: Workspace) -> Enrolment | None:
    """Also that of a laptop that has left."""
    if not (path := _path(workspace)).exists():
        return None
    try:
        return Enrolment.model_validate(workspace.vault.decrypt(path.read_text("latin-1")))
    except (UsageError, ValidationError, ValueError):
        raise UsageError(f"{path} is damaged.", "Delete it and run `memcat enroll`.") from None


def current_enrolment(workspace: Workspace) -> Enrolment:
    enrolment = load_enrolment(workspace)
    if not enrolment or enrolment.left:
        raise UsageError("This laptop is not enrolled.", "Run: memcat enroll URL --token TOKEN")
    return enrolment


def save_enrolment(workspace: Workspace, enrolment: Enrolment) -> None:
    """Encrypted, since it names the laptop's user."""
    write_private(_path(workspace), workspace.vault.encrypt(enrolment.plain()).encode())


@contextmanager
def alone(workspace: Workspace) -> Iterator[None]:
    """`watch` and a scheduler must not carry out the same order at once."""
    with open_lock_file(fleet_folder(workspace) / "lock") as lock:
        if not try_lock(lock.fileno(), _LOCK_SECONDS):
            raise SourceError("busy", "Another sync is still running.", "Try again later.", True)
        yield


def _path(workspace: Workspace) -> Path:
    return fleet_folder(workspace) / "enrolment"
