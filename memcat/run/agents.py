"""Which agents a command runs, and which of their files travel. Keys and settings never do."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath

from memcat.agents import AGENTS, Agent


def travels(agent: Agent, name: str) -> bool:
    """Names come from the store too, so none may lead out of the agent's folder."""
    steps = name.split("/")
    is_plain = all(step not in ("", ".", "..", ".git") for step in steps)
    is_draft = steps[-1].endswith((".tmp", ".lock", ".draft")) or ".tmp." in steps[-1]
    return (
        steps[0] in agent.remembered and is_plain and not is_draft and not {"\\", "\0"} & set(name)
    )


def agents_for(command: Sequence[str]) -> list[Agent]:
    """A wrapper script may start any of them."""
    program = PurePath(command[0]).stem
    return [agent for agent in AGENTS.values() if agent.program == program] or list(AGENTS.values())
