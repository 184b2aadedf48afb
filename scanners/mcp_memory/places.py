"""Where the server's graph may lie."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from memcat.plugin import (
    CURSOR,
    VS_CODE,
    WINDSURF,
    Env,
    editor_user_folders,
    is_folder,
    is_present,
    paths_in,
    setting_values,
)

SETTING = "MEMORY_FILE_PATH"
DEFAULT_NAMES = ("memory.jsonl", "memory.json")
PACKAGE = "node_modules/@modelcontextprotocol/server-memory/dist"
PROJECT_CONFIGS = (
    ".mcp.json",
    *(f".{client}/mcp.json" for client in ("cursor", "vscode", "roo", "kilocode")),
    ".gemini/settings.json",
    ".codex/config.toml",
    "opencode.json",
    "opencode.jsonc",
)
_CLIENTS = (  # the variable that moves the client's folder, the folder, and its settings
    ("CLAUDE_CONFIG_DIR", "", (".claude.json", ".mcp.json")),
    ("GEMINI_CLI_HOME", "", (".gemini/settings.json",)),
    ("CODEX_HOME", ".codex", ("config.toml",)),
    ("CURSOR_CONFIG_DIR", ".cursor", ("mcp.json",)),
    ("COPILOT_HOME", ".copilot", ("mcp-config.json",)),
    ("CONTINUE_GLOBAL_DIR", ".continue", ("config.yaml", "config.json")),
    ("OPENCLAW_STATE_DIR", ".openclaw", ("openclaw.json",)),
    ("CLINE_DIR", ".cline", ("data/settings/cline_mcp_settings.json",)),
    ("OPENCODE_CONFIG_DIR", ".opencode", ("opencode.json", "opencode.jsonc")),
    ("GOOSE_PATH_ROOT", "", ("config/config.yaml",)),
    ("", ".codeium", ("windsurf/mcp_config.json", "mcp_config.json")),
)
_IN_APP_FOLDERS = (
    *(f"{app}/claude_desktop_config.json" for app in ("Claude", "Claude-3p")),
    *(f"{app}/{app}.{suffix}" for app in ("opencode", "kilo") for suffix in ("json", "jsonc")),
    "goose/config.yaml",
    "Block/goose/config/config.yaml",
)
_GLOBAL_INSTALLS = (
    ".npm-global/lib",
    ".local/lib",
    ".bun/install/global",
    ".nvm/versions/node/*/lib",
    ".local/share/fnm/node-versions/*/installation/lib",
    ".local/share/pnpm/global/*",
    "Library/pnpm/global/*",
    "AppData/Roaming/npm",
)
_PLACEHOLDER = re.compile(r"\$?\{(?:env:)?([\w:]+?)(?::-([^}]*))?\}|\$(\w+)|%(\w+)%")
_SCRIPT = re.compile(r"""([^\s"']*memory[\\/]+dist)[\\/]+index\.js""")
_IN_DOCKER = re.compile(r"(?<![\w./\\-])mcp/memory(?![\w./-])")
_MOUNT = re.compile(r"""([^\s"'=]+):/app/dist""")


def user_configs(env: Env) -> Iterator[Path]:
    for variable, default, names in _CLIENTS:
        for folder in filter(None, (env.variable(variable), env.home / default)):
            yield from (folder / name for name in names)
    packaged = paths_in(env.local_app_data, "Packages/Claude_*/LocalCache/Roaming")
    yield from (base / name for base in (*env.app_folders, *packaged) for name in _IN_APP_FOLDERS)
    for user in filter(is_folder, editor_user_folders(env, VS_CODE | CURSOR | WINDSURF)):
        yield from (
            user / "mcp.json",
            user / "settings.json",
            *paths_in(user, "profiles/*/mcp.json"),
        )
        yield from paths_in(user, "globalStorage/*/settings/*mcp_settings.json")
    yield from filter(None, [env.variable("OPENCODE_CONFIG")])


def packages(env: Env) -> list[Path]:
    """The server's own folder in each place where it is installed."""
    caches = [env.variable("npm_config_cache"), env.variable("NPM_CONFIG_CACHE")]
    caches += [env.home / ".npm", env.local_app_data / "npm-cache"]
    found = [path for cache in caches if cache for path in paths_in(cache, f"_npx/*/{PACKAGE}")]
    found += [path for base in _GLOBAL_INSTALLS for path in paths_in(env.home, f"{base}/{PACKAGE}")]
    for folder in filter(os.path.isabs, env.variables.get("PATH", "").split(os.pathsep)):
        if os.path.lexists(command := f"{folder}/mcp-server-memory"):
            found += [Path(os.path.realpath(command)).parent, Path(folder, PACKAGE)]
    return [path for path in found if path.name == "dist"]


def resolve(env: Env, values: Iterable[str], folders: Sequence[Path]) -> Iterator[Path]:
    """The server takes a relative path, even one that starts with ~, from its own folder."""
    for value in values:
        if path := env.locate(value):  # some clients do expand ~
            yield path
            if not is_present(path):  # the settings may be from before this home was moved
                yield from filter(None, [replace(env, confined=True).locate(value)])
        if not _is_absolute(value):
            yield from (folder / value for folder in folders)


def named_in(env: Env, text: str, project: Path | None) -> tuple[list[Path], str]:
    """The graphs that a client's settings name, and why one of them is out of reach, if so."""
    scripts = (env.locate(path.replace("\\\\", "\\")) for path in _SCRIPT.findall(text))
    folders = list(filter(None, scripts))
    found = [folder / name for folder in folders for name in DEFAULT_NAMES]
    values = [_expand(value, env, project) for value in setting_values(SETTING, text)]
    if not all(map(_is_absolute, values)):
        folders += [*packages(env), *([project / PACKAGE, project] if project else [])]
    found += resolve(env, values, folders)
    if _IN_DOCKER.search(text):
        mounts = [env.locate(_expand(mount, env, project)) for mount in _MOUNT.findall(text)]
        found += [mount / name for mount in mounts if mount for name in DEFAULT_NAMES]
        if not (mounts and all(mounts)):
            return found, "The server runs in Docker, whose volumes memcat cannot read."
    if any(map(_PLACEHOLDER.search, values)):
        return found, f"{SETTING} uses a variable whose value only the client knows."
    if any(_is_absolute(value) and not env.locate(value) for value in values):
        return found, f"{SETTING} leads outside this home."
    return found, ""


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or PureWindowsPath(path).is_absolute()


def _expand(value: str, env: Env, project: Path | None) -> str:
    known = {**env.variables, **dict.fromkeys(("HOME", "userHome", "USERPROFILE"), str(env.home))}
    if project:
        known |= dict.fromkeys(("workspaceFolder", "PWD", "CLAUDE_PROJECT_DIR"), str(project))

    def replacement(found: re.Match[str]) -> str:
        return known.get(found[1] or found[3] or found[4], found[2] or found[0])

    return _PLACEHOLDER.sub(replacement, value)
