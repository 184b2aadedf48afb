"""GitHub Copilot, on the command line and in VS Code."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memcat.plugin import (
    VS_CODE,
    AgentFolder,
    EditorFolder,
    Env,
    Files,
    LocalScanner,
    Origin,
    Record,
    Row,
    Source,
    Table,
    editor_rules,
    editor_sources,
    editor_user_folders,
    editor_workspaces,
    is_present,
    json_lines,
    paths_in,
    text_at,
)

_SESSION_STORE = {
    "sessions": Table("transcript", conversation="id", project="cwd", fixed=("id", "cwd")),
    "*": Table("transcript", conversation="session_id"),
}
_SIGNS_OF_USE = (
    "chatSessions",
    "chatEditingSessions",
    "GitHub.copilot-chat",
    "github.copilot-chat",
)

_STATE = (
    *(
        f"globalStorage/{name}"
        for name in ("state.vscdb", "state.vscdb.backup", "emptyWindowChatSessions")
    ),
    *("workspaceStorage", "prompts", "profiles"),
)


class Editor(EditorFolder):
    remarks = ("With Copilot Memory on, facts about a repository are also kept by GitHub.",)
    rules = editor_rules(
        Files("**/memory-tool/memories", "memory"),
        Files("**/session-store.db*", "transcript", tables=_SESSION_STORE),
        Files("**/{github,GitHub}.copilot*/{copilotCli,debugCommand}", skip=True),
        Files("**/{github,GitHub}.copilot*"),
        Files("**/prompts", "instructions"),
    )


class AgentSessions(AgentFolder):
    """VS Code's database for each session, with file contents, drafts and terminal output."""

    pooled = True
    rules = (Files("*", "transcript", single=True),)

    def describe_row(self, record: Record, row: Row) -> Record | None:
        record.conversation = Path(record.path).parent.name
        return super().describe_row(record, row)


class CommandLine(AgentFolder):
    pooled = True
    program = "copilot"
    rules = (
        Files("{pkg,config.json,mcp-oauth-config,mcp-secrets}", skip=True),
        Files("{copilot-instructions.md,instructions}", "instructions"),
        Files("{skills,agents,installed-plugins}", "skill"),
        Files("mcp-config.json", follow=True),
        Files("session-store.db*", "transcript", tables=_SESSION_STORE),
        Files("session-state/*/rewind-snapshots", editing="whole"),
        Files("*session-state", "transcript", fixed=("data.context.cwd",), single=True),
        Files("command-history-state*", "transcript"),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for events in paths_in(self.base, "session-state/*/events.jsonl"):
            for _, _, start in islice(json_lines(events), 1):
                yield Origin(text_at(start, "data", "context", "cwd"), events.parent.name)


class Copilot(LocalScanner):
    title = "GitHub Copilot (command line and VS Code)"
    agent = "copilot"
    in_project = (
        Files(".github/copilot-instructions.md", "instructions"),
        Files(".github/instructions", "instructions"),
        *(Files(f".github/{name}", "skill") for name in ("skills", "prompts", "agents")),
    )

    def folders(self, env: Env) -> Iterator[Path | None]:
        yield from editor_user_folders(env, VS_CODE)
        yield from (env.variable("COPILOT_HOME"), env.home / ".copilot")
        yield from (base / ".copilot" for kind in ("config", "state") for base in env.xdg(kind))

    def sources(self, env: Env, root: Path) -> list[Source]:
        if root.name != "User":
            return [CommandLine(self.agent, env, root)]
        sources: list[Source] = []
        if is_present(sessions := root.with_name("agentSessionData")):
            sources.append(AgentSessions(self.agent, env, sessions))
        if not _was_used(root / "globalStorage") and not any(is_present(root / n) for n in _STATE):
            return sources  # only other extensions have written here
        used = [
            (folder, project) for folder, project in editor_workspaces(root) if _was_used(folder)
        ]
        # Where no agent has worked, the editor's old versions of files are the user's alone.
        history = bool(used) or _was_used(root / "globalStorage")
        return [*sources, *editor_sources(Editor, self.agent, env, root, used, history)]


def _was_used(storage: Path) -> bool:
    return any(is_present(f"{storage}/{name}") for name in _SIGNS_OF_USE)
