"""Redis and Valkey: every key, and the files in which the server keeps deleted ones."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import AccountScanner, Env, Source, StoreConfig, needing_extra

from .options import Options


class Redis(AccountScanner):
    title = "Redis"
    evidence = "real server and libraries"
    options = Options

    def stores(self, env: Env, entry: StoreConfig) -> Iterator[Source]:
        with needing_extra("redis", "redis"):
            from .source import RedisServer

        yield RedisServer(env, entry)
