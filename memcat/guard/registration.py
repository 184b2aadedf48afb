"""The hook's entry in one agent's settings: adding it, removing it, and whether it will run."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcat.agents import CODEX
from memcat.env import Env
from memcat.guard import codex_trust, managed, powershell
from memcat.guard.settings_file import SettingsFile
from memcat.guard.snapshot import observe_marker, pulse_file
from memcat.model import timestamp

PROGRAM = "memcat-hook"
_GROUPS = ("hooks", "PreToolUse")
_EVERY_TOOL = ".*"
_TIMEOUT = 60  # an agent lets the call through after this, so it outlasts a wait for the ledger
_POWERSHELL_CALL = "& "
_INSTALL = "Run `memcat guard install`."
_TRUST = "Start `codex` and trust the hook when it asks, or under /hooks."


@dataclass
class Hook:
    agent: str
    path: str
    state: str  # "active", "not-installed", "untrusted", "disabled" or "broken"
    reason: str = ""
    next_step: str = ""
    mode: str | None = None  # "enforce" or "observe"
    installed: bool = True
    active: bool = False
    last_run: str | None = None  # for any of this agent's config folders


class Registration:
    def __init__(self, agent: str, path: Path) -> None:
        self.agent, self.path = agent, path
        self.file = SettingsFile(path)

    def add(self, command: str) -> None:
        """An earlier entry is updated where it stands, so that Codex's trust in others holds."""
        handler = {"type": "command", "command": command, "timeout": _TIMEOUT}
        if command.startswith(_POWERSHELL_CALL) and self.agent != CODEX.name:
            handler["shell"] = "powershell"  # Claude Code would choose Git Bash
        group = {"matcher": _EVERY_TOOL, "hooks": [handler]}
        position = next(self._own(), None)
        if position and len(self._groups[position[0]]["hooks"]) == 1:
            if self._groups[position[0]] != group:
                self.file.put((*_GROUPS, position[0]), group)
        else:
            self.remove()
            self.file.put((*_GROUPS, len(self._groups)), group)
        self.file.save()

    def remove(self) -> None:
        own, before = list(self._own()), [position for position, _ in self._handlers()]
        for group, handler in reversed(own):
            self.file.remove((*_GROUPS, group, "hooks", handler))
            if not self._groups[group]["hooks"]:
                self.file.remove((*_GROUPS, group))
        if not own:
            return
        self.file.remove_if_empty(_GROUPS)
        self.file.remove_if_empty(_GROUPS[:1])
        self.file.save()
        if self.agent == CODEX.name:
            after = (position for position, _ in self._handlers())
            moves = {old: None if old in own else next(after) for old in before}
            codex_trust.renumber(self.path, {old: new for old, new in moves.items() if old != new})

    def status(self, env: Env) -> Hook:
        position = next(self._own(), None)
        if position is None:
            return Hook(self.agent, str(self.path), "not-installed", "", _INSTALL, installed=False)
        group = self._groups[position[0]]
        words = _words(group["hooks"][position[1]])
        data_dir = dict(zip(words[1::2], words[2::2], strict=False)).get("--data-dir")
        data_dir = data_dir or str(env.own_folder("data"))
        observes = os.path.exists(observe_marker(data_dir))
        obstacle = self._obstacle(env, position, words[0])
        hook = Hook(self.agent, str(self.path), *(obstacle or ("active", "", "")))
        hook.mode, hook.active = "observe" if observes else "enforce", not obstacle
        with suppress(OSError):
            hook.last_run = timestamp(os.path.getmtime(pulse_file(data_dir, self.agent)))
        return hook

    def _obstacle(
        self, env: Env, position: tuple[int, int], program: str
    ) -> tuple[str, str, str] | None:
        group = self._groups[position[0]]
        if not shutil.which(program):
            return "broken", f"{program} is not there any more.", _INSTALL
        if group.get("matcher") not in (None, "", "*", _EVERY_TOOL):
            return "broken", "Its matcher leaves some tools out.", _INSTALL
        if group["hooks"][position[1]].get("async"):
            return "broken", "It runs in the background, too late to refuse.", _INSTALL
        if reason := managed.switched_off_by(env, self.agent):
            return "disabled", reason, "Ask your administrator to remove that setting."
        if self.agent == CODEX.name:
            is_quoted = str(group["hooks"][position[1]]["command"]).startswith(("'", '"'))
            if is_quoted and env.system.shell == "powershell":
                return "broken", "PowerShell starts no program whose path is quoted.", _INSTALL
            state = codex_trust.obstacle(self.path, position, group)
            if state == "untrusted":
                return state, "Codex ignores a hook until it is trusted.", _TRUST
            reason = "Codex's config.toml switches it off."
            return (
                (state, reason, "Switch it on under /hooks, and in [features].") if state else None
            )
        if self.file.get("disableAllHooks"):
            return "disabled", f"{self.path} sets disableAllHooks.", "Remove that setting."
        return None

    @property
    def command(self) -> str | None:
        """The line that the agent runs, if the hook is installed."""
        lines = (self._groups[group]["hooks"][index]["command"] for group, index in self._own())
        return next(map(str, lines), None)

    @property
    def _groups(self) -> list[Any]:
        groups = self.file.get(*_GROUPS)
        return groups if isinstance(groups, list) else []

    def _handlers(self) -> Iterator[tuple[tuple[int, int], Any]]:
        for number, group in enumerate(self._groups):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for index, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                yield (number, index), handler

    def _own(self) -> Iterator[tuple[int, int]]:
        for position, handler in self._handlers():
            if any(Path(program).stem == PROGRAM for program in _words(handler)[:1]):
                yield position


def _words(handler: Any) -> list[str]:
    try:
        line = str(handler["command"])
        if line.startswith(_POWERSHELL_CALL):
            return powershell.commands(line)[0].words
        return shlex.split(line)
    except (LookupError, TypeError, ValueError):
        return []
