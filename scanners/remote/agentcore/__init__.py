"""AWS Bedrock AgentCore Memory: a store for each memory resource of a region."""

from __future__ import annotations

from collections.abc import Iterable

from memcat.plugin import AccountScanner, Env, Source, StoreConfig

from .region import AgentCoreOptions, Region


class AgentCore(AccountScanner):
    title = "AWS Bedrock AgentCore Memory"
    evidence = "stand-in"
    options = AgentCoreOptions

    def stores(self, env: Env, entry: StoreConfig) -> Iterable[Source]:
        from .memory import Memory  # late, since every command loads every scanner

        region = Region(entry)
        found = entry.options.memories or [
            memory["id"] for memory in region.rows("list_memories", "memories", maxResults=50)
        ]
        for memory_id in dict.fromkeys(found):
            yield Memory(entry, region, memory_id)
