"""agentsview, whose archive of other agents' sessions outlives them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memcat.plugin import AgentFolder, Env, Files, LocalScanner, Origin, Table, origins_in

_TABLES = {
    "*pricing*": Table(skip=True),
    "sessions": Table("transcript", conversation="id", fixed=("id", "cwd")),
    "recall_entries": Table("memory", conversation="source_session_id"),
    "*": Table("transcript", conversation="session_id"),
}


class Folder(AgentFolder):
    pooled = True
    remarks = ("What agentsview has pushed to PostgreSQL needs a `type: postgres` store.",)
    rules = (
        Files("config.toml", skip=True),
        Files("vectors.db*", fragments=True),
        Files("sessions.db*", "transcript", tables=_TABLES),
        Files("uploads", "transcript", single=True),
    )

    def read_conversations(self) -> Iterator[Origin]:
        return origins_in(self.base / "sessions.db", "SELECT cwd, id, ended_at FROM sessions")


class Agentsview(LocalScanner):
    title = "agentsview"
    agent = "agentsview"
    evidence = "real program, outside CI"
    folder = Folder

    def folders(self, env: Env) -> Iterable[Path | None]:
        moved = map(env.variable, ("AGENTSVIEW_DATA_DIR", "AGENT_VIEWER_DATA_DIR"))
        return [*moved, env.home / ".agentsview"]
