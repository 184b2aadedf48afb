"""The passages that the user has looked at, as keyed fingerprints, each with when that was."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable

from memcat.catalog.private import write_private
from memcat.model import UsageError
from memcat.workspace import Workspace

_DIGITS = 20


class Seen:
    def __init__(self, workspace: Workspace) -> None:
        self._vault = workspace.vault
        self._path = workspace.data_dir / "audit" / f"seen-{workspace.home_key}.json"
        self.has_looked = self._path.exists()
        try:
            saved = json.loads(self._path.read_bytes()) if self.has_looked else {}
            self._times = {key: float(when) for key, when in saved.items()}
        except (OSError, ValueError, TypeError, AttributeError):
            step = "Delete it. `memcat changes` then lists everything once more."
            raise UsageError(f"{self._path} cannot be read.", step) from None

    def has(self, passage_id: str, before: float | None = None) -> bool:
        when = self._times.get(self._key(passage_id)) if self._times else None
        return when is not None and (before is None or when < before)

    def mark(self, passage_ids: Iterable[str], *, are_all: bool) -> None:
        """If these are all there are, the rest is dropped: a passage that returns is news."""
        now = time.time()
        marked = {key: self._times.get(key, now) for key in map(self._key, passage_ids)}
        self._times = marked if are_all else self._times | marked
        write_private(self._path, json.dumps(self._times).encode())

    def _key(self, passage_id: str) -> str:
        return self._vault.fingerprint(f"seen {passage_id}")[:_DIGITS]
