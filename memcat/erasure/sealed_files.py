"""What a purge leaves in the data folder for a later run: one encrypted file for each receipt."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from memcat.catalog.private import write_private
from memcat.workspace import Workspace


class SealedFiles:
    def __init__(self, workspace: Workspace, folder_name: str) -> None:
        self._workspace, self._folder = workspace, workspace.data_dir / folder_name

    def of_this_home(self) -> Iterator[dict[str, Any]]:
        """Oldest first. Another purge may remove one meanwhile."""
        for path in sorted(self._folder.glob("*.sealed")):
            with suppress(FileNotFoundError):
                saved = self._workspace.vault.decrypt(path.read_text())
                if saved["home"] == self._workspace.home_key:
                    yield saved

    def save(self, receipt_id: str, fields: dict[str, Any]) -> None:
        sealed = self._workspace.vault.encrypt(fields).encode()
        write_private(self._folder / f"{receipt_id}.sealed", sealed)

    def remove(self, receipt_id: str) -> None:
        (self._folder / f"{receipt_id}.sealed").unlink(missing_ok=True)
