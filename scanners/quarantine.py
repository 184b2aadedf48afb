"""The notes and skills that `memcat quarantine` has taken away from the agents."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    Entry,
    Env,
    Files,
    FolderSource,
    Record,
    Scanner,
    Source,
    Store,
    StoreConfig,
    paths_in,
    read_json,
)

_RULES = (
    Files("*/origin.json", fixed_name=True),
    Files("*/passages", "memory", summary=True, fixed_name=True),
    Files("*/files", "memory"),
)


class Quarantined(FolderSource):
    def describe(self, record: Record, entry: Entry) -> None:
        record.projects = tuple(_projects(self.base / entry.name.partition("/")[0]))


class Quarantine(Scanner):
    title = "memcat's quarantine"
    evidence = "real program"

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source]:
        folder = (env.variable("MEMCAT_DATA_DIR") or env.own_folder("data")) / "quarantine"
        if items := paths_in(folder):
            projects = sorted({project for item in items for project in _projects(item)})
            store = Store("quarantine", str(folder), "pooled", ["memory"], projects)
            store.notes.append("No agent reads it. `memcat quarantine list` shows what it holds.")
            yield Quarantined(store, env, folder, _RULES)


def _projects(item: Path) -> list[str]:
    return [str(project) for project in read_json(item / "origin.json").get("projects") or ()]
