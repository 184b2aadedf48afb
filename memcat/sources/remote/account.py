"""An entry of the policy file is an account, with any number of stores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memcat.env import Env
from memcat.model import Kind, Problem, Store
from memcat.records import Hint, Source, SourceError
from memcat.sources.scanner import Scanner, StoreConfig


class AccountScanner(Scanner):
    """Looks nowhere by itself."""

    automatic = False
    remote = True

    def stores(self, env: Env, entry: StoreConfig) -> Iterable[Source | Problem]:
        """A `SourceError` from here becomes a store that failed."""
        raise NotImplementedError

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterable[Source | Problem]:
        if entry is None:
            return
        try:
            yield from self.stores(env, entry)
        except SourceError as error:
            yield Unavailable(entry, error)


@contextmanager
def needing_extra(extra: str, library: str) -> Iterator[None]:
    """Around the late imports of a library that only one of memcat's extras installs."""
    try:
        yield
    except ImportError:
        reason = f"This connector needs {library}, which is not installed."
        raise SourceError("missing-extra", reason, f"pip install 'agent-memcat[{extra}]'") from None


class Unavailable(Source):
    """Stands for an account whose stores could not be listed, so the receipt shows it failed."""

    def __init__(self, entry: StoreConfig, error: SourceError, part: str = "") -> None:
        super().__init__(account_store(entry, f"{entry.type}:{entry.name}{part}", []))
        self._error = error

    def measure(self) -> Iterable[Problem]:
        return [self._error.problem(self.store.id)]

    def records(self, hint: Hint) -> Iterator[Problem]:
        yield self._error.problem(self.store.id)


def account_store(entry: StoreConfig, location: str, kinds: list[Kind]) -> Store:
    return Store(
        entry.type, location, "team", kinds, name=entry.name, remote=True, items=None, bytes=None
    )


def check_positive(options: object, *names: str) -> None:
    for name in names:
        value = getattr(options, name)
        if value is not None and not 0 < value < float("inf"):
            raise ValueError(f"`{name}` must be a number above 0")
