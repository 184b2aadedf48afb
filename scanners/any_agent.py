"""The folder of an agent that has no scanner of its own, once the policy file names it."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import (
    AnyAgentFolder,
    Env,
    PathOption,
    Scanner,
    Source,
    SourceError,
    StoreConfig,
    configured_path,
)


class AnyAgent(Scanner):
    title = "Any other agent's folder"
    evidence = "real files"
    automatic = False
    options = PathOption

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source]:
        assert entry is not None
        path = configured_path(env, entry)
        if env.home.is_relative_to(path):
            reason = f"{path} holds the whole home folder, whose files are not all memory."
            raise SourceError("too-wide", reason, "Set `path` to the agent's own folder.")
        yield AnyAgentFolder("agent", env, path)
