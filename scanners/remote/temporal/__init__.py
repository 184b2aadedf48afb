"""Temporal: the history of every run in each namespace."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import AccountScanner, Env, Problem, Source, StoreConfig, needing_extra

from .options import Options


class Temporal(AccountScanner):
    title = "Temporal workflow histories"
    evidence = "real server"
    options = Options

    def stores(self, env: Env, entry: StoreConfig) -> Iterator[Source | Problem]:
        with needing_extra("temporal", "temporalio"):
            from .source import namespaces

        yield from namespaces(env, entry)
