"""A prefix in a bucket, and all that can be listed there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from memcat.plugin import AwsError, SourceError, aws_errors, epoch, paged

UNSUPPORTED = ("NotImplemented", "MethodNotAllowed", "UnsupportedOperation", "XNotImplemented")
RUN_LEASE, RUN_ERASURE = ".memcat/lease", ".memcat/erasure"  # they hold no memory


@dataclass(frozen=True, slots=True)
class Item:
    kind: Literal["object", "marker", "upload"]
    key: str
    id: str | None  # of the version or upload; None where the server has no versions
    modified: float | None
    latest: bool = False
    size: int = 0
    etag: str = ""

    @property
    def address(self) -> dict[str, str]:
        return {"Key": self.key, **({"VersionId": self.id} if self.id else {})}


@dataclass
class Place:
    client: Any
    bucket: str
    prefix: str
    versions_error: AwsError | None = None  # why only current objects are listed
    run_folders: set[str] = field(default_factory=set)  # those that `memcat run` works in

    def call(self, operation: str, **parameters: Any) -> Any:
        with aws_errors(operation.replace("_", " ")):
            return getattr(self.client, operation)(Bucket=self.bucket, **parameters)

    def holds(self, key: str) -> bool:
        """`support` means that object or that folder, never `support-old/`."""
        return key == self.prefix or key.startswith(self.folder)

    @property
    def folder(self) -> str:
        return self.prefix and self.prefix.removesuffix("/") + "/"

    def items(self) -> Iterator[Item]:
        for item in self._versions(self.prefix):
            folder, mark, _ = item.key.rpartition(".memcat/")
            if mark and item.key.removeprefix(folder) in (RUN_LEASE, RUN_ERASURE):
                self.run_folders.add(folder)
            elif self.holds(item.key):
                yield item

    def fetch(self, key: str) -> tuple[dict[str, Any], bytes]:
        """The reply to a GET, and its whole body."""
        reply = self.call("get_object", Key=key)
        with closing(reply["Body"]) as body, aws_errors("read an object"):
            return reply, body.read()

    def versions_of(self, key: str) -> list[Item]:
        return list(takewhile(lambda item: item.key == key, self._versions(key)))

    def uploads(self) -> Iterator[Item]:
        markers = {"KeyMarker": "NextKeyMarker", "UploadIdMarker": "NextUploadIdMarker"}
        # MinIO takes a prefix for a whole key, and would list nothing.
        for page in self._pages("list_multipart_uploads", "", markers):
            for upload in page.get("Uploads", ()):
                if self.holds(upload["Key"]):
                    started = epoch(upload.get("Initiated"))
                    yield Item("upload", upload["Key"], upload["UploadId"], started)

    def _versions(self, prefix: str) -> Iterator[Item]:
        markers = {"KeyMarker": "NextKeyMarker", "VersionIdMarker": "NextVersionIdMarker"}
        started = False
        pages = () if self.versions_error else self._pages("list_object_versions", prefix, markers)
        try:
            for page in pages:
                started = True
                items = [_item("object", entry) for entry in page.get("Versions", ())]
                items += [_item("marker", entry) for entry in page.get("DeleteMarkers", ())]
                yield from sorted(items, key=lambda item: item.key)
        except AwsError as error:
            if started or error.aws_code not in (*UNSUPPORTED, "AccessDenied"):
                raise
            self.versions_error = error
        if not started:
            markers = {"ContinuationToken": "NextContinuationToken"}
            for page in self._pages("list_objects_v2", prefix, markers):
                yield from (_item("object", entry) for entry in page.get("Contents", ()))

    def _pages(self, operation: str, prefix: str, markers: dict[str, str]) -> Iterator[Any]:
        def fetch(token: tuple[tuple[str, str], ...] | None) -> tuple[list[Any], Any]:
            page = self.call(operation, Prefix=prefix, **dict(token or ()))
            following = tuple((ask, page[told]) for ask, told in markers.items() if page.get(told))
            if page.get("IsTruncated") and not following:
                reason = "The server cut a listing short and did not say where it goes on."
                raise SourceError("malformed", reason, "Run again later.", True)
            return [page], following if page.get("IsTruncated") else None

        return paged(fetch)


def _item(kind: Literal["object", "marker"], entry: dict[str, Any]) -> Item:
    return Item(
        kind,
        entry["Key"],
        entry.get("VersionId"),
        epoch(entry.get("LastModified")),
        entry.get("IsLatest", True),
        entry.get("Size", 0),
        entry.get("ETag", ""),
    )
