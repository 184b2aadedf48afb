"""What a server's files hold of the person, beyond what its keys still say."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    Hint,
    Part,
    Record,
    as_bytes,
    from_json,
    is_owned,
    is_wanted,
    short_hash,
    wanted_texts,
)

from . import snapshots
from .keys import owners_of_reference


def in_file(path: Path, address: str, hint: Hint, shown: bytes) -> Iterator[Record]:
    """`shown` has the keys' own texts, each with a newline after it."""
    for text in dict.fromkeys(wanted_texts(snapshots.contents(path), hint)):
        where = {"residue": path.name, "text": short_hash(text)}
        record = Record(address, "memory", [Part("fragment", text)], where, editing="residue")
        record.owners = owners_of_reference(text, hint)
        # In a snapshot, the lengths around a string may look like text. An id needs its end.
        core = text[2:] + b"\n" if is_owned(record, hint) else text[2:-2] or text
        if is_wanted(record, hint) and core not in shown:
            yield record


def texts_of(record: Record) -> Iterator[bytes]:
    """As the server's files have them: a hash's fields are not written as JSON there."""
    yield as_bytes(record.name)
    for part in record.parts:
        assert isinstance(part.content, bytes)
        yield part.content
        if record.key.key.type in ("hash", "stream"):
            for field in from_json(part.content).items():
                yield from map(as_bytes, field)
