"""A collection's vector index. Chroma's own delete only marks a vector, and leaves its numbers."""

from __future__ import annotations

import os
import pickle
import re
import struct
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from memcat import system
from memcat.records import SourceError
from memcat.sources.drafts import new_draft, put_in_place, sync_folder
from memcat.sources.frameworks.inert import Undecodable, read_pickle

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEADER = struct.Struct("<I6Q")
_FLAGS, _DELETED = 2, 1  # a byte of each element, and its bit
_CHUNK = 1 << 20
# Chroma before 1.0 wants an object of this class around the same fields.
_OLD_OBJECT = b"\x80\x02cchromadb.segment.impl.vector.local_persistent_hnsw\nPersistentData\n)\x81"


class _Header(NamedTuple):
    version: int
    start: int
    capacity: int
    elements: int
    element_size: int
    label_at: int
    vector_at: int


def index_folders(folder: Path) -> list[Path]:
    children = (folder / name for name in sorted(os.listdir(folder)) if _UUID.fullmatch(name))
    return [child for child in children if os.path.isfile(child / "header.bin")]


class VectorIndex:
    """A folder that may not exist: new vectors wait in the queue until there are enough."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.vectors, self.names = folder / "data_level0.bin", folder / "index_metadata.pickle"
        self._is_old = False

    @property
    def labels(self) -> dict[str, int]:
        """The label of each record's vector, by the record's id."""
        return self.state.get("id_to_label") or {}

    @cached_property
    def state(self) -> dict[str, Any]:
        if not self.names.exists():
            return {}
        try:
            state = read_pickle(self.names.read_bytes())
        except Undecodable:
            raise self._unknown() from None
        if isinstance(state, list) and state:
            state, self._is_old = state[-1], True
        if not isinstance(state, dict) or "id_to_label" not in state:
            raise self._unknown()
        return state

    def spare_room(self) -> Iterator[tuple[Path, int]]:
        """Where the files' unused ends begin. Chroma fills them with whatever was in its memory."""
        if self.vectors.exists():
            yield self.vectors, self._header.elements * self._header.element_size
            yield self.folder / "length.bin", self._header.elements * 4

    def deleted_vectors(self) -> int:
        """How many still have their numbers."""
        if not self.vectors.exists():
            return 0
        with self.vectors.open("rb") as file:
            return sum(
                bool(element[_FLAGS] & _DELETED and self._vector(element).strip(b"\0"))
                for _, element in self._elements(file)
            )

    def forget(self, ids: Collection[str]) -> None:
        """Overwrite these records' vectors, and all that were deleted before."""
        if not self.vectors.exists():
            return
        ids = self.labels.keys() & set(ids)
        labels, header = {self.labels[name] for name in ids}, self._header
        zeros = bytes(header.label_at - header.vector_at)
        with self.vectors.open("r+b") as file:
            for at, element in self._elements(file):
                is_deleted = element[_FLAGS] & _DELETED and self._vector(element) != zeros
                if is_deleted or int.from_bytes(element[header.label_at :], "little") in labels:
                    # The element stays, with its links, as searches pass through it.
                    _write(file, at + _FLAGS, bytes([element[_FLAGS] | _DELETED]))
                    _write(file, at + header.vector_at, zeros)
        for path, start in self.spare_room():
            _clear_from(path, start)
        if ids:
            for name in ids:
                self.state["label_to_id"].pop(self.labels.pop(name), None)
                self.state.get("id_to_seq_id", {}).pop(name, None)
            self._save()

    @cached_property
    def _header(self) -> _Header:
        data = (self.folder / "header.bin").read_bytes()
        header = _Header(*_HEADER.unpack_from(data.ljust(_HEADER.size, b"\0")))
        fits = 0 < header.vector_at < header.label_at == header.element_size - 8
        is_whole = header.elements * header.element_size <= self.vectors.stat().st_size
        if header.version != 1 or header.start or not (fits and is_whole):
            raise self._unknown()
        return header

    def _elements(self, file: BinaryIO) -> Iterator[tuple[int, bytes]]:
        size = self._header.element_size
        for at in range(0, self._header.elements * size, size):
            file.seek(at)
            yield at, file.read(size)

    def _vector(self, element: bytes) -> bytes:
        return element[self._header.vector_at : self._header.label_at]

    def _save(self) -> None:
        data = pickle.dumps(self.state, 2)
        if self._is_old:
            data = _OLD_OBJECT + data[2:-1] + pickle.BUILD + pickle.STOP
        with new_draft(self.folder) as (draft, file):
            file.write(data)
            file.flush()
            system.current.sync(file.fileno())
            system.current.copy_attributes(self.names, draft, self.names.stat())
            put_in_place(draft, file, self.names)
        sync_folder(self.folder)

    def _unknown(self) -> SourceError:
        reason = f"Chroma's vector index {self.folder.name} is damaged, or in an unknown format."
        step = "Copy the records that should stay into a new Chroma folder, and delete this one."
        return SourceError("unsupported", reason, step)


def _write(file: BinaryIO, at: int, data: bytes) -> None:
    file.seek(at)
    file.write(data)


def _clear_from(path: Path, start: int) -> None:
    with path.open("r+b") as file:
        for at in range(start, path.stat().st_size, _CHUNK):
            file.seek(at)
            if (chunk := file.read(_CHUNK)).strip(b"\0"):
                _write(file, at, bytes(len(chunk)))
        file.flush()
        system.current.sync(file.fileno())
