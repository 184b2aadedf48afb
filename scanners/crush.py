"""Crush, which keeps a database in each project and a list of those projects in the home."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Problem,
    Source,
    Table,
    is_present,
    paths_in,
    read_json,
    text_at,
)

_TABLES = {
    "goose_db_version": Table(skip=True),
    "sessions": Table("transcript", "id", modified="updated_at", fixed=("id",)),
    "*": Table("transcript", "session_id", modified="updated_at"),
}


class Folder(AgentFolder):
    signed = True
    rules = (
        Files("crush.json", skip=True),  # it saves API keys and logins there
        Files("crush.db*", "transcript", tables=_TABLES),
        Files("CRUSH.md", "instructions"),
        Files("{commands,skills}", "skill"),
        Files("projects.json", fixed=("",), fixed_name=True),
    )

    def projects(self) -> Iterator[str]:
        return (project for project, _ in _listed(self.base))


def _listed(root: Path) -> list[tuple[str, str]]:
    """Each project, and the folder that has its database."""
    items = read_json(root / "projects.json").get("projects")
    if not isinstance(items, list):
        return []
    return [(text_at(item, "path"), text_at(item, "data_dir")) for item in items]


class Crush(LocalScanner):
    title = "Crush"
    agent = "crush"
    in_project = (Files("CRUSH.md", "instructions"),)

    def folders(self, env: Env) -> Iterator[Path | None]:
        yield env.variable("CRUSH_GLOBAL_DATA")
        for base in (*env.xdg("data"), *env.xdg("config"), env.local_app_data):
            yield base / "crush"

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        yield Folder(self.agent, env, root)
        for project, folder in _listed(root):
            data = env.locate(folder)
            # The usual folder is found with its project. Another may hold the user's files too.
            if data and data != env.locate(f"{project}/.crush") and is_present(data / "crush.db"):
                own = [*paths_in(data, "crush.db*"), *paths_in(data, "logs/crush*")]
                yield Folder(self.agent, env, data, project, own)

    def discover_in(self, env: Env, project: Path) -> Iterator[Source | Problem]:
        yield from super().discover_in(env, project)
        if is_present(f"{project}/.crush"):
            yield Folder(self.agent, env, project / ".crush", str(project))
