"""Which of an agent's files are its memory and conversations. Keys and settings never travel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from memcat.env import Env


@dataclass(frozen=True)
class Agent:
    name: str  # its folder in the store
    program: str
    variable: str
    default_folder: str
    kept: tuple[str, ...]  # files and folders, directly in its own
    derived: str = ""  # a pattern for what it rebuilds from those, and could bring back from

    def root(self, env: Env) -> Path:
        return env.variable(self.variable) or env.home / self.default_folder

    def keeps(self, name: str) -> bool:
        """Names come from the store too, so none may lead out of the agent's folder."""
        steps = name.split("/")
        is_plain = all(step not in ("", ".", "..", ".git") for step in steps)
        is_draft = steps[-1].endswith((".tmp", ".lock", ".draft")) or ".tmp." in steps[-1]
        return steps[0] in self.kept and is_plain and not is_draft and not {"\\", "\0"} & set(name)


AGENTS = (
    Agent(
        "claude-code",
        "claude",
        "CLAUDE_CONFIG_DIR",
        ".claude",
        ("projects", "CLAUDE.md", "agent-memory", "plans", "tasks", "todos", "history.jsonl"),
    ),
    Agent(
        "codex",
        "codex",
        "CODEX_HOME",
        ".codex",
        (
            "sessions",
            "archived_sessions",
            "memories",
            "memories_v2",
            "AGENTS.md",
            "history.jsonl",
            "session_index.jsonl",
        ),
        derived="*.sqlite*",
    ),
)


def agents_for(command: Sequence[str]) -> list[Agent]:
    """A wrapper script may start any of them."""
    program = PurePath(command[0]).stem
    return [agent for agent in AGENTS if agent.program == program] or list(AGENTS)
