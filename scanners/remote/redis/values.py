"""Each type of value as members that can be read, replaced and removed one by one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from redis import ResponseError

from memcat.plugin import as_bytes, as_json, as_text, from_json, json_object

TYPES = ("string", "hash", "list", "set", "zset", "stream")
_PAGE, _GROUP = 500, 50


class Member(NamedTuple):
    data: bytes  # for a hash or a stream's entry, its fields as JSON
    id: bytes = b""  # of a stream's entry


def members_of_each(client: Any, keys: Sequence[tuple[bytes, str]]) -> Iterator[Iterator[Member]]:
    """Strings and hashes come in great numbers, so a group of them shares one round trip."""
    for start in range(0, len(keys), _GROUP):
        group, pipe = keys[start : start + _GROUP], client.pipeline(transaction=False)
        for key, type_ in group:
            if type_ == "string":
                pipe.get(key)
            elif type_ == "hash":
                pipe.hscan(key, count=_PAGE)
        replies = iter(pipe.execute())
        for key, type_ in group:
            first = next(replies) if type_ in ("string", "hash") else None
            yield _members(client, key, type_, first)


def _members(client: Any, key: bytes, type_: str, first: Any) -> Iterator[Member]:
    if type_ == "string":
        yield from map(Member, filter(None, [first]))
    elif type_ == "hash":
        yield from _hash_pages(client, key, *first)
    elif type_ == "list":
        # From the end, so that what is pushed or trimmed at the head meanwhile hides nothing.
        for start in count(0, _PAGE):
            page = client.lrange(key, -start - _PAGE, -start - 1)
            yield from map(Member, reversed(page))
            if len(page) < _PAGE:
                return
    elif type_ == "set":
        yield from map(Member, client.sscan_iter(key, count=_PAGE))
    elif type_ == "zset":
        yield from (Member(data) for data, _ in client.zscan_iter(key, count=_PAGE))
    elif type_ == "stream":
        yield from (Member(_as_object(fields), id_) for id_, fields in entries(client, key))


def entries(client: Any, key: bytes) -> Iterator[tuple[bytes, dict[bytes, bytes]]]:
    start = b"-"
    while page := client.xrange(key, start, count=_PAGE):
        yield from page
        start = b"(" + page[-1][0]


def _hash_pages(client: Any, key: bytes, cursor: int, page: dict[bytes, bytes]) -> Iterator[Member]:
    """A hash usually describes one thing, and so is one member. A large one is several."""
    while cursor:
        if len(page) >= 2 * _PAGE:
            yield Member(_as_object(page))
            page = {}
        cursor, more = client.hscan(key, cursor, count=_PAGE)
        page |= more
    if page:
        yield Member(_as_object(page))


def _as_object(fields: dict[bytes, bytes]) -> bytes:
    return as_json({as_text(name): as_text(value) for name, value in fields.items()})


def replace(pipe: Any, key: bytes, type_: str, edits: dict[bytes, bytes | None]) -> bool:
    """Queue the commands that give members new data, or remove them for None. The pipeline
    watches the key. Returns False if the value is no longer what was searched."""
    if type_ == "string":
        ((old, new),) = edits.items()
        if pipe.get(key) not in (old, new, None):
            return False
        commands = [("DEL",) if new is None else ("SET", new, "XX", "KEEPTTL")]
    elif type_ == "hash":
        commands = []
        for old, new in edits.items():
            if (more := _for_hash(pipe, key, from_json(old), json_object(as_text(new)))) is None:
                return False
            commands += more
    else:
        commands = [
            c for old, new in edits.items() for c in _for_member(pipe, key, type_, old, new)
        ]
        # Removals come last: they shift a list's places, and an emptied key loses its expiry.
        commands.sort(key=lambda command: command[0].endswith("REM"))
    pipe.multi()
    for name, *arguments in commands:
        pipe.execute_command(name, key, *arguments)
    return True


Command = tuple[Any, ...]  # its name, then what follows the key


def _for_member(
    pipe: Any, key: bytes, type_: str, old: bytes, new: bytes | None
) -> Iterator[Command]:
    if type_ == "list":
        if new is None:
            yield "LREM", 0, old
        else:
            yield from (("LSET", place, new) for place in pipe.lpos(key, old, count=0))
    elif type_ == "set" and pipe.sismember(key, old):
        if new is not None:
            yield "SADD", new
        yield "SREM", old
    elif type_ == "zset" and (score := pipe.zscore(key, old)) is not None:
        if new is not None:
            yield "ZADD", "NX", score, new
        yield "ZREM", old


def _for_hash(
    pipe: Any, key: bytes, old: dict[str, str], new: dict[str, Any]
) -> list[Command] | None:
    """A field whose name was edited goes, as the application would not find it again."""
    writes: list[Command] = []
    removals: list[Command] = []
    for name, value in old.items():
        field = as_bytes(name)
        if new.get(name) == value or (now := pipe.hget(key, field)) is None:
            continue
        if now != as_bytes(value):
            return None
        if not isinstance(new.get(name), str):
            removals.append(("HDEL", field))
            continue
        writes.append(("HSET", field, as_bytes(new[name])))
        if (expiry := _field_expiry(pipe, key, field)) > 0:
            writes.append(("HPEXPIREAT", expiry, "FIELDS", 1, field))
    return writes + removals


def _field_expiry(pipe: Any, key: bytes, field: bytes) -> int:
    try:
        return int(pipe.execute_command("HPEXPIRETIME", key, "FIELDS", 1, field)[0])
    except ResponseError:  # before Redis 7.4, only whole keys expire
        return -1
