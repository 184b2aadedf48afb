"""Forget-Me-Not, which keeps a copy of each memory that was deleted or edited in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Origin,
    epoch,
    is_within,
    paths_in,
    project_slug,
    read_json,
    text_at,
)


class Folder(AgentFolder):
    pooled = True
    remarks = ("With sync on, its shared folder and your other devices keep a copy too.",)
    rules = (
        Files("settings.json", skip=True),  # the keys of connected services
        Files("deleted/*/meta.json", fixed_name=True, single=True),
        Files("deleted", "memory"),
    )

    def read_conversations(self) -> Iterator[Origin]:
        """Each copy has a folder. It belongs to the project that its original was in, or for."""
        known = read_json(self.env.home / ".claude.json").get("projects")
        projects = sorted(known, key=len, reverse=True) if isinstance(known, dict) else []
        for file in paths_in(self.base, "deleted/*/meta.json"):
            about = read_json(file)
            original = text_at(about, "original")
            owner = next((path for path in projects if _owns(path, original)), "")
            yield Origin(owner, file.parent.name, epoch(about.get("at")))


def _owns(project: str, file: str) -> bool:
    is_its_memory = f"/projects/{project_slug(project)}/" in file.replace("\\", "/")
    return is_its_memory or is_within(file, project)


class ForgetMeNot(LocalScanner):
    title = "Forget-Me-Not"
    agent = "forget-me-not"
    folder = Folder

    def folders(self, env: Env) -> Iterable[Path | None]:
        return [env.variable("FMN_DATA_DIR"), env.home / ".forget-me-not"]
