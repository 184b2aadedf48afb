"""Downloading one version of an object."""

from __future__ import annotations

import shutil
import time
from contextlib import closing
from dataclasses import dataclass, field
from email.errors import MessageError
from email.header import decode_header, make_header
from pathlib import Path
from typing import IO, Any

from memcat.plugin import ATTEMPTS_WHEN_DOWN, AwsError, aws_errors, epoch, nameless_file, timestamp

from .place import Item, Place

GONE = ("NoSuchKey", "NoSuchVersion", "NoSuchUpload", "404")
_IN_MEMORY = 2 << 20
_KEPT_HEADERS = (
    "CacheControl",
    "ContentEncoding",
    "ContentLanguage",
    "ContentType",
    "ServerSideEncryption",
    "SSEKMSKeyId",
    "StorageClass",
)


@dataclass
class Download:
    place: Place
    item: Item
    content: bytes | Path | None = None
    head: bytes = b""
    metadata: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    disposition: str = ""
    headers: dict[str, Any] = field(default_factory=dict)  # that a rewrite must carry over
    lock: str = ""
    spool: IO[bytes] | None = None  # keeps a large `content` alive


def download(place: Place, item: Item) -> Download:
    for _ in range(ATTEMPTS_WHEN_DOWN - 1):  # boto3 does not retry a body that breaks off
        try:
            return _download(place, item)
        except AwsError as error:
            if error.code != "unreachable":
                raise
    return _download(place, item)


def _download(place: Place, item: Item) -> Download:
    # Where versions are off, asking by key needs one right less.
    address = {"Key": item.key} if item.latest and item.id == "null" else item.address
    reply = place.call("get_object", **address)
    found = Download(place, item, lock=lock_of(reply))
    found.disposition = reply.get("ContentDisposition", "")
    with closing(reply["Body"]) as body, aws_errors("read an object"):
        if reply.get("ContentLength", item.size) <= _IN_MEMORY:
            found.content = found.head = body.read()
        else:
            found.spool, found.content = nameless_file()
            found.head = body.read(256)
            found.spool.write(found.head)
            shutil.copyfileobj(body, found.spool)
            found.spool.flush()
    found.metadata = {name: _decoded(value) for name, value in reply.get("Metadata", {}).items()}
    found.headers = {name: reply[name] for name in _KEPT_HEADERS if reply.get(name)}
    if reply.get("TagCount"):
        tags = place.call("get_object_tagging", **address)["TagSet"]
        found.tags = {tag["Key"]: tag["Value"] for tag in tags}
    return found


def _decoded(value: str) -> str:
    """Headers carry other scripts as MIME words."""
    try:
        return str(make_header(decode_header(value))) if "=?" in value else value
    except (MessageError, LookupError, UnicodeError):
        return value


def lock_of(reply: dict[str, Any]) -> str:
    """What Object Lock has on a version; empty if nothing."""
    if reply.get("ObjectLockLegalHoldStatus") == "ON":
        return "a legal hold"
    until = epoch(reply.get("ObjectLockRetainUntilDate"))
    if until and until > time.time():
        return f"{reply.get('ObjectLockMode', '').lower()} retention until {timestamp(until)}"
    return ""
