"""Codex: one pool of memory and conversations for all projects, with instructions and skills."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    CODEX,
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
    is_folder,
    is_present,
    is_users_own,
    nested_files,
    paths_in,
    rest_of_agent_folder,
)

from .conversations import Conversations
from .memory import Memory
from .pictures import PASTED, PastedPictures
from .threads import AGENT, Threads, moved_folder

_MARKS = (*CODEX.conversation_folders, *CODEX.memory_folders, "history.jsonl", "AGENTS.md")
_INSTRUCTIONS = CODEX.instruction_files
_RULES = (
    Files("**/{.git,node_modules,skills/.system}", skip=True),
    Files("**/{skills,prompts}{,/*,/*/*}", "skill", follow=True),
    Files("**/AGENTS{,.override}.md", "instructions", follow=True),
    Files("rules{,/*}", "instructions", follow=True),
)


class Codex(Scanner):
    title = "Codex"
    evidence = "real program"
    options = PathOption

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source]:
        roots = config_folders(env, CODEX.variable, CODEX.program, _MARKS)
        for root in [configured_path(env, entry)] if entry else roots:
            yield from _installation(env, root, env.variable("CODEX_SQLITE_HOME"))
        if not entry:
            shared = env.home / ".agents"
            paths = [shared / "skills", shared / "AGENTS.md"]
            yield from _customisations(env, shared, shared / "skills", paths)
            yield from _pictures(env, roots)

    def discover_in(self, env: Env, project: Path) -> Iterator[Source]:
        paths = [project / name for name in _INSTRUCTIONS if is_present(f"{project}/{name}")]
        for path in nested_files(env, project, (*_INSTRUCTIONS, ".agents", ".codex")):
            paths.append(path if path.name in _INSTRUCTIONS else path / "skills")
        own = [name for name in (CODEX.folder, ".agents") if is_present(f"{project}/{name}")]
        if own and project != env.home:
            if is_folder(project / ".codex/sessions"):  # run with CODEX_HOME=$PWD/.codex
                yield from _installation(env, project / ".codex")
            paths += [project / ".agents/skills", project / ".codex/skills"]
            if databases := moved_folder(env, project / ".codex/config.toml", "sqlite_home"):
                threads = Threads(
                    env, env.variable(CODEX.variable) or env.home / CODEX.folder, [databases]
                )
                yield from _present(Conversations(threads, databases), Memory(threads, databases))
        if present := [path for path in paths if is_present(path)]:
            store = Store(AGENT, str(project), "project", ["instructions"], [str(project)])
            yield FolderSource(store, env, project, _RULES, only=present, kind="instructions")
        for name in own:
            yield from rest_of_agent_folder(AGENT, env, project, project / name, paths)


def _installation(env: Env, root: Path, databases: Path | None = None) -> Iterator[Source]:
    moved = [moved_folder(env, root / "config.toml", "sqlite_home"), databases]
    threads = Threads(env, root, [root, *filter(None, moved)])
    yield from _present(Conversations(threads, root), Memory(threads, root))
    names = (*_INSTRUCTIONS, "instructions.md", "skills", "prompts", "rules")
    yield from _customisations(env, root, root / "AGENTS.md", [root / name for name in names])


def _pictures(env: Env, roots: list[Path]) -> Iterator[Source]:
    user = env.system.user_id()
    for temp in env.temp_folders:
        if files := [path for path in paths_in(temp, f"{PASTED}*") if is_users_own(path, user)]:
            yield PastedPictures(env, temp, files, [Threads(env, root, [root]) for root in roots])


def _customisations(env: Env, base: Path, location: Path, paths: list[Path]) -> Iterator[Source]:
    present = [path for path in paths if is_present(path)]
    store = Store(AGENT, str(location if location in present else base / "skills"), "user")
    source = FolderSource(store, env, base, _RULES, only=present, kind="instructions")
    # Codex installs skills of its own, which alone make no store.
    if any(path.name != "skills" or _has_own_skills(path) for path in present):
        yield source


def _has_own_skills(folder: Path) -> bool:
    try:
        return bool(set(os.listdir(folder)) - {".system"})
    except OSError:
        return True


def _present(*sources: FolderSource) -> Iterator[Source]:
    return (source for source in sources if source.exists())
