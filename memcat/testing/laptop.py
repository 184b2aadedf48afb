"""A made-up home folder, and memcat's engine confined to it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memcat.env import Env
from memcat.erasure.plan import Job, Plan
from memcat.erasure.purge import purge
from memcat.erasure.search import search
from memcat.erasure.selectors.person.selector import People
from memcat.erasure.selectors.project import Projects
from memcat.receipts.model import Receipt
from memcat.subject.person import Person
from memcat.workspace import Scan, SearchScope, Workspace, scan


class Laptop:
    """`folder/home` is the home. memcat's own files lie beside it."""

    def __init__(self, folder: Path, policy: Mapping[str, Any] | None = None) -> None:
        self.folder, self.home = folder, folder.resolve() / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        (folder / "catalog.yaml").write_text(json.dumps({"version": 1, **(policy or {})}))

    def scan(self) -> Scan:
        return scan(self._workspace())

    def find(self, *subjects: str) -> Plan:
        """Its `hits`, `problems` and `limits` are those of `memcat find`."""
        with search(Job(self._workspace(), People([Person.parse(subjects)]))) as plan:
            return plan

    def purge(self, *subjects: str) -> Receipt:
        return purge(Job(self._workspace(), People([Person.parse(subjects)]))).receipts[0]

    def purge_project(self, project: Path) -> Receipt:
        workspace = self._workspace()
        origin = SearchScope.typed(workspace.env, (), [str(project)], (), False)
        return purge(Job(workspace, Projects(origin), origin)).receipts[0]

    def files(self) -> dict[str, bytes]:
        """The content of each file, by its path within the home."""
        found = (path for path in self.home.rglob("*") if path.is_file())
        return {path.relative_to(self.home).as_posix(): path.read_bytes() for path in found}

    def _workspace(self) -> Workspace:
        config, data = self.folder / "catalog.yaml", self.folder / "data"
        return Workspace.open(config, data, self.home, caller=Env(self.home))
