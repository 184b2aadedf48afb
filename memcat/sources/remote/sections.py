"""An account with several kinds of data, of which a key may reach only some."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

from memcat.model import Limit, Problem
from memcat.records import Account
from memcat.sources.http import HttpError
from memcat.sources.remote.api import (
    ApiOptions,
    JsonObject,
    Resources,
    api_address,
    api_client,
    own_identifiers,
)
from memcat.sources.remote.items import Item
from memcat.sources.remote.project import ProjectSource
from memcat.sources.scanner import StoreConfig

Found = Item | Problem | Limit

_CLOSED = (400, 403, 404)  # the key or the plan lacks that API


@dataclass(kw_only=True)
class SectionOptions(ApiOptions):
    sections: ClassVar[tuple[str, ...]]

    requests_per_second: float = 10
    skip: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not set(self.skip) <= set(self.sections):
            raise ValueError(f"`skip` takes a list of {', '.join(self.sections)}")


class SectionedSource(ProjectSource):
    """The entry's options are `SectionOptions`."""

    largest_file: ClassVar[int] = 32 << 20  # a file is downloaded into memory

    def __init__(self, entry: StoreConfig, usual_address: str) -> None:
        address = api_address(entry.options.endpoint_url or usual_address, "/v1")
        super().__init__(entry, api_client(entry, self.vendor, address, "Bearer"))
        self._skip: list[str] = entry.options.skip
        self._unread: set[str] = set()

    def api(self, name: str) -> Resources:
        """The API that has this resource, since each section has its own headers and paging."""
        raise NotImplementedError

    def call(self, method: str, name: str, **request: Any) -> JsonObject:
        return self.api(name).call(method, name, **request)

    def rows(self, name: str, **request: Any) -> Iterator[JsonObject]:
        return self.api(name).rows(name, **request)

    def download(
        self, file: str, size: int | None, absent: tuple[int, ...] = (404,)
    ) -> bytes | None:
        """A limit counts the files that gave None. Without a size, none is to be had."""
        content = None
        if size is not None and size <= self.largest_file:
            content = self.api(file).content(f"{file}/content", absent)
        if content is None:
            self._unread.add(file)
        return content

    def sections(self, **listings: Callable[[], Iterable[Found]]) -> Iterator[Found]:
        """A section that the vendor refuses is a problem, and the others are still searched."""
        for name, listing in listings.items():
            if name in self._skip:
                yield self.limit("skipped", f"The policy file skips {self.vendor}'s {name}.")
                continue
            try:
                yield from listing()
            except HttpError as error:
                if error.status not in _CLOSED:
                    raise
                step = f"{error.next_step} If you keep none, add `skip: [{name}]` to the entry."
                yield self.problem(error.code, name, error.reason, step)
        if self._unread:
            reason = (
                f"Only the names of {len(self._unread):,} file(s) were searched: {self.vendor} "
                f"does not hand out their content, or it is over {self.largest_file >> 20} MB."
            )
            yield self.limit("unread-files", reason)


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
