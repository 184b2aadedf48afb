"""Gemini CLI: a store for each project, and one for the rest of ~/.gemini."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    Record,
    Source,
    epoch,
    paths_in,
    read_json,
    read_text,
    text_at,
)


class UserFolder(AgentFolder):
    rules = (
        Files("{*oauth*.json,google_accounts.json,gemini-credentials.json,.env}", skip=True),
        Files("{tmp/bin,antigravity-browser-profile,antigravity*/bin}", skip=True),
        Files("GEMINI.md", "memory", summary=True),
        Files("{skills,commands,agents,extensions}", "skill"),
        Files(
            "{projects.json,trustedFolders.json,*/*/.project_root}", fixed=("",), fixed_name=True
        ),
        Files("settings.json", follow=True),
        Files("antigravity*/**/*.pb", "transcript", unreadable="Antigravity encrypts it."),
        Files("{antigravity*/brain,gemini-client-error-*.json}", "transcript", single=True),
    )


class ProjectFolder(AgentFolder):
    signed = True
    program = "gemini|gemini-cli/dist/index"
    rules = (
        Files("*/.git", editing="whole"),
        Files("**/{.project_root,.gitconfig*,.gitignore}", fixed=("",), fixed_name=True),
        Files("memory", "memory"),
        Files("chats", "transcript", fixed=("sessionId", "projectHash", "id"), single=True),
        Files("{checkpoint*,tool-outputs,plans}", "transcript", single=True),
        Files("{logs.json,shell_history}", "transcript"),
    )

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if entry.name == "logs.json":
            self.split_array(record, lambda line: Origin(modified=epoch(line.get("timestamp"))))


class GeminiCli(LocalScanner):
    title = "Gemini CLI"
    agent = "gemini-cli"
    evidence = "real program"
    in_project = (
        Files("GEMINI.md", "instructions"),
        *(Files(f".gemini/{name}", "skill") for name in ("skills", "commands", "agents")),
    )

    def folders(self, env: Env) -> Iterable[Path | None]:
        homes = (env.variable("GEMINI_CLI_HOME"), env.home, env.home / ".cache")
        return [home / ".gemini" for home in homes if home]

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        # A request that fails may be dumped whole into the temp folder.
        pattern = "gemini-client-error-*.json"
        dumps = [d for temp in env.temp_folders for d in temp.glob(pattern) if _is_mine(d, root)]
        yield UserFolder(self.agent, env, root, only=[root, *dumps])
        registry = read_json(root / "projects.json").get("projects")
        known = registry if isinstance(registry, dict) else {}
        paths = {text_at(known, path): path for path in known}
        paths |= {hashlib.sha256(path.encode(errors="replace")).hexdigest(): path for path in known}
        slugs = {path.name for name in ("tmp", "history") for path in paths_in(root, f"{name}/*/")}
        for slug in sorted(slugs - {"bin"}):
            base, history = root / "tmp" / slug, root / "history" / slug
            if env.allows(base):
                project = paths.get(slug) or read_text(base / ".project_root").strip()
                yield ProjectFolder(self.agent, env, base, project, [base, history])


def _is_mine(file: Path, root: Path) -> bool:
    with suppress(OSError):
        return not file.is_symlink() and os.stat(file).st_uid == os.stat(root).st_uid
    return False
