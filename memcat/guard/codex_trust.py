"""Codex runs a hook only after the user has trusted it. It keeps that in its config.toml."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from memcat.guard.settings_file import SettingsFile

_STATE = ("hooks", "state")
_DEFAULT_TIMEOUT = 600


def obstacle(hooks_file: Path, position: tuple[int, int], group: dict[str, Any]) -> str | None:
    """What keeps Codex from running the hook at this position: "disabled" or "untrusted"."""
    config = SettingsFile(hooks_file.with_name("config.toml"))
    states = [config.get(*_STATE, key) for key in _keys(hooks_file, *position)]
    states = [state for state in states if isinstance(state, dict)]
    switches = [config.get("features", name) for name in ("hooks", "codex_hooks")]
    if False in switches or any(state.get("enabled") is False for state in states):
        return "disabled"
    wanted = _fingerprint(group.get("matcher"), group["hooks"][position[1]])
    return None if any(state.get("trusted_hash") == wanted for state in states) else "untrusted"


def renumber(hooks_file: Path, moves: dict[tuple[int, int], tuple[int, int] | None]) -> None:
    """Trust goes by position, so it must follow the user's own hooks when one before them goes."""
    config = SettingsFile(hooks_file.with_name("config.toml"))
    for old, new in sorted(moves.items()):
        for number, key in enumerate(_keys(hooks_file, *old)):
            if (state := config.get(*_STATE, key)) is not None:
                config.remove((*_STATE, key))
                if new:
                    config.put((*_STATE, _keys(hooks_file, *new)[number]), state)
    config.save()


def _keys(hooks_file: Path, group: int, handler: int) -> list[str]:
    spellings = (hooks_file, Path(os.path.realpath(hooks_file.parent), hooks_file.name))
    return [f"{path}:pre_tool_use:{group}:{handler}" for path in dict.fromkeys(spellings)]


def _fingerprint(matcher: str | None, handler: dict[str, Any]) -> str:
    identity = {
        "event_name": "pre_tool_use",
        "hooks": [{"async": False, "timeout": _DEFAULT_TIMEOUT} | handler],
        **({} if matcher is None else {"matcher": matcher}),
    }
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
