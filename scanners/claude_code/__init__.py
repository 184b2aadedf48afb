"""Claude Code: a folder for each project, user-wide files, and instructions inside projects."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from memcat.plugin import (
    CLAUDE_CODE,
    Env,
    Files,
    FolderSource,
    PathOption,
    Scanner,
    Source,
    Store,
    StoreConfig,
    config_folders,
    configured_path,
    is_file,
    is_folder,
    is_present,
    is_users_own,
    nested_files,
    read_json,
    rest_of_agent_folder,
)

from .origins import Origins, managed_settings
from .sources import AGENT, CUSTOMISATIONS, Memory, ProjectFolder, SideFiles, UserFiles

_MARKS = ("projects", "history.jsonl", ".claude.json", "CLAUDE.md")
_INSTRUCTIONS = CLAUDE_CODE.instruction_files
_CUSTOMISATIONS = ("rules", "skills", "commands", "agents", "output-styles", "agent-memory")
# A project's .claude folder also holds settings, scripts and whole checkouts.
_NOTES = re.compile(r".*\.md|(?:notes?|plans?|memory|memories|context|agent-memory-local)")
_PROJECT_RULES = (
    Files("**/{.git,node_modules}", skip=True),
    Files("**/CLAUDE{,.local}.md", "instructions", follow=True),
    *(Files(f"**/.claude/{rule.glob}", rule.kind, follow=True) for rule in CUSTOMISATIONS),
)
_SCHEDULES = (Files("scheduled_tasks.json", "transcript", fixed_name=True),)


class ClaudeCode(Scanner):
    title = "Claude Code"
    evidence = "real program"
    options = PathOption

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source]:
        roots = [configured_path(env, entry)] if entry else _roots(env)
        everywhere = [Origins(env, root) for root in roots]
        for origins in everywhere:
            yield from _installation(origins)
        if entry:
            return
        if env.home / ".claude" not in roots:
            state = UserFiles(Origins(env, env.home / ".claude"))
            if state.exists():
                yield state
        for folder in filter(is_folder, _side_folders(env)):
            yield SideFiles(env, folder, everywhere)
        if not env.confined:
            yield from _managed(env, everywhere or [Origins(env, env.home / ".claude")])

    def discover_in(self, env: Env, project: Path) -> Iterator[Source]:
        paths = _instruction_files(project)
        nested = nested_files(env, project, (*_INSTRUCTIONS, ".claude"))
        for path in nested:
            paths += _in_dot_folder(env, path) if path.name == ".claude" else [path]
        own = [project / ".claude"] if is_folder(f"{project}/.claude") else []
        if own and project != env.home:
            if is_file(project / ".claude/.claude.json"):  # its own CLAUDE_CONFIG_DIR
                yield from _installation(Origins(env, project / ".claude"))
            paths += _in_dot_folder(env, project / ".claude")
            for name in ("settings.json", "settings.local.json"):
                origins = Origins(env, env.home / ".claude")
                yield from _moved(origins, project / ".claude" / name, project)
        yield from _instructions(env, project, paths)
        for folder in (*own, *(path for path in nested if path.name == ".claude")):
            yield from rest_of_agent_folder(AGENT, env, project, folder, paths, _SCHEDULES)
        # Claude Code also reads these in every folder above.
        for parent in _up_to_home(project.parent, env.home):
            yield from _instructions(env, parent, _instruction_files(parent))


def _instruction_files(folder: Path) -> list[Path]:
    return [folder / name for name in _INSTRUCTIONS if is_present(f"{folder}/{name}")]


@lru_cache(maxsize=64)
def _up_to_home(folder: Path, home: Path) -> list[Path]:
    return [each for each in (folder, *folder.parents) if each.is_relative_to(home)]


def _roots(env: Env) -> list[Path]:
    return config_folders(env, CLAUDE_CODE.variable, CLAUDE_CODE.program, _MARKS)


def _side_folders(env: Env) -> Iterator[Path]:
    """Task output and pictures in the temp folder, and the logs of MCP servers in the cache."""
    user = env.system.user_id()
    for temp in filter(None, [env.variable("CLAUDE_CODE_TMPDIR"), *env.temp_folders]):
        if user is not None:
            yield temp / f"claude-{user}"
        if is_users_own(temp / "claude", user):  # on Windows, and in earlier releases
            yield temp / "claude"
    for cache in (*env.xdg("cache"), env.home / "Library/Caches"):
        yield cache / "claude-cli-nodejs"
    yield env.local_app_data / "claude-cli-nodejs/Cache"


def _managed(env: Env, everywhere: list[Origins]) -> Iterator[Source]:
    """The instructions that an administrator has set for every user, and where memory must go."""
    folder = env.machine_folder(AGENT)
    if is_present(folder / "CLAUDE.md"):
        store = Store(AGENT, str(folder / "CLAUDE.md"), "user", ["instructions"])
        yield FolderSource(store, env, folder, _PROJECT_RULES, only=["CLAUDE.md"])
    for values in managed_settings(env):
        for origins in everywhere:
            yield from _moved_by(origins, values, None)


def _installation(origins: Origins) -> Iterator[Source]:
    yield UserFiles(origins)
    yield from (ProjectFolder(origins, folder) for folder in origins.folders)
    yield from _moved(origins, origins.root / "settings.json", None)


def _in_dot_folder(env: Env, folder: Path) -> list[Path]:
    try:
        names = sorted(filter(_NOTES.fullmatch, os.listdir(folder))) if env.allows(folder) else []
    except OSError:
        names = []
    return [folder / name for name in (*_CUSTOMISATIONS, *names)]


def _instructions(env: Env, folder: Path, paths: list[Path]) -> Iterator[Source]:
    if present := [path for path in paths if is_present(path)]:
        store = Store(AGENT, str(folder), "project", ["instructions"], [str(folder)])
        yield FolderSource(store, env, folder, _PROJECT_RULES, only=present, kind="instructions")


def _moved(origins: Origins, settings: Path, project: Path | None) -> Iterator[Source]:
    """The memory and the plans that a settings file sends elsewhere."""
    if origins.env.allows(settings):
        yield from _moved_by(origins, read_json(settings), project)


def _moved_by(origins: Origins, values: dict[str, Any], project: Path | None) -> Iterator[Source]:
    env = origins.env
    for name in (CLAUDE_CODE.memory_setting, "plansDirectory"):
        if not isinstance(value := values.get(name), str) or not value.strip():
            continue
        is_relative = not os.path.isabs(env.rebase(value))
        bases = [str(project)] if project else origins.projects if is_relative else [""]
        for base in bases:
            folder = env.locate(os.path.normpath(Path(env.rebase(base), env.rebase(value))))
            if folder and is_folder(folder) and not Path(base or env.home).is_relative_to(folder):
                yield Memory(origins, folder, base, is_plans=name == "plansDirectory")
