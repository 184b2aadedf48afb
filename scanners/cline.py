"""Cline, and its forks Roo, Zoo and Kilo Code, in any editor or on the command line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcat.plugin import (
    CURSOR,
    VS_CODE,
    WINDSURF,
    AgentFolder,
    Entry,
    Env,
    Files,
    Hint,
    Limit,
    LocalScanner,
    Origin,
    Problem,
    Record,
    Source,
    Table,
    editor_user_folders,
    epoch,
    is_folder,
    origins_in,
    paths_in,
    read_file,
    read_json,
    read_objects,
    read_text,
    setting_values,
    text_at,
)

_EXTENSIONS = {
    "saoudrizwan.claude-dev": "cline",
    "rooveterinaryinc.roo-cline": "roo-code",
    "rooveterinaryinc.roo-code-nightly": "roo-code",
    "zoocodeorganization.zoo-code": "zoo-code",
    "kilocode.kilo-code": "kilo-code",
}
_VARIABLES = (
    *("CLINE_DIR", "CLINE_DATA_DIR"),
    *("CLINE_SESSION_DATA_DIR", "CLINE_DB_DATA_DIR", "CLINE_TEAM_DATA_DIR"),
)
_FOLDER_FIELDS = ("cwdOnTaskInitialization", "workspace", "cwd", "shadowGitConfigWorkTree")
_SESSIONS = Table("transcript", conversation="session_id", fixed=("cwd", "workspace_root"))


def _task(item: dict[str, Any]) -> Origin:
    project = next(filter(None, (text_at(item, name) for name in _FOLDER_FIELDS)), "")
    return Origin(project, text_at(item, "id"), epoch(item.get("ts")))


class Tasks(AgentFolder):
    pooled = signed = True
    program = "cline"
    rules = (
        Files("**/{secrets.json,providers.json,puppeteer,worktrees,bin}", skip=True),
        Files("{rules,rules-*,Rules}", "instructions"),
        Files("{skills,commands,workflows,Workflows}", "skill"),
        Files("**/checkpoints", editing="whole"),
        Files("**/sessions.db*", "transcript", tables={"*": _SESSIONS}),
        Files("**/{tasks,sessions}/*/*", "transcript", fixed=_FOLDER_FIELDS, single=True),
        Files("**/{tasks,sessions,taskHistory.json}", "transcript", fixed=_FOLDER_FIELDS),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for data in (self.base, self.base / "data"):
            yield from map(_task, read_objects(data / "state/taskHistory.json"))
            yield from (
                _task(read_json(item)) for item in paths_in(data, "tasks/*/history_item.json")
            )
            for file in (data / "sessions.db", *paths_in(data, "*/sessions.db")):
                yield from origins_in(file, "SELECT cwd, session_id FROM sessions")

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if entry.name.endswith("taskHistory.json"):
            self.split_array(record, _task)

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        yield from super().records(hint)
        for project in map(self.env.locate, self.store.projects):
            if project and _has_checkpoints(project / ".git"):
                reason = "Cline keeps copies of files in your repository, under refs/cline/."
                yield Limit("checkpoints", reason, self.store.id, str(project / ".git"))


def _has_checkpoints(git: Path) -> bool:
    with suppress(OSError):
        return any(git.glob("refs/cline/*")) or b" refs/cline/" in read_file(git / "packed-refs")
    return False


def _custom_storage(env: Env, user: Path) -> Iterator[Path]:
    """The forks can be set to keep their tasks in any folder, so only their part of it is taken."""
    for file in (user / "settings.json", *paths_in(user, "profiles/*/settings.json")):
        text = read_text(file) if env.allows(file) else ""
        for value in setting_values(r"(?:roo|zoo|kilo)-[\w-]+\.customStoragePath", text):
            if folder := env.locate(value):
                yield folder / "tasks"


class Cline(LocalScanner):
    title = "Cline, and Roo, Zoo and Kilo Code"
    agent = "cline"
    in_project = (
        *(Files(name, "instructions") for name in (".clinerules", ".roorules")),
        *(Files(f"{name}/rules*", "instructions") for name in (".cline", ".roo", ".kilocode")),
        *(Files(f"{name}/skills", "skill") for name in (".cline", ".roo", ".kilocode")),
        Files("memory-bank", "memory"),
    )

    def folders(self, env: Env) -> Iterator[Path | None]:
        for user in filter(is_folder, editor_user_folders(env, VS_CODE | CURSOR | WINDSURF)):
            yield from (user / "globalStorage" / extension for extension in _EXTENSIONS)
            yield from _custom_storage(env, user)
        yield from map(env.variable, _VARIABLES)
        yield from (env.home / name for name in (".cline", ".roo", ".kilocode"))
        yield env.home / "Documents/Cline"

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        agent = (_EXTENSIONS | {".roo": "roo-code", ".kilocode": "kilo-code"}).get(root.name)
        only = ["Rules", "Workflows"] if root.parent.name == "Documents" else None
        if root.name == "tasks":
            agent, root, only = "roo-code", root.parent, ["tasks", "checkpoints"]
        tasks = Tasks(agent or self.agent, env, root, only=only)
        if root.name in _EXTENSIONS:
            tasks.editor_state = root.with_name("state.vscdb")
        if tasks.exists():
            yield tasks
