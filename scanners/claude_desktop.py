"""Claude Desktop's local agent mode (Cowork), and the session list of its Code tab."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memcat.plugin import (
    AgentFolder,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    Problem,
    Record,
    Source,
    is_present,
    paths_in,
    read_json,
    text_at,
)

_SESSIONS = ("local-agent-mode-sessions", "claude-code-sessions")


def _only_folder(value: Any) -> str:
    """Something that draws on several folders belongs to none of them alone."""
    if not isinstance(value, list) or len(value) != 1:
        return ""
    return text_at(value[0]) or text_at(value[0], "path")


class Sessions(AgentFolder):
    pooled = signed = True
    remarks = ("Ordinary chats, and Claude's memory of them, are kept by Anthropic.",)
    rules = (
        Files("**/{.credentials.json,.audit-key,cowork_plugins,shim-lib}", skip=True),
        Files("**/local_*/{outputs,uploads}", history=False),
        # A second transcript whose lines are chained by a keyed hash.
        Files("**/audit.jsonl", "transcript", editing="whole"),
        Files("**/file-history", editing="whole"),
        Files("**/memory", "memory"),
        Files("**/CLAUDE.md", "instructions"),
        Files("**/skills", "skill"),
        Files(
            "**/local_*",
            "transcript",
            fixed=("cwd", "sessionId", "userSelectedFolders"),
            single=True,
        ),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for account in (folder for root in self.roots for folder in paths_in(root, "*/*/")):
            for file in paths_in(account, "local_*.json"):
                chat = read_json(file)
                project = _only_folder(chat.get("userSelectedFolders")) or text_at(
                    chat, "originCwd"
                )
                yield Origin(project, file.stem)
            spaces = read_json(account / "spaces.json").get("spaces")
            if isinstance(spaces, list):
                for space in spaces:
                    if name := text_at(space, "id"):
                        yield Origin(_only_folder(space.get("folders")), name)


class Drafts(AgentFolder):
    """A LevelDB: its blocks have checksums, and its files only make sense together."""

    remarks = ("Older drafts are compressed, so a search can miss them.",)
    rules = (Files("**", editing="whole"),)

    def describe(self, record: Record, entry: Entry) -> None:
        reason = "It is in Claude Desktop's database of drafts, which memcat cannot edit."
        step = f"Quit Claude Desktop and delete {self.base}, then run again."
        record.obstacle = Problem("unsupported", self.store.id, entry.path, reason, step)


class ClaudeDesktop(LocalScanner):
    title = "Claude Desktop"
    agent = "claude-desktop"

    def folders(self, env: Env) -> Iterator[Path | None]:
        packaged = paths_in(env.local_app_data, "Packages/Claude_*/LocalCache/Roaming")
        for base in (*env.app_folders, env.local_app_data, *packaged):
            yield from (base / "Claude", base / "Claude-3p")
        yield env.home / "Library/Logs/Claude"

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        # The rest of the folder is a browser profile and a virtual machine.
        if (sessions := Sessions(self.agent, env, root, only=_SESSIONS)).exists():
            yield sessions
        # An MCP server's log has the arguments of each tool call.
        if is_present(logs := root if root.parent.name == "Logs" else root / "logs"):
            yield AgentFolder(self.agent, env, logs)
        if is_present(root / "IndexedDB"):
            yield Drafts(self.agent, env, root / "IndexedDB")
