"""A file's content as a part of its record."""

from __future__ import annotations

from pathlib import Path

from memcat.records import Layout, Part


class FilePart(Part):
    """Keeps its path as text. A `Path` for each file would be a third of a large plan's memory."""

    __slots__ = ("_content",)
    _content: bytes | Path | str

    @classmethod
    def of(cls, path: str, layout: Layout, name: str, offsets: list[int] | None) -> FilePart:
        part = cls("content", b"", layout, name, offsets)
        part._content = path
        return part

    @property
    def content(self) -> bytes | Path:
        return Path(self._content) if isinstance(self._content, str) else self._content

    @content.setter
    def content(self, content: bytes | Path) -> None:
        self._content = content
