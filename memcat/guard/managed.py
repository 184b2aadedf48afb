"""Settings of an administrator under which an agent ignores its user's hooks."""

from __future__ import annotations

from typing import Any

from memcat.agents import CODEX
from memcat.env import Env
from memcat.guard.settings_file import SettingsFile


def switched_off_by(env: Env, agent: str) -> str | None:
    """A sentence that names the place and the setting, if there is one."""
    folder = env.machine_folder(agent)
    if agent == CODEX.name:
        paths, bars_hooks = [folder / "requirements.toml"], _bars_codex_hooks
    else:
        additions = sorted(folder.glob("managed-settings.d/[!.]*.json"))
        paths, bars_hooks = [folder / "managed-settings.json", *additions], _bars_claude_hooks
    places = {str(path): SettingsFile(path).values for path in paths}
    places |= env.system.device_settings(agent)
    # A later place overrides an earlier one.
    settings = {name: (place, each[name]) for place, each in places.items() for name in each}
    for name, (place, value) in settings.items():
        if bars_hooks(name, value):
            return f"{place} sets {name}."
    return None


def _bars_claude_hooks(name: str, value: Any) -> bool:
    if name == "strictPluginOnlyCustomization":
        return value is True or (isinstance(value, list) and "hooks" in value)
    return name in ("disableAllHooks", "allowManagedHooksOnly") and bool(value)


def _bars_codex_hooks(name: str, value: Any) -> bool:
    if name == "features" and isinstance(value, dict):
        return False in (value.get("hooks"), value.get("codex_hooks"))
    return name == "allow_managed_hooks_only" and bool(value)
