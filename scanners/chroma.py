"""The folder of a Chroma `PersistentClient` or server, named in the policy file."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import (
    CHROMA_FILE,
    ChromaDatabase,
    Env,
    PathOption,
    Scanner,
    Source,
    SourceError,
    Store,
    StoreConfig,
    configured_path,
    is_file,
)


class Chroma(Scanner):
    title = "Chroma"
    evidence = "real library"
    automatic = False
    options = PathOption

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source]:
        assert entry is not None
        path = configured_path(env, entry)
        file = path if path.name == CHROMA_FILE else path / CHROMA_FILE
        if not env.allows(file):
            return
        if not is_file(file):
            step = "Set `path` to the folder that Chroma was given."
            raise SourceError("misconfigured", f"{path} holds no {CHROMA_FILE}.", step)
        database = ChromaDatabase(Store("chroma", str(file.parent), "pooled", ["memory"]), file)
        database.roots = database.files()
        yield database
