"""Carrying out the changes to one key, without ever uncovering an older version."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from email.header import Header
from itertools import count
from posixpath import splitext
from typing import Any
from urllib.parse import quote, urlencode

from memcat.plugin import AwsError, Change, Problem, Result, SourceError, from_json, rewrite

from .place import UNSUPPORTED, Item, Place
from .reading import GONE, Download, lock_of

_OVERTAKEN = ("PreconditionFailed", "ConditionalRequestConflict")


def held(lock: str) -> SourceError:
    step = "Have the lock lifted, or wait until it ends, then run again."
    return SourceError("held", f"Object Lock keeps this version under {lock}.", step)


def _changed() -> SourceError:
    reason = "The object changed after it was read, so it was left alone."
    return SourceError("changed", reason, "Run again.", True)


def erase_key(place: Place, store: str, changes: Sequence[Change]) -> list[Result]:
    """The latest version goes last, as its going may turn an older one into the object."""
    results: list[Result] = []
    for change in sorted(changes, key=lambda change: change.record.key.item.latest):
        problem: Problem | None = None
        try:
            _apply(place, change)
        except SourceError as error:
            problem = error.problem(store, change.record.path)
        if problem:
            results.append(Result(change, "held" if problem.code == "held" else "failed", problem))
        else:
            results.append(Result(change, "erased"))
    return results


def _apply(place: Place, change: Change) -> None:
    item: Item = change.record.key.item
    if item.kind == "upload":
        _unless_gone(place, "abort_multipart_upload", Key=item.key, UploadId=item.id)
        return
    if not item.latest and item.id != "null":
        _delete(place, item)
        return
    versions = place.versions_of(item.key)
    now = next((version for version in versions if version.id == item.id), None)
    if now is None:
        return
    if (now.kind, now.etag) != (item.kind, item.etag):
        raise _changed()
    if not change.delete and now.latest and not change.rename:
        replaced = _put(place, change, item.key, IfMatch=item.etag)
        if replaced.get("VersionId", "null") != (item.id or "null"):
            _delete(place, item)
        return
    if not change.delete and now.latest:
        _put_renamed(place, change)
    older = [v for v in versions if v.kind == "object" and v is not now] if now.latest else []
    if older and item.kind == "marker":
        raise _hiding(place, older)
    if older:
        marker = place.call("delete_object", Key=item.key)
        if marker.get("VersionId", "null") == item.id:  # versions are suspended: it took our place
            return
    _delete(place, item)


def _hiding(place: Place, older: list[Item]) -> SourceError:
    reason = "This delete marker hides an older version that is still there, so it stays."
    code = "held" if any(_lock(place, version) for version in older) else "hides-version"
    return SourceError(code, reason, "Run again once that version can be deleted.")


def _delete(place: Place, item: Item) -> None:
    try:
        _unless_gone(place, "delete_object", **item.address)
    except AwsError as error:
        # A lock and a missing right are refused alike.
        if not error.retryable and (lock := _lock(place, item)):
            raise held(lock) from None
        raise


def _lock(place: Place, item: Item) -> str:
    with suppress(AwsError):
        return lock_of(place.call("head_object", **item.address))
    return ""


def _unless_gone(place: Place, operation: str, **parameters: Any) -> None:
    try:
        place.call(operation, **parameters)
    except AwsError as error:
        if error.aws_code not in GONE:
            raise


def _put_renamed(place: Place, change: Change) -> None:
    key = change.record.key.item.key.removesuffix(change.record.name) + str(change.rename)
    stem, suffix = splitext(key)
    names = (key if number == 1 else f"{stem}-{number}{suffix}" for number in count(1))
    _put(place, change, next(n for n in names if not place.versions_of(n)), IfNoneMatch="*")


def _put(place: Place, change: Change, key: str, **condition: str) -> dict[str, Any]:
    old: Download = change.record.key
    new = {part.field: rewrite(part, change.cuts) for part in change.record.parts}
    body = new["content"]
    request = {
        **old.headers,
        "Key": key,
        "Body": body,
        "ContentMD5": base64.b64encode(hashlib.md5(body, usedforsecurity=False).digest()).decode(),
        "Metadata": {
            _bare(name): value if value.isascii() else Header(value, "utf-8").encode(maxlinelen=0)
            for name, value in from_json(new.get("metadata", b"{}")).items()
        },
    }
    if old.tags:
        tags = {_bare(name): _bare(value) for name, value in from_json(new["tags"]).items()}
        request["Tagging"] = urlencode(tags, quote_via=quote)
    if old.disposition:
        request["ContentDisposition"] = new["disposition"].decode()
    try:
        return dict(place.call("put_object", **request, **condition))
    except AwsError as error:
        if error.aws_code in (*_OVERTAKEN, *GONE):
            raise _changed() from None
        if error.aws_code not in UNSUPPORTED:
            raise
    return dict(place.call("put_object", **request))  # the listing showed it unchanged just now


def _bare(text: str) -> str:
    """Tags and header names may not hold brackets."""
    return text.replace("[", "").replace("]", "")
