"""Windsurf, now Devin Desktop. Cascade's conversations and memories are encrypted, so they can
only be reported."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from memcat.plugin import (
    WINDSURF,
    AgentFolder,
    EditorFolder,
    Env,
    Files,
    LocalScanner,
    Origin,
    Source,
    Table,
    editor_rules,
    editor_sources,
    editor_user_folders,
    editor_workspaces,
    origins_in,
)

_ENCRYPTED = "Windsurf encrypts it, so it could not be read."
_SESSIONS = {
    "sessions": Table("transcript", conversation="id", fixed=("id", "working_directory")),
    "*": Table("transcript", conversation="session_id"),
}


class Editor(EditorFolder):
    rules = editor_rules(Files("**/codeium.*"))


class Codeium(AgentFolder):
    pooled = True
    remarks = ("Its .pb files are encrypted, so find and purge cannot read them.",)
    rules = (
        Files("{config.json,**/bin,**/language_server*,ws-browser*}", skip=True),
        Files("**/memories/*.pb", "memory", unreadable=_ENCRYPTED),
        Files("**/{cascade,implicit,chat_state}/**.pb", "transcript", unreadable=_ENCRYPTED),
        Files("**/global_rules.md", "instructions"),
        Files("**/memories", "memory"),
        Files("**/{skills,global_workflows}", "skill"),
        Files("**/brain", "transcript", single=True),
        Files("**/code_tracker", editing="whole"),
        Files("**/mcp_config.json", follow=True),
    )


class DevinCommandLine(AgentFolder):
    pooled = True
    program = "devin"
    rules = (
        Files("{_versions,credentials.toml}", skip=True),
        Files("plugins", "skill"),
        Files("sessions.db*", "transcript", tables=_SESSIONS),
        Files("transcripts", "transcript", single=True),
    )

    def read_conversations(self) -> Iterable[Origin]:
        return origins_in(self.base / "sessions.db", "SELECT working_directory, id FROM sessions")


class Windsurf(LocalScanner):
    title = "Windsurf and Devin Desktop"
    agent = "windsurf"
    in_project = (
        *(Files(name, "instructions") for name in (".windsurfrules", ".windsurf/rules")),
        Files(".devin/rules", "instructions"),
        Files(".devin/skills", "skill"),
        *(Files(f".windsurf/{name}", "skill") for name in ("skills", "workflows")),
    )

    def folders(self, env: Env) -> Iterable[Path | None]:
        devin = [base / "devin/cli" for base in (*env.xdg("data"), *env.app_folders)]
        return [env.home / ".codeium", *editor_user_folders(env, WINDSURF), *devin]

    def sources(self, env: Env, root: Path) -> list[Source]:
        if root.name == "User":
            return [*editor_sources(Editor, self.agent, env, root, editor_workspaces(root))]
        if root.name == "cli":
            return [DevinCommandLine(self.agent, env, root)]
        return [Codeium(self.agent, env, root)]
