"""An entry of the policy file is an account, with any number of stores."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memcat.env import Env
from memcat.model import Kind, Limit, Problem, Store
from memcat.records import Hint, Source, SourceError
from memcat.sources.scanner import Scanner, StoreConfig

_PASSWORD = re.compile(r"://[^/@:]*:[^/@]+@|(?:^|[?&\s])password\s*=")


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
            found = iter(self.stores(env, entry))
            yield next(found, None) or _Empty(entry)
            yield from found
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


class _Empty(Source):
    """Stands for an account without stores, which is also how a wrong region or key looks."""

    def __init__(self, entry: StoreConfig) -> None:
        super().__init__(account_store(entry, f"{entry.type}:{entry.name}", []))
        self._reason = f"The account {entry.name} has no stores. If it should, check its entry."

    def measure(self) -> Iterable[Problem]:
        self.store.notes.append(self._reason)
        return []

    def records(self, hint: Hint) -> Iterator[Limit]:
        yield Limit("no-stores", self._reason, self.store.id)


def url_and_password(entry: StoreConfig, example: str) -> tuple[str, str | None]:
    """From an entry's `url` or `url_env`, and its `password_env`."""
    options = entry.options
    url = _variable(entry, options.url_env) if options.url_env else options.url
    if not url:
        step = f"Add `url: {example}`, or `url_env`."
        raise SourceError("misconfigured", "The entry has no address.", step)
    if not options.url_env and _PASSWORD.search(url):
        step = "Put it in a variable, and name that in `password_env`."
        raise SourceError("misconfigured", "The policy file holds a password.", step)
    return url, _variable(entry, options.password_env) if options.password_env else None


def _variable(entry: StoreConfig, name: str) -> str:
    if value := entry.variables.get(name):
        return value
    raise SourceError("missing-key", f"The variable {name} is not set.", "Set it and run again.")


def account_store(entry: StoreConfig, location: str, kinds: list[Kind]) -> Store:
    return Store(
        entry.type, location, "team", kinds, name=entry.name, remote=True, items=None, bytes=None
    )


def check_positive(options: object, *names: str) -> None:
    for name in names:
        value = getattr(options, name)
        if value is not None and not 0 < value < float("inf"):
            raise ValueError(f"`{name}` must be a number above 0")
