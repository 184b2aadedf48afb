"""A LanceDB folder named in the policy file. Each of its tables is a store."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import (
    Env,
    LanceTable,
    PathOption,
    Scanner,
    Source,
    SourceError,
    Store,
    StoreConfig,
    configured_path,
    is_lance_table,
    paths_in,
)


class LanceDb(Scanner):
    title = "LanceDB"
    evidence = "real library"
    automatic = False
    options = PathOption

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source]:
        assert entry is not None
        path = configured_path(env, entry)
        if not env.allows(path):
            return
        tables = [each for each in (path, *paths_in(path, "*.lance")) if is_lance_table(str(each))]
        if not tables:
            step = "Set `path` to the folder that `lancedb.connect` was given."
            raise SourceError("misconfigured", f"{path} holds no Lance table.", step)
        for table in tables:
            yield LanceTable(Store("lancedb", str(table), "pooled", ["memory"]), table)
