"""Reads msgpack and pickle as plain data. No class that they name is imported or called."""

from __future__ import annotations

import pickletools
from collections.abc import Callable
from typing import Any

Leaf = str | int
_SHORTEST_PHONE_NUMBER = 1_000_000
_UNDECODABLE = (ValueError, TypeError, IndexError, KeyError, RecursionError, MemoryError)


class Undecodable(Exception):
    """The bytes are not in the format that their row claims."""


def map_leaves(value: Any, change: Callable[[Leaf], Leaf]) -> Any:
    """A copy of decoded data, with every key, text and long number passed through `change`."""
    if isinstance(value, str) or (type(value) is int and value >= _SHORTEST_PHONE_NUMBER):
        return change(value)
    if isinstance(value, bytes):
        text = change(value.decode("utf-8", "surrogateescape"))
        return str(text).encode("utf-8", "surrogateescape")
    import msgpack  # late, since every command loads every scanner

    if isinstance(value, msgpack.ExtType):  # LangGraph wraps each object in more msgpack
        return msgpack.ExtType(value.code, map_msgpack(value.data, change))
    if isinstance(value, dict):
        return {map_leaves(key, change): map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return tuple(map_leaves(item, change) for item in value)
    return value


def map_msgpack(data: bytes, change: Callable[[Leaf], Leaf]) -> bytes:
    import msgpack

    errors = "surrogateescape"
    try:
        value = msgpack.unpackb(data, use_list=False, strict_map_key=False, unicode_errors=errors)
        mapped = map_leaves(value, change)
        return data if mapped == value else bytes(msgpack.packb(mapped, unicode_errors=errors))
    except (*_UNDECODABLE, msgpack.UnpackException) as error:
        raise Undecodable from error


def read_pickle(data: bytes) -> Any:
    """The data in a pickle. An object becomes a list of its class name, arguments and state."""
    machine = _Machine()
    try:
        for opcode, argument, _ in pickletools.genops(data):
            if opcode.name == "STOP":
                break
            machine.step(opcode, argument)
        return machine.stack.pop()
    except (*_UNDECODABLE, AttributeError) as error:
        raise Undecodable from error


def pickled_leaves(data: bytes) -> list[Any]:
    """Every literal of a pickle, in order."""
    try:
        return [argument for _, argument, _ in pickletools.genops(data) if argument is not None]
    except _UNDECODABLE as error:
        raise Undecodable from error


class _Machine:
    """Follows the opcodes' effect on the stack, building only lists and dictionaries."""

    def __init__(self) -> None:
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}

    def step(self, opcode: pickletools.OpcodeInfo, argument: Any) -> None:
        name, stack = opcode.name, self.stack
        if name == "MARK":
            self.marks.append(len(stack))
        elif name == "MEMOIZE" or name.endswith("PUT"):
            self.memo[len(self.memo) if argument is None else argument] = stack[-1]
        elif name.endswith("GET"):
            stack.append(self.memo[argument])
        elif name in ("SETITEM", "SETITEMS"):
            items = self._take(opcode, keep=1)
            pairs = dict(zip(map(_key, items[::2]), items[1::2], strict=True))
            if isinstance(stack[-1], dict):
                stack[-1].update(pairs)
            else:
                stack[-1].append(pairs)
        elif name in ("APPEND", "APPENDS", "ADDITEMS", "BUILD"):
            items = self._take(opcode, keep=1)
            stack[-1].extend(items)
        elif opcode.stack_before:
            items = self._take(opcode, keep=0)
            stack.extend([items] * len(opcode.stack_after))
        elif opcode.stack_after:
            stack.append(_constant(name) if argument is None else argument)

    def _take(self, opcode: pickletools.OpcodeInfo, keep: int) -> list[Any]:
        if pickletools.markobject in opcode.stack_before:
            start = self.marks.pop()
        else:
            start = len(self.stack) - len(opcode.stack_before) + keep
        items = self.stack[start:]
        del self.stack[start:]
        return items


def _constant(opcode: str) -> Any:
    if opcode.startswith("EMPTY"):
        return {} if opcode == "EMPTY_DICT" else []
    return {"NEWTRUE": True, "NEWFALSE": False}.get(opcode)


def _key(value: Any) -> Any:
    return value if isinstance(value, str | int) else type(value).__name__
