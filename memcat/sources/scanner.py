"""The base class of scanners, and how they are loaded."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from memcat.env import Env
from memcat.model import Problem
from memcat.records import FAILURES, Source, as_problem

ENTRY_POINTS = "memcat.scanners"


@dataclass(frozen=True)
class StoreConfig:
    """One entry under `stores:` in the policy file."""

    name: str
    type: str
    options: Any = None  # an instance of the scanner's `options`
    # Keys come from the caller's variables, also when --home hides those from `Env`.
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    folder: Path = Path()  # of the policy file, for relative paths
    client: str | None = None  # all in its stores is this client's

    def path(self, env: Env, written: str) -> Path:
        return self.folder / env.expand(written)


class Scanner:
    """Knows one product. The name of its entry point is its `type:` in the policy file."""

    title: ClassVar[str] = ""
    systems: ClassVar[tuple[str, ...]] = ("linux", "macos", "windows")
    evidence: ClassVar[str] = "not stated"  # "real program", "stand-in", "published format"...
    automatic: ClassVar[bool] = True  # is called with no entry, to look in the default places
    beyond_home: ClassVar[bool] = False  # its automatic stores are not part of any home
    remote: ClassVar[bool] = False  # --local skips its entries
    options: ClassVar[type | None] = None  # a dataclass of the fields that an entry takes

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterable[Source | Problem]:
        return ()

    def discover_in(self, env: Env, project: Path) -> Iterable[Source | Problem]:
        """Stores inside a project. Called for each folder that any agent has worked in."""
        return ()


@cache
def load_scanners() -> tuple[dict[str, Scanner], list[Problem]]:
    """Every installed scanner by name, and a problem for each one that would not load."""
    from importlib.metadata import entry_points

    scanners, problems = {}, []
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            loaded = entry.load()
            scanner = loaded() if isinstance(loaded, type) else loaded
            if not isinstance(scanner, Scanner):
                raise TypeError
            scanners[entry.name] = scanner
        except FAILURES as error:
            problems.append(crash(entry.name, error))
    return scanners, problems


def crash(scanner: str, error: BaseException) -> Problem:
    cause = as_problem(error, None)
    reason = f"The scanner {scanner!r} stopped: {cause.reason}"
    return Problem(cause.code, None, None, reason, cause.next_step, cause.retryable)
