"""memcat's own catalog and receipts, which a purge searches like any store."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from memcat.catalog.database import FILE_NAME
from memcat.catalog.private import write_private
from memcat.catalog.vault import is_signed_by
from memcat.env import Env
from memcat.formats import rewrite
from memcat.model import Store, timestamp
from memcat.records import Change, Result, as_problem
from memcat.sources.folder import Files, FolderSource
from memcat.sources.sqlite import Table
from memcat.workspace import Workspace

STORE_ID = "memcat"
_SIDE_TABLES = {
    "ledger_details": Table(columns=("detail",)),
    "stores": Table(columns=("store",), editing="whole"),
    "*": Table(skip=True),
}
_RULES = (Files(FILE_NAME, tables=_SIDE_TABLES), Files("receipts", fixed_name=True))


class OwnFiles(FolderSource):
    def __init__(self, workspace: Workspace) -> None:
        folder = workspace.data_dir
        store = Store("memcat", str(folder), "user", ["cache"], id=STORE_ID)
        super().__init__(store, Env(folder), folder, _RULES, only=[FILE_NAME, "receipts"])
        self._vault = workspace.vault

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        """An earlier receipt can name someone in a path. It is amended and signed again."""
        for change in changes:
            path = Path(change.record.path)
            try:
                is_ours = is_signed_by(json.loads(path.read_bytes()), self._vault.public_key)
                amended = json.loads(rewrite(change.record.parts[0], change.cuts))
            except (OSError, ValueError):
                is_ours = False
            if not is_ours:
                yield from super().apply([change])
                continue
            try:
                signed = self._vault.sign(amended | {"amended": timestamp()})
                write_private(path, json.dumps(signed, indent=2).encode())
                yield Result(change, "erased")
            except OSError as error:
                yield Result(change, "failed", as_problem(error, STORE_ID, str(path)))
