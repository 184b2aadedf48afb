"""A tool call as Claude Code or Codex announces it to a PreToolUse hook."""

from __future__ import annotations

import os

from memcat import system
from memcat.agents import CLAUDE_CODE, CODEX
from memcat.guard.quick_json import parse_object
from memcat.guard.touch import Touch, absolute, patch_touches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATH_FIELDS = ("file_path", "notebook_path", "path", "paths", "source", "destination")
_WRITING_WORDS = (
    *("write", "edit", "create", "move", "delete", "append", "update"),
    *("add", "save", "store", "remember"),
)
_GRAPH_TOOLS = {
    *("create_entities", "create_relations", "add_observations", "read_graph", "search_nodes"),
    *("delete_entities", "delete_relations", "delete_observations", "open_nodes"),
}
_LONGEST_HEADER = 1 << 20


class Call:
    def __init__(self, event: dict[str, Any]) -> None:
        self.tool = str(event.get("tool_name", ""))
        self.arguments: dict[str, Any] = event.get("tool_input") or {}
        self.folder = os.path.abspath(event.get("cwd") or ".")
        self.session = str(event.get("session_id") or "")
        self.transcript = str(event.get("transcript_path") or "")
        self.agent = CODEX.name if "turn_id" in event else CLAUDE_CODE.name

    @property
    def writes(self) -> bool:
        """Going by the tool's name."""
        return any(map(self.tool.rpartition("__")[2].lower().__contains__, _WRITING_WORDS))

    @property
    def is_memory_tool(self) -> bool:
        """A memory server's tool, which names no file."""
        return "memor" in self.tool.lower() or self.is_graph_tool

    @property
    def is_graph_tool(self) -> bool:
        """One of the MCP reference memory server's, whatever name the user gave that server."""
        return self.tool.rpartition("__")[2] in _GRAPH_TOOLS

    @property
    def text(self) -> str:
        return "\n".join(_strings(self.arguments))

    def project(self) -> str:
        """Where the conversation began. `folder` will not do: the model can choose it."""
        if self.agent == CODEX.name:
            return started_in(self.transcript) or self.folder
        return os.getenv("CLAUDE_PROJECT_DIR") or self.folder

    def touches(self) -> list[Touch]:
        arguments, command = self.arguments, self.arguments.get("command")
        if self.tool == "apply_patch":
            return patch_touches(self.text, self.folder)
        if isinstance(command, str):
            from memcat.guard.programs import shell_touches

            # Codex calls its shell tool Bash on every system.
            shell = system.current.shell if self.agent == CODEX.name else self.tool.lower()
            return shell_touches(command, self.folder, powershell=shell == "powershell")
        if self.tool == "Skill":
            return self._definition("skill", "skills/{}/SKILL.md", "commands/{}.md")
        if self.tool in ("Agent", "Task"):
            return self._definition("subagent_type", "agents/{}.md")
        if self.tool == "Grep":
            return [Touch(absolute(arguments.get("path") or ".", self.folder), deep=True)]
        named = _strings([arguments.get(field) for field in _PATH_FIELDS])
        paths = [absolute(path, self.folder) for path in named]
        if not self.writes:
            return [Touch(path) for path in paths]
        return [touch for path in paths for touch in self._changes(path)]

    def _changes(self, path: str) -> list[Touch]:
        touches = []
        for edit in self.arguments.get("edits") or [self.arguments]:
            rest = {k: v for k, v in edit.items() if k not in _PATH_FIELDS and k[:3] != "old"}
            text = "\n".join(_strings(rest))
            touches.append(Touch(path, writes=True, text=text, replaces=edit.get("old_string")))
        return touches

    def _definition(self, field: str, *layouts: str) -> list[Touch]:
        """The files that define one of Claude Code's skills, commands or sub-agents."""
        plugin, _, name = str(self.arguments.get(field, "")).lstrip("/").rpartition(":")
        root = os.getenv(CLAUDE_CODE.variable) or f"~/{CLAUDE_CODE.folder}"
        folders = [root, os.path.join(self.project(), CLAUDE_CODE.folder)]
        paths = [f"{folder}/{layout.format(name)}" for folder in folders for layout in layouts]
        touches = [Touch(absolute(path, self.folder)) for path in paths]
        touches = [touch for touch in touches if os.path.exists(touch.path)]
        if plugin:
            for layout in layouts:
                path = f"{root}/plugins/cache/*/{plugin}/*/{layout.format(name)}"
                touches.append(Touch(absolute(path, self.folder)))
        return touches


def started_in(rollout: str) -> str | None:
    """The folder in which one of Codex's conversations began."""
    if not os.path.isfile(rollout):
        return None
    try:
        with open(rollout, "rb") as file:
            return str(parse_object(file.readline(_LONGEST_HEADER))["payload"]["cwd"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _strings(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []
