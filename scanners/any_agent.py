"""The folder of an agent that has no scanner of its own, once the policy file names it."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import (
    AnyAgentFolder,
    Env,
    PathOption,
    Scanner,
    Source,
    StoreConfig,
    configured_folder,
)


class AnyAgent(Scanner):
    title = "Any other agent's folder"
    evidence = "real files"
    automatic = False
    options = PathOption

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source]:
        assert entry is not None
        path = configured_folder(env, entry, "the agent's own folder")
        yield AnyAgentFolder("agent", env, path)
