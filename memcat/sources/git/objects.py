"""What the files of a git folder say: loose and packed objects, names and the index."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

Content = tuple[dict[str, Any], bytes | Path]  # where it is, and what it says
_LOOSE = re.compile(r"[0-9a-f]{2}/(?:[0-9a-f]{38}|[0-9a-f]{62}|tmp_obj_\w+)")
_ONLY_HASHES = (".idx", ".rev", ".bitmap", ".mtimes", ".graph", "-pack-index", "commit-graph")
_PACKED_TREE, _MOST_IN_MEMORY = 2, 32 << 20


def contents(file: Path, name: str) -> Iterator[Content]:
    if _LOOSE.fullmatch(f"{file.parent.name}/{file.name}"):
        yield from _loose(file)
    elif file.parent.name == "pack" and (file.suffix == ".pack" or "tmp_pack" in file.name):
        yield from _packed(file)
    elif not name.endswith(_ONLY_HASHES):
        yield {"file": name, "part": "name"}, os.fsencode(name)
        is_index = file.name in ("index", "index.lock") or file.name.startswith("sharedindex.")
        yield {"file": name}, (is_index and _index_names(file)) or file


def _loose(file: Path) -> Iterator[Content]:
    where, stream = {"object": file.parent.name + file.name}, zlib.decompressobj()
    data = bytearray()
    with file.open("rb") as packed, suppress(zlib.error):
        while len(data) < _MOST_IN_MEMORY and (chunk := packed.read(512 if not data else 8192)):
            data += stream.decompress(chunk)
    if len(data) >= _MOST_IN_MEMORY:
        yield where, file  # the formats unpack it as a stream
        return
    header, _, body = bytes(data).partition(b"\0")
    hash_size = 32 if len(file.name) == 62 else 20
    yield where, _tree_names(body, hash_size) if header.startswith(b"tree ") else body
    if not stream.eof:
        raise EOFError


def _packed(file: Path) -> Iterator[Content]:
    from dulwich.object_format import SHA1, SHA256
    from dulwich.pack import Pack, PackData, UnpackedObjectIterator

    hashing = SHA256 if len(file.stem) == len("pack-") + 64 else SHA1

    def content(sha: str, kind: int | None, body: bytes) -> Content:
        is_tree = kind == _PACKED_TREE
        return {"object": sha}, _tree_names(body, hashing.oid_length) if is_tree else body

    seen = set()
    try:
        with closing(PackData(file, hashing)) as data:
            for item in UnpackedObjectIterator.for_pack_data(data):
                seen.add(sha := item.sha().hex())
                yield content(sha, item.obj_type_num, b"".join(item.obj_chunks or ()))
    except Exception:
        # The pack's own index still leads to the objects beyond the damage.
        with closing(Pack(str(file.with_suffix("")), object_format=hashing)) as pack:
            for name in (name for name in pack if name.decode() not in seen):
                with suppress(Exception):
                    yield content(name.decode(), *pack.get_raw(name))
        raise


def _tree_names(tree: bytes, hash_size: int) -> bytes:
    return b"\n".join(re.findall(rb"(?s)[0-7]+ ([^\0]*)\0.{%d}" % hash_size, tree))


def _index_names(file: Path) -> bytes:
    """In the raw file a name runs into the bytes before it, and may share a prefix."""
    from dulwich.index import read_index

    with file.open("rb") as index, suppress(Exception):
        return b"\n".join(entry.name for entry in read_index(index)) + b"\n" + index.read()
    return b""
