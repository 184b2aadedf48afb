"""OpenCode, and Kilo, which shares its design."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from memcat.plugin import (
    AgentFolder,
    Change,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    Problem,
    Reach,
    Record,
    Row,
    Source,
    Table,
    is_file,
    is_folder,
    is_within,
    origins_in,
    paths_in,
    read_json,
    read_rows,
    read_text,
    text_at,
)

_NEEDED = frozenset({"path.cwd", "path.root", "info.directory", "info.path.cwd", "info.path.root"})
_TABLES = {
    "*account*": Table(skip=True),
    "credential": Table(skip=True),
    "*migration*": Table(skip=True),
    "project": Table(fixed=("id", "worktree")),
    "project_directory": Table(project="directory", fixed=("directory",)),
    "session": Table("transcript", conversation="id", fixed=("id", "directory", "path")),
    "session_share": Table("transcript", conversation="session_id", secret=("secret",)),
    "event*": Table("transcript", conversation="aggregate_id", json_fixed=_NEEDED),
    "part": Table("transcript", "session_id", json_fixed=_NEEDED, message="message_id"),
    "*": Table("transcript", conversation="session_id", json_fixed=_NEEDED),
}
_RULES = (
    Files("{auth.json,mcp-auth.json,bin,worktree,repos}", skip=True),
    Files("AGENTS.md", "instructions"),
    Files("{skill,skills,command,commands,agent,agents}", "skill"),
    Files("{opencode,kilo,tui}.json*", follow=True),
    Files("snapshot", editing="whole"),
    Files(
        "{storage/{session,message,part}*,tool-output,plans}",
        "transcript",
        fixed=("directory",),
        single=True,
    ),
    Files("{storage,prompt-*.jsonl}", "transcript", fixed=("directory",)),
    Files("{*.db*,*.sqlite*}", "transcript", tables=_TABLES),
)


class Settings(AgentFolder):
    rules = _RULES


class Data(AgentFolder):
    rules = _RULES
    pooled = signed = True

    def databases(self) -> list[Path]:
        found = ([root] if is_file(root) else paths_in(root, "*.db") for root in self.roots)
        return [file for files in found for file in files if self.env.allows(file)]

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return [row for file in self.databases() for row in read_rows(file, sql)]

    def read_conversations(self) -> Iterator[Origin]:
        for file in paths_in(self.base, "storage/session/*/*.json"):
            yield Origin(text_at(read_json(file), "directory"), file.stem)
        for file in self.databases():
            yield from origins_in(file, "SELECT directory, id, time_updated FROM session")

    @cached_property
    def worktrees(self) -> dict[str, str]:
        """Clones of one repository share a project row, and deleting it takes all their chats."""
        found = {id: str(path) for id, path in self.query("SELECT id, worktree FROM project")}
        for project, folder in self.query("SELECT DISTINCT project_id, directory FROM session"):
            if project == "global" or not is_within(str(folder), found.get(project, "")):
                found.pop(project, None)
        return found

    @cached_property
    def outputs(self) -> dict[str, str]:
        """The session that each file of cut-off tool output belongs to."""
        rows = self.query(
            "SELECT json_extract(data, '$.state.metadata.outputPath'), session_id FROM part"
            " WHERE instr(data, 'outputPath') AND json_valid(data)"
        )
        return {re.split(r"[\\/]", str(path))[-1]: session for path, session in rows}

    def origin(self, entry: Entry) -> Origin:
        folder, _, rest = entry.name.partition("/")
        if folder == "snapshot":
            return Origin(_worktree_of(Path(entry.path)) or self.worktrees.get(rest[:40], ""))
        if folder == "tool-output":
            return self.conversations.get(self.outputs.get(rest, ""), Origin())
        if entry.name.startswith("storage/part/"):
            session = text_at(read_json(Path(entry.path)), "sessionID")
            return self.conversations.get(session, Origin())
        return super().origin(entry)

    def describe_row(self, record: Record, row: Row) -> Record | None:
        if record.key.table == "project" and (path := self.worktrees.get(text_at(row, "id"))):
            record.projects = (path,)
        return super().describe_row(record, row)

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        yield from super().related(reach)
        for (session,) in self.query("SELECT session_id FROM session_share"):
            if session in reach.conversations:
                reason = f"The session {session} was shared, so a copy is on the vendor's server."
                step = "Open it and run /unshare. If it is gone, ask the vendor to delete the copy."
                yield Problem("shared", self.store.id, str(self.base), reason, step)


def _worktree_of(git_folder: Path) -> str:
    config = read_text(git_folder / "config")
    return "".join(re.findall(r"(?m)^\s*worktree = (.+)$", config)[:1])


class OpenCode(LocalScanner):
    title = "OpenCode"
    agent = "opencode"
    evidence = "real program"
    in_project = (
        *(
            Files(f".opencode/{n}{s}", "skill")
            for n in ("skill", "command", "agent")
            for s in ("", "s")
        ),
        Files(".opencode/plans", "transcript", single=True),
    )

    def folders(self, env: Env) -> Iterator[Path | None]:
        for kind in ("data", "state", "config"):
            yield from (base / self.agent for base in env.xdg(kind))
        yield env.variable(f"{self.agent.upper()}_CONFIG_DIR")
        # A relative name lies in the data folder.
        if Path(moved := env.variables.get(f"{self.agent.upper()}_DB", "")).is_absolute():
            yield Path(moved)

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        if is_file(root):
            yield Data(self.agent, env, root, rules=[Files("*", "transcript", tables=_TABLES)])
        else:
            has_chats = any(paths_in(root, "*.db")) or is_folder(root / "storage")
            yield (Data if has_chats else Settings)(self.agent, env, root)


class Kilo(OpenCode):
    title = "Kilo"
    agent = "kilo"
    evidence = "published format"
    in_project = (Files(".kilo/rules", "instructions"), Files(".kilo/skills", "skill"))
