"""Takes text out of a file that stays, or puts it back, unless the file has changed."""

from __future__ import annotations

from pathlib import Path

from memcat.formats import text_of
from memcat.records import Cut, Part, SourceError
from memcat.sources.folder import editing


def splice(path: Path, text: str, start: int, end: int, new: bytes) -> None:
    """Replace bytes of a file that still has this text."""
    status = path.stat()
    if text_in(path) != text:
        raise SourceError("changed", f"{path} changed while memcat worked.", "Run it again.", True)
    if not text:
        path.write_bytes(new)
        return
    if start == len(data := bytes_of(text)):  # a cut cannot start at the very end
        start, new = start - 1, data[-1:] + new
    version = editing.Version(status.st_ino, status.st_size, status.st_mtime_ns)
    editing.edit(str(path), version, Part("content", path), [Cut("content", start, end, new)])


def text_in(path: Path) -> str:
    return text_of(Part("content", path, name=path.name))


def bytes_of(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
