"""The config folders of Claude Code and Codex."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memcat.env import Env
from memcat.model import Store

CLAUDE, CODEX = "claude-code", "codex"


class Agent(NamedTuple):
    program: str
    variable: str  # moves its folder
    folder: str
    signs: tuple[str, ...]  # any of these marks a config folder
    hooks_file: str


AGENTS = {
    CLAUDE: Agent("claude", "CLAUDE_CONFIG_DIR", ".claude", ("projects",), "settings.json"),
    CODEX: Agent("codex", "CODEX_HOME", ".codex", ("sessions", "config.toml"), "hooks.json"),
}
HOME_VARIABLES = [agent.variable for agent in AGENTS.values()]


def usual_home(env: Env, agent: str) -> Path:
    return env.variable(AGENTS[agent].variable) or env.home / AGENTS[agent].folder


def homes_of(env: Env, agent: str, stores: Iterable[Store]) -> list[Path]:
    """Those that exist: the usual one first, then any others that discovery has found."""
    found = [usual_home(env, agent), env.home / AGENTS[agent].folder]
    for store in stores:
        folder = Path(store.location)
        is_home = any((folder / sign).exists() for sign in AGENTS[agent].signs)
        if store.agent == agent and store.scope != "project" and is_home:
            found.append(folder)
    homes: dict[str, Path] = {}
    for folder in found:
        if folder.is_dir() and env.allows(folder):
            homes.setdefault(os.path.realpath(folder), folder)
    return list(homes.values())
