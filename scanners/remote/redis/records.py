"""The keys of one database as records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from memcat.plugin import (
    Hint,
    Part,
    Record,
    as_bytes,
    as_text,
    distinct,
    is_id,
    is_owned,
    json_object,
    names_anyone,
    owners_in,
    short_hash,
    time_in,
    wanted_rows,
)

from .keys import owners_of_key, owners_of_reference, session_of
from .values import Member, members_of_each

_PAGE = 500
_SHORTEST_VECTOR = 8
_NEXT_MESSAGES = 20


class Key(NamedTuple):
    database: int
    name: bytes
    type: str


class Place(NamedTuple):
    """A record's `key`."""

    key: Key
    member: Member | None  # None for all of the key


def keys_in(
    client: Any, database: int, patterns: Sequence[str]
) -> Iterator[tuple[Key, Iterator[Member]]]:
    for names in names_in(client, patterns):
        pipe = client.pipeline(transaction=False)
        for name in names:
            pipe.type(name)
        typed = list(zip(names, map(as_text, pipe.execute()), strict=True))
        for (name, type_), members in zip(typed, members_of_each(client, typed), strict=True):
            if type_ != "none":
                yield Key(database, name, type_), members


def names_in(client: Any, patterns: Sequence[str]) -> Iterator[list[bytes]]:
    for pattern in patterns or ["*"]:
        cursor = None
        while cursor != 0:
            cursor, names = client.scan(cursor or 0, match=pattern, count=_PAGE)
            yield names


def key_record(address: str, key: Key, hint: Hint) -> Record:
    """Stands for all of a key, which is not read yet."""
    name = as_text(key.name)
    path, owners = f"{address}/{key.database}/{name}", owners_of_key(name, hint)
    whole = Record(path, "memory", key=Place(key, None), name=name, owners=owners, editing="whole")
    if session_of(name) != name:
        whole.kind, whole.conversation = "transcript", f"{key.database}/{session_of(name)}"
    return whole


def records_of(
    client: Any, whole: Record, members: Iterator[Member], hint: Hint
) -> Iterator[Record]:
    """One for a key that is named after the person. Otherwise one for each member that may name
    them or one of their ids."""
    name, owners = whole.name, whole.owners
    if is_owned(whole, hint) or names_anyone(name, hint):
        # As with a note, one that is called by their name is theirs, and all of it is shown.
        whole.title = next((label for label in owners if not is_id(label, hint)), "")
        whole.owners = tuple(label for label in owners if is_id(label, hint))
        whole.parts = [Part(f"member {n}", each.data) for n, each in enumerate(members, 1)]
        yield whole
        return
    modified = _session_time(client, name) if whole.conversation and not hint.triggers else None
    for member in map(Member._make, wanted_rows(members, hint, ())):
        record = _member_record(whole, member, hint)
        record.modified = modified or record.modified
        if whole.conversation and whole.key.key.type == "list":
            record.later = partial(_messages_after, client, whole, member, hint)
        yield record


def _member_record(whole: Record, member: Member, hint: Hint) -> Record:
    fields, place = json_object(as_text(member.data)), Place(whole.key.key, member)
    record = Record(whole.path, whole.kind, [Part("value", member.data)], key=place)
    record.where = {"member": as_text(member.id) or short_hash(member.data)}
    record.name, record.conversation = whole.name, whole.conversation
    stated = [*owners_in(fields), *owners_in(fields.get("metadata"))]
    record.owners = distinct([*whole.owners, *stated, *owners_of_reference(member.data, hint)])
    record.modified = time_in(fields) or _entry_time(member)
    if member.id or not _is_text(member.data) or any(map(_is_vector, fields.values())):
        record.editing = "whole"
    return record


def _messages_after(client: Any, whole: Record, member: Member, hint: Hint) -> Iterator[Record]:
    """The next turns of a session, which may go on about the person."""
    key = whole.key.key.name
    if (place := client.lpos(key, member.data)) is not None:
        for data in client.lrange(key, place + 1, place + _NEXT_MESSAGES):
            yield _member_record(whole, Member(data), hint)


def _session_time(client: Any, name: str) -> float | None:
    session = as_bytes(session_of(name))
    if client.type(session) != b"hash":
        return None
    return time_in({"updated_at": as_text(client.hget(session, "updated_at"))})


def _entry_time(member: Member) -> float | None:
    return int(member.id.partition(b"-")[0]) / 1000 if member.id else None


def _is_text(data: bytes) -> bool:
    """A cut would break a pickle, and an embedding of the old text would outlive it."""
    return data.decode(errors="ignore").encode() == data and b"\\u0000" not in data


def _is_vector(value: object) -> bool:
    is_long = isinstance(value, list) and len(value) >= _SHORTEST_VECTOR
    return is_long and isinstance(value, list) and isinstance(value[0], float)
