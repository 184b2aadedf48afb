"""What the hook knows of the stores and clients, compiled so that a look-up is a few dict reads.

It is only a cache. Holds and erased people are not in it: those are read from the catalog.
"""

from __future__ import annotations

import os
import time

from memcat.guard.quick_json import parse_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memcat.detect.suspicion import Severity

FORMAT = 1
LONGEST_LIFE = 600  # seconds; a pool can gain a client without any folder changing


class KnownStore:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.id: str = fields.get("id", "")
        self.name: str | None = fields.get("name")
        self.agent: str = fields.get("agent", "")
        self.scope: str = fields.get("scope", "user")
        self.clients: list[str] = fields.get("clients", [])
        self.only_notes: bool = fields.get("only_notes", False)
        self.in_project: bool = fields.get("in_project", False)  # among the user's own files


class Snapshot:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.error: str = fields.get("error", "")  # why it could not be brought up to date
        self.stores: dict[str, dict[str, Any]] = fields.get("stores", {})
        self.roots: dict[str, str] = fields.get("roots", {})  # a folded path, and its store's id
        self.clients: dict[str, list[str]] = fields.get("clients", {})  # and their patterns
        self.projects: dict[str, list[str]] = fields.get("projects", {})  # and their clients

    @classmethod
    def read(cls, data_dir: str) -> Snapshot:
        """An empty one, which is out of date, if the file is missing or damaged."""
        try:
            with open(snapshot_path(data_dir), "rb") as file:
                fields = parse_object(file.read())
        except (OSError, ValueError):
            return cls({})
        return cls(fields if fields.get("format") == FORMAT else {})

    @property
    def policy_changed(self) -> bool:
        return not self.fields or _changed(self.fields["policy_files"])

    @property
    def stores_may_have_changed(self) -> bool:
        age = time.time() - self.fields.get("made", 0)
        return not 0 <= age < LONGEST_LIFE or _changed(self.fields.get("folders", {}))

    def refuses_from(self, check: str) -> Severity:
        thresholds: dict[str, Severity] = self.fields.get("refuse", {})
        return thresholds.get(check, "medium")

    def store(self, store_id: str) -> KnownStore:
        return KnownStore(self.stores[store_id])

    def root_above(self, path: str) -> str | None:
        """The nearest of the stores' roots that a folded path is, or lies under."""
        while path not in self.roots:
            path, name = os.path.split(path)
            if not name:
                return None
        return path

    def roots_below(self, path: str) -> list[str]:
        prefix = os.path.join(path, "")
        return [root for root in self.roots if root.startswith(prefix)]


def snapshot_path(data_dir: str) -> str:
    return os.path.join(data_dir, "guard", "snapshot.json")


def observe_marker(data_dir: str) -> str:
    """While this file exists the hook only logs. Damage to the snapshot cannot change that."""
    return os.path.join(data_dir, "guard", "observe")


def pulse_file(data_dir: str, agent: str) -> str:
    """The hook touches it on each call, as proof that the agent really runs the hook."""
    return os.path.join(data_dir, "guard", f"ran-{agent}")


def stamp(path: str) -> list[int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_mtime_ns, status.st_size]


def _changed(stamps: dict[str, list[int] | None]) -> bool:
    return any(stamp(path) != known for path, known in stamps.items())
