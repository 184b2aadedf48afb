"""Postgres: LangGraph, Mem0 on pgvector, Lakebase, and tables that the policy file names."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import Env, Problem, Scanner, Source, SourceError, StoreConfig

from .options import Options


class Postgres(Scanner):
    title = "Postgres: LangGraph, Mem0 and named tables"
    evidence = "real server and libraries"
    automatic = False
    remote = True
    options = Options

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source | Problem]:
        if entry is None:
            return
        try:
            import psycopg  # noqa: F401
        except ImportError:
            reason = "The postgres connector needs psycopg, which is not installed."
            step = "pip install 'agent-memcat[postgres]'"
            raise SourceError("missing-extra", reason, step) from None
        from .discovery import discover

        yield from discover(env, entry)
