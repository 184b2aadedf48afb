"""Kimi Code, and the earlier Kimi CLI in ~/.kimi."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from memcat.plugin import (
    AgentFolder,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    Record,
    first_field,
    json_lines,
    paths_in,
    read_json,
    text_at,
)

_FIXED = ("id", "cwd", "workDir", "sessionId", "sessionDir", "agents.*.homedir")


def _listed(line: dict[str, Any]) -> Origin:
    return Origin(text_at(line, "workDir"), text_at(line, "sessionId"))


class Folder(AgentFolder):
    signed = True
    program = "kimi|kimi-code"
    rules = (
        Files("{credentials,oauth,mcp-oauth,*.token,.env,bin}", skip=True),
        Files("AGENTS.md", "instructions"),
        Files("{skills,agents}", "skill"),
        Files("config.toml", follow=True),
        Files("{cache/query-store,search-index}", fragments=True),
        Files("session_index.jsonl", "transcript", fixed=_FIXED),
        Files("sessions/.index-dirty"),
        Files("sessions", "transcript", fixed=_FIXED, single=True),
        Files("user-history", "transcript"),
    )

    def read_conversations(self) -> Iterator[Origin]:
        yield from (_listed(line) for _, _, line in json_lines(self.base / "session_index.jsonl"))
        for state in paths_in(self.base, "sessions/*/*/state.json"):
            if project := first_field(state, "cwd"):
                yield Origin(project, state.parent.name)

    def projects(self) -> Iterator[str]:
        yield from super().projects()
        earlier = read_json(self.base / "kimi.json").get("work_dirs")
        if isinstance(earlier, list):
            yield from (text_at(folder, "path") for folder in earlier)

    @cached_property
    def _by_hash(self) -> dict[str, str]:
        """Prompts, and the earlier program's sessions, lie under a hash of the path."""
        return {
            hashlib.md5(path.encode(errors="replace"), usedforsecurity=False).hexdigest(): path
            for path in self.projects()
        }

    def origin(self, entry: Entry) -> Origin:
        _, key, session, *_ = *entry.name.split("/"), "", ""
        if project := self._by_hash.get(key.partition(".")[0]):
            return Origin(project, session)
        return super().origin(entry)

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if entry.name == "session_index.jsonl":
            self.split_lines(record, _listed)


class KimiCode(LocalScanner):
    title = "Kimi Code"
    agent = "kimi-code"
    evidence = "real program"
    folder = Folder
    in_project = (
        Files(".kimi-code/AGENTS.md", "instructions"),
        Files(".kimi-code/skills", "skill"),
    )

    def folders(self, env: Env) -> Iterable[Path | None]:
        moved = map(env.variable, ("KIMI_CODE_HOME", "KIMI_SHARE_DIR"))
        return [*moved, env.home / ".kimi-code", env.home / ".kimi"]
