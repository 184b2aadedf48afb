"""The config folders of Claude Code and Codex."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from memcat.agents import AGENTS
from memcat.env import Env
from memcat.model import Store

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
