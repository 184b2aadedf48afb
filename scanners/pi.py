"""Pi, and Oh My Pi, which keeps the same files under ~/.omp."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Origin,
    Source,
    Table,
    first_field,
    paths_in,
    read_json,
    text_at,
)

_MOVED = ("*T*Z_*.jsonl", "--*--")  # a session, and a project's folder of them


class Folder(AgentFolder):
    signed = True
    program = "pi|omp"
    rules = (
        Files("{auth.json,*oauth*,models.json,models.yml,.env,bin,npm,git}", skip=True),
        Files("{AGENTS.md,SYSTEM.md,APPEND_SYSTEM.md,rules}", "instructions"),
        Files("memories", "memory"),
        Files("{skills,prompts}", "skill"),
        Files("settings.json", follow=True),
        Files("agent.db*", tables={"auth*": Table(skip=True)}),
        Files("history.db*", "transcript", tables={"history": Table(project="cwd")}),
        # A folder of sessions that was moved has them at its top.
        Files(
            "{sessions,*T*Z_*.jsonl,--*--}",
            "transcript",
            fixed=("cwd", "id", "parentId"),
            single=True,
        ),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for pattern in ("sessions/*/*.jsonl", "--*--/*.jsonl", "*T*Z_*.jsonl"):
            for file in paths_in(self.base, pattern):
                yield Origin(first_field(file, "cwd"), file.stem)


class Pi(LocalScanner):
    title = "Pi"
    agent = "pi"
    evidence = "real program"
    folder = Folder
    in_project = (
        *(Files(f".pi/{name}", "instructions") for name in ("SYSTEM.md", "APPEND_SYSTEM.md")),
        *(Files(f".pi/{name}", "skill") for name in ("skills", "prompts")),
    )

    def folders(self, env: Env) -> Iterable[Path | None]:
        usual = env.home / ".pi/agent", env.home / ".omp/agent"
        return [env.variable("PI_CODING_AGENT_DIR"), *usual]

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        yield Folder(self.agent, env, root)
        saved = env.locate(text_at(read_json(root / "settings.json"), "sessionDir"))
        for moved in filter(None, (env.variable("PI_CODING_AGENT_SESSION_DIR"), saved)):
            # The folder may hold the user's own files too.
            sessions = [path for pattern in _MOVED for path in paths_in(moved, pattern)]
            if sessions and not moved.is_relative_to(root):
                yield Folder(self.agent, env, moved, only=sessions)
