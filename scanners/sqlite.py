"""A SQLite file named in the policy file: the tables of a framework, or the user's own."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from memcat.plugin import (
    Env,
    FrameworkDatabase,
    NamedTable,
    Problem,
    Scanner,
    Source,
    Store,
    StoreConfig,
)


@dataclass
class Options:
    path: str
    tables: list[str | NamedTable] = field(default_factory=list)


class Sqlite(Scanner):
    title = "SQLite: LangGraph, Mem0 and named tables"
    evidence = "real library"
    automatic = False
    options = Options

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterable[Source | Problem]:
        if entry is None:
            return
        path = entry.path(env, entry.options.path)
        if not env.allows(path):
            return
        store = Store("sqlite", str(path), "pooled", ["memory"], name=entry.name)
        database = FrameworkDatabase(store, path, entry.options.tables)
        store.kinds = database.layouts.kinds or store.kinds
        yield database
