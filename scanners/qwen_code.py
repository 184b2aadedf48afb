"""Qwen Code."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePath

from memcat.plugin import (
    AgentFolder,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    first_field,
    paths_in,
    project_slug,
)

_FIXED = ("cwd", "sessionId", "uuid", "parentUuid")


class Folder(AgentFolder):
    signed = True
    program = "qwen"
    rules = (
        Files("{*oauth*.json,*credentials*.json,.env,bin,tmp/bin}", skip=True),
        Files("QWEN.md", "memory", summary=True),
        Files("{memories,projects/*/memory}", "memory"),
        Files("{rules,output-language.md}", "instructions"),
        Files("{skills,commands,agents,extensions}", "skill"),
        Files("settings.json", follow=True),
        Files("history/*/.git", editing="whole"),
        Files("file-history", editing="whole"),
        Files("tmp/*/{logs.json,shell_history}", "transcript"),
        Files(
            "{projects/*/{chats,subagents},tmp/*/{chats,checkpoint*},plans,todos}",
            "transcript",
            fixed=_FIXED,
            single=True,
        ),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for file in paths_in(self.base, "projects/*/chats/*.jsonl"):
            yield Origin(first_field(file, "cwd"), file.stem)

    @cached_property
    def _by_folder(self) -> dict[str, Origin]:
        """A project's folders have its slug or its hash for a name. Memory is its repository's."""
        worked_in = sorted(set(filter(None, self.projects())))
        above = [str(parent) for path in worked_in for parent in PurePath(path).parents]
        found = {}
        for path in (*above, *worked_in):
            digest = hashlib.sha256(path.encode(errors="replace")).hexdigest()
            found[digest] = found[project_slug(path)] = Origin(path)
        return found

    def origin(self, entry: Entry) -> Origin:
        own, folder = super().origin(entry), entry.name.partition("/")[2].partition("/")[0]
        return own if own.project else self._by_folder.get(folder, own)


class QwenCode(LocalScanner):
    title = "Qwen Code"
    agent = "qwen-code"
    evidence = "real program"
    folder = Folder
    in_project = (
        *(Files(name, "instructions") for name in ("QWEN.md", ".qwen/rules")),
        *(Files(f".qwen/{name}", "memory") for name in ("memory", "team-memory")),
        *(Files(f".qwen/{name}", "skill") for name in ("skills", "commands", "agents")),
    )

    def folders(self, env: Env) -> Iterator[Path | None]:
        yield env.home / ".qwen"
        yield from map(env.variable, ("QWEN_HOME", "QWEN_RUNTIME_DIR", "QWEN_CODE_MEMORY_BASE_DIR"))
