"""VS Code and its forks: where they keep state, and which project a workspace is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memcat.env import Env
from memcat.formats.lines import read_json
from memcat.records import Record
from memcat.sources.folder import Files
from memcat.sources.local.folder import AgentFolder, text_at
from memcat.sources.looking import if_readable, is_present
from memcat.sources.sqlite import Table
from memcat.sources.sqlite.source import Row

VS_CODE = {
    "Code": ".vscode-server",
    "Code - Insiders": ".vscode-server-insiders",
    "Code - OSS": "",
    "VSCodium": ".vscodium-server",
}
CURSOR = {"Cursor": ".cursor-server"}
WINDSURF = {"Windsurf": ".windsurf-server", "Windsurf - Next": "", "Devin": ".devin-server"}

STATE = Table(fixed=("key",))
_SECRET_KEY = re.compile(r"secret://|cursorAuth/|.*(?:AuthStatus|[aA]piKey)\Z")
_CHAT_KEY = re.compile(r"(?i)chat|composer|aiService|interactive|cascade|bubble|agentKv|cline")


def editor_user_folders(env: Env, editors: dict[str, str]) -> Iterator[Path]:
    """The `User` folders of these editors, each given with the folder of its remote host."""
    bases = [*env.app_folders, *_windows_folders(env)]
    for name, server in editors.items():
        yield from (base / name / "User" for base in bases)
        if server:
            yield env.home / server / "data/User"
    if "Code" in editors:
        yield env.home / ".var/app/com.visualstudio.code/config/Code/User"
        yield env.home / ".local/share/code-server/User"


def _windows_folders(env: Env) -> set[Path]:
    """Under WSL the editor runs on Windows. PATH tells which of its users this is."""
    path = env.variables.get("PATH", "") if "WSL_DISTRO_NAME" in env.variables else ""
    return {Path(home, "AppData/Roaming") for home in re.findall(r"([^:]+)/AppData/", path)}


def path_of_uri(uri: str) -> str:
    """A folder's path from its URI, also on Windows or a remote host."""
    with suppress(ValueError):
        path = unquote(urlsplit(uri).path) if "://" in uri else uri
        return path[1:] if re.match(r"/[A-Za-z]:", path) else path
    return ""


def editor_workspaces(user: Path) -> Iterator[tuple[Path, str]]:
    """Each workspace's folder and its project; "" for a window without exactly one folder."""
    with if_readable():
        for folder in sorted((user / "workspaceStorage").iterdir()):
            yield folder, path_of_uri(text_at(read_json(folder / "workspace.json"), "folder"))


def editor_rules(*own: Files, **tables: Table) -> tuple[Files, ...]:
    """Rules for a `User` folder or one workspace. Other extensions' storage is left alone."""
    return (
        *own,
        Files("**/state.vscdb*", tables={"ItemTable": STATE, **tables}),
        Files("**/workspace.json", fixed=("folder", "workspace")),
        Files("{History,**/chatEditingSessions}", editing="whole"),
        Files(
            "**/{chatSessions,emptyWindowChatSessions,transferredChatSessions}",
            "transcript",
            single=True,
        ),
        Files("{,**/globalStorage/,workspaceStorage/*/}*.*/*", skip=True),
    )


class EditorFolder(AgentFolder):
    def describe_row(self, record: Record, row: Row) -> Record | None:
        key = text_at(row, "key")
        if _SECRET_KEY.match(key):
            return None
        if _CHAT_KEY.search(key):
            record.kind = "transcript"
        return super().describe_row(record, row)


def editor_sources(
    kind: type[EditorFolder],
    agent: str,
    env: Env,
    user: Path,
    used: Iterable[tuple[Path, str]],
    history: bool = True,
) -> list[EditorFolder]:
    """A store for each used workspace of one project, and one for all else in `User`."""
    only = ["globalStorage", "workspaceStorage", "prompts", "profiles", *["History"] * history]
    sources = [kind(agent, env, folder, project) for folder, project in used if project]
    if any(is_present(user / name) for name in only):
        sources.append(kind(agent, env, user, only=only))
    for source in sources:
        source.editor_state = user / "globalStorage/state.vscdb"
    return sources
