"""What one discovery has found."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from memcat.model import Problem, Skipped, Store
from memcat.records import FAILURES, Source


@dataclass
class Inventory:
    sources: list[Source] = field(default_factory=list)
    failed: list[Store] = field(default_factory=list)  # entries whose stores could not be listed
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def stores(self) -> list[Store]:
        return [*(source.store for source in self.sources), *self.failed]

    def leave_out(self, ids: Collection[str]) -> None:
        Inventory([source for source in self.sources if source.store.id in ids]).close()
        self.sources = [source for source in self.sources if source.store.id not in ids]
        self.failed = [store for store in self.failed if store.id not in ids]
        self.problems = [problem for problem in self.problems if problem.store not in ids]

    def close(self) -> None:
        for source in self.sources:
            with suppress(*FAILURES):
                source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
