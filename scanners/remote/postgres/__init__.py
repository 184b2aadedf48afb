"""Postgres: LangGraph, Mem0 on pgvector, Lakebase, and tables that the policy file names."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import AccountScanner, Env, Problem, Source, StoreConfig, needing_extra

from .options import Options


class Postgres(AccountScanner):
    title = "Postgres: LangGraph, Mem0 and named tables"
    evidence = "real server and libraries"
    options = Options

    def stores(self, env: Env, entry: StoreConfig) -> Iterator[Source | Problem]:
        with needing_extra("postgres", "psycopg"):
            from .discovery import discover

        yield from discover(env, entry)
