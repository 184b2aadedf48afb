"""Pieces of byte patterns: how a set of characters looks in UTF-8, Windows-1252 and JSON."""

from collections.abc import Iterable

_PLAIN_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789")


def literal(data: bytes) -> str:
    """A pattern for `data`, in any ASCII case."""
    return "".join(chr(byte) if byte in _PLAIN_BYTES else f"\\x{byte:02x}" for byte in data.lower())


def one_of(values: Iterable[int]) -> str:
    members = bytes(sorted(set(bytes(values).lower())))
    return literal(members) if len(members) == 1 else f"[{literal(members)}]"


def any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(patterns))})"


def columns(strings: Iterable[bytes]) -> list[str]:
    """For each length, a class a position. It matches more than the strings, and stays small."""
    by_length: dict[int, list[bytes]] = {}
    for string in strings:
        by_length.setdefault(len(string), []).append(string)
    return ["".join(map(one_of, zip(*alike, strict=True))) for alike in by_length.values()]


def in_utf8(chars: Iterable[str]) -> list[str]:
    return columns(char.encode() for char in chars)


def in_windows_1252(chars: Iterable[str]) -> list[str]:
    return columns(filter(None, (char.encode("cp1252", "ignore") for char in chars)))


def in_json(chars: Iterable[str]) -> list[str]:
    """What follows the `\\u`, at any depth of escaping."""
    units = columns(char.encode("utf-16-be").hex("u", 2).encode() for char in chars)
    return [pattern.replace("u", r"\\+u") for pattern in units]
