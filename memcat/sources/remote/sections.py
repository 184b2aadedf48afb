"""An account with several kinds of data, of which a key may reach only some."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar

from memcat.model import Limit, Problem
from memcat.records import Account
from memcat.sources.http import HttpClient, HttpError
from memcat.sources.remote.account import account_store
from memcat.sources.remote.api import JsonObject, own_identifiers
from memcat.sources.remote.items import Item
from memcat.sources.remote.vendor import VendorSource
from memcat.sources.scanner import StoreConfig

Found = Item | Problem | Limit

_CLOSED = (400, 403, 404)  # the key or the plan lacks that API


class ProjectSource(VendorSource):
    """One store for all that a key reaches."""

    largest_file: ClassVar[int] = 32 << 20  # a file is downloaded into memory

    def __init__(self, entry: StoreConfig, http: HttpClient) -> None:
        store = account_store(entry, f"{http.address}#{entry.name}", ["memory", "transcript"])
        super().__init__(store, entry.options.wait_seconds)
        self._http = http

    def sections(
        self, listings: Mapping[str, Callable[[], Iterable[Found]]], skip: Collection[str]
    ) -> Iterator[Found]:
        """A section that the vendor refuses is a problem, and the others are still searched."""
        for name, listing in listings.items():
            if name in skip:
                yield self.limit("skipped", f"The policy file skips {self.vendor}'s {name}.")
                continue
            try:
                yield from listing()
            except HttpError as error:
                if error.status not in _CLOSED:
                    raise
                step = f"{error.next_step} If you keep none, add `skip: [{name}]` to the entry."
                yield self.problem(error.code, name, error.reason, step)

    def unread_files(self, count: int) -> Iterator[Limit]:
        if count:
            reason = (
                f"Only the names of {count:,} file(s) were searched: {self.vendor} does not hand "
                f"out their content, or it is over {self.largest_file >> 20} MB."
            )
            yield self.limit("unread-files", reason)

    def close(self) -> None:
        self._http.close()


@contextmanager
def unless_closed() -> Iterator[None]:
    """Around a first look at a section, whose own listing will report the refusal."""
    try:
        yield
    except HttpError as error:
        if error.status not in _CLOSED:
            raise


def container_account(row: JsonObject) -> Account:
    """A memory or vector store is one user's if its labels say so, or if its name is their id."""
    name = row.get("name") or ""
    as_id = () if " " in name else (name,)
    return Account(row["id"], (*own_identifiers(row.get("metadata")), *filter(None, as_id)), name)


def check_skipped(skip: Collection[str], sections: Collection[str]) -> None:
    if not set(skip) <= set(sections):
        raise ValueError(f"`skip` takes a list of {', '.join(sections)}")
