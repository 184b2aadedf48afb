"""Temporal: the history of every run in each namespace."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import Env, Problem, Scanner, Source, SourceError, StoreConfig

from .options import Options


class Temporal(Scanner):
    title = "Temporal workflow histories"
    evidence = "real server"
    automatic = False
    remote = True
    options = Options

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source | Problem]:
        if entry is None:
            return
        try:
            import temporalio  # noqa: F401
        except ImportError:
            reason = "The temporal connector needs temporalio, which is not installed."
            step = "pip install 'agent-memcat[temporal]'"
            raise SourceError("missing-extra", reason, step) from None
        from .source import namespaces

        yield from namespaces(env, entry)
