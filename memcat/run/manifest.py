"""What a working copy last had in common with its store. It is kept inside the copy."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from memcat.catalog.private import write_private
from memcat.model import short_hash


class Synced(NamedTuple):
    etag: str
    digest: str  # of the content


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@dataclass
class Manifest:
    """Names may hold a person's, so only their hashes are kept."""

    path: Path
    store: str = ""
    erasure: str = ""  # `Bucket.erasure` when the copy was last brought up to date
    files: dict[str, Synced] = field(default_factory=dict)
    private: set[str] = field(default_factory=set)  # here before the first run, and never sent
    is_open: bool = False  # a run began here, and has not sent all of its changes

    @classmethod
    def load(cls, root: Path) -> Manifest:
        path = root / ".memcat-run"
        # Without one, nothing is taken on trust.
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            saved = json.loads(path.read_bytes())
            files = {key: Synced(*value) for key, value in saved["files"].items()}
            private = set(saved["private"])
            return cls(path, saved["store"], saved["erasure"], files, private, saved["is_open"])
        return cls(path)

    def save(self) -> None:
        fields = {**vars(self), "private": sorted(self.private)}
        del fields["path"]
        write_private(self.path, json.dumps(fields).encode())

    @staticmethod
    def key(name: str) -> str:
        return short_hash(name, length=24)
