"""A store's objects by name, with writes that fail if someone else got there first."""

from __future__ import annotations

import base64
import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from time import monotonic
from typing import Any, Protocol, cast

from memcat.records import SourceError
from memcat.sources.http import paged
from memcat.sources.scanner import StoreConfig, load_scanners

LEASE = ".memcat/lease"
ERASURE = ".memcat/erasure"  # the s3 connector rewrites it whenever it erases someone here
_ABSENT = ("NoSuchKey", "404")
_OVERTAKEN = ("PreconditionFailed", "ConditionalRequestConflict", *_ABSENT)


class Place(Protocol):
    """Its errors are `SourceError`s, with an `aws_code` if the server answered."""

    prefix: str

    def call(self, operation: str, **parameters: Any) -> Any: ...

    def fetch(self, key: str) -> tuple[dict[str, Any], bytes]: ...


class S3Scanner(Protocol):
    options: Callable[..., Any]

    def place(self, entry: StoreConfig) -> Place: ...

    def temporary_keys(
        self, entry: StoreConfig, policy: str, session: str, seconds: int
    ) -> dict[str, Any]: ...


def s3_scanner() -> S3Scanner:
    return cast(S3Scanner, load_scanners()[0]["s3"])


def folder_of(entry: StoreConfig) -> tuple[str, str]:
    """An `s3` entry's bucket, and its prefix as a folder."""
    bucket, _, prefix = entry.options.url.strip().removeprefix("s3://").partition("/")
    return bucket, prefix and prefix.removesuffix("/") + "/"


@dataclass(frozen=True)
class Stored:
    data: bytes
    etag: str
    modified: float  # of the file that it was made from
    age: float  # seconds since it was written, by the server's clock alone
    version: str | None


class Overtaken(Exception):
    """The object is not the one that the write was based on."""


class Bucket:
    def __init__(self, connect: Callable[[], tuple[StoreConfig, float]]) -> None:
        """`connect` gives an entry, and the seconds after which it must be asked again."""
        self._connect, self._lock = connect, threading.Lock()
        self._renew()

    def _renew(self) -> None:
        entry, seconds = self._connect()
        self._place, self._due = s3_scanner().place(entry), monotonic() + seconds
        name, self._folder = folder_of(entry)
        self.url = f"s3://{name}/{self._folder}"

    @property
    def place(self) -> Place:
        with self._lock:
            if monotonic() > self._due:
                self._due = monotonic() + 10  # the old keys last through a short outage
                with suppress(SourceError):
                    self._renew()
            return self._place

    def listing(self, folder: str) -> dict[str, str]:
        """The ETag of each object, by its name inside the folder."""
        prefix = self._folder + folder

        def fetch(token: str | None) -> tuple[list[Any], str | None]:
            more = {"ContinuationToken": token} if token else {}
            page = self.place.call("list_objects_v2", Prefix=prefix, **more)
            return page.get("Contents", []), page.get("NextContinuationToken")

        entries: Iterator[Any] = paged(fetch)
        return {entry["Key"].removeprefix(prefix): entry["ETag"] for entry in entries}

    def get(self, name: str) -> Stored | None:
        try:
            reply, data = self.place.fetch(self._folder + name)
        except SourceError as error:
            if getattr(error, "aws_code", "") in _ABSENT:
                return None
            raise
        written = modified = reply["LastModified"].timestamp()
        with suppress(KeyError, ValueError):
            modified = float(int(reply["Metadata"]["mtime"]) / 1000)
        now = written
        with suppress(KeyError, ValueError):
            date = reply["ResponseMetadata"]["HTTPHeaders"]["date"]
            now = parsedate_to_datetime(date).timestamp()
        return Stored(data, reply["ETag"], modified, now - written, reply.get("VersionId"))

    def put(self, name: str, data: bytes, over: str | None, modified: float) -> Stored:
        """Write if the object has the ETag `over`, or with None if there is no object."""
        digest = hashlib.md5(data, usedforsecurity=False).digest()
        try:
            reply = self.place.call(
                "put_object",
                Key=self._folder + name,
                Body=data,
                ContentMD5=base64.b64encode(digest).decode(),
                Metadata={"mtime": str(round(modified * 1000))},
                **({"IfMatch": over} if over else {"IfNoneMatch": "*"}),
            )
        except SourceError as error:
            if getattr(error, "aws_code", "") in _OVERTAKEN:
                raise Overtaken from None
            raise
        return Stored(data, reply["ETag"], modified, 0, reply.get("VersionId"))

    def delete(self, name: str, version: str | None = None) -> None:
        which = {"VersionId": version} if version else {}
        self.place.call("delete_object", Key=self._folder + name, **which)

    def erasure(self) -> str:
        """A value that changes whenever someone is erased from the store; empty before that."""
        stored = self.get(ERASURE)
        return stored.etag if stored else ""
