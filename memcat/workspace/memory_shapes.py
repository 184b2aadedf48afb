"""A quick look into a program's folder, for something shaped like an agent's memory."""

from __future__ import annotations

import os
import re
import sqlite3
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

# What one folder may cost, however large it is.
_MOST_LISTINGS, _MOST_NAMES, _MOST_OPENED = 40, 400, 12
_NAMES_IN_SUBFOLDER = 60
_DEPTH, _TELLING_DEPTH = 2, 7
_SAMPLE = 64 << 10

_TELLING = re.compile(
    r"(?i)session|chat|conversation|thread|transcript|histor|message|memor|project|workspace|agent"
)
_INSTALLED = re.compile(
    r"\.git|\.?venv|node_modules|site-packages|extensions|plugins|bin|lib|src|docs?|tests?"
    r"|examples?|fixtures|templates|worktrees"
)
_MEMORY_FILE = re.compile(r"MEMORY\.md|memories\.(?:md|jsonl?)|memory\.(?:md|jsonl)")
_MEMORY_FOLDER = re.compile(r"(?i)memor(?:y|ies)|memory[-_]bank")
_NOTES = (".md", ".txt", ".json", ".jsonl")
_LINE_LOGS = (".jsonl", ".ndjson")
_OTHER_LOGS = (".json", ".md", ".txt", ".yaml", ".yml")
_DATABASES = (".db", ".sqlite", ".sqlite3")

_SPEAKER = rb'(?:"(?:role|type|sender|author|speaker|source|from)"\s*:\s*"|\n[-#* ]*(?:role: )?)'
_USER = re.compile(_SPEAKER + rb'(?i:user|human)(?:["*:\r\n])')
_MODEL = re.compile(_SPEAKER + rb'(?i:assistant|model|ai|agent)(?:["*:\r\n])')
_ROLE = re.compile(rb'"role"\s*:\s*"(?:user|assistant)"')
_WORDS = re.compile(rb'"(?:content|text|parts|message)"\s*:')

_TABLE = re.compile(r"(?i)CREATE TABLE (?:IF NOT EXISTS )?\W?(\w+)\W?\s*(\([^\0]{0,4000})")
_COLUMN = re.compile(r"""[(,]\s*["'`\[]?(\w+)""")
_MESSAGE_TABLE = re.compile(r"message|chat|turn|conversation|histor|session|transcript")
_TEXT_COLUMNS = frozenset({"content", "text", "body", "message", "parts", "memory", "fact"})


class Shape(NamedTuple):
    what: str  # such as "a session log"
    name: str  # the path from the program's folder


class _Subfolder(NamedTuple):
    name: str  # from the program's folder, with a slash at its end
    is_telling: bool = False  # its name, or one above it, speaks of conversations or memory
    holds_memories: bool = False


def memory_shape(folder: str, claimed: Collection[str]) -> Shape | None:
    """The first sign outside the `claimed` paths. Raises if the folder cannot be listed."""
    opened = 0
    for parent, file in _files(folder, claimed):
        name = parent.name + file.name
        if _MEMORY_FILE.fullmatch(file.name):
            return Shape("a memory file", name)
        if parent.holds_memories and file.name.endswith(_NOTES):
            return Shape("a folder of memories", parent.name)
        if opened == _MOST_OPENED:
            continue
        if file.name.endswith(_DATABASES):
            opened += 1
            if _is_message_database(file.path):
                return Shape("a database of messages", name)
        elif _may_be_log(file.name, parent):
            opened += 1
            if _is_session_log(_sample(file.path)):
                return Shape("a session log", name)
    return None


def _files(top: str, claimed: Collection[str]) -> Iterator[tuple[_Subfolder, os.DirEntry[str]]]:
    """The nearest files. Folders with a telling name come first, and are followed deeper."""
    pending, names_left = deque([_Subfolder("")]), _MOST_NAMES
    for _ in range(_MOST_LISTINGS):
        if not pending or names_left <= 0:
            return
        parent = pending.popleft()
        children = _some_children(top, parent)
        names_left -= min(len(children), _NAMES_IN_SUBFOLDER)
        depth = parent.name.count("/")
        for child in children:
            if child.path in claimed:
                continue
            if child.is_file(follow_symlinks=False):
                yield parent, child
            elif child.is_dir(follow_symlinks=False) and not _INSTALLED.fullmatch(child.name):
                name = f"{parent.name}{child.name}/"
                if (parent.is_telling or _TELLING.search(child.name)) and depth < _TELLING_DEPTH:
                    of_memories = parent.holds_memories or _MEMORY_FOLDER.fullmatch(child.name)
                    pending.appendleft(_Subfolder(name, True, bool(of_memories)))
                elif depth < _DEPTH:
                    pending.append(_Subfolder(name))


def _some_children(top: str, folder: _Subfolder) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(os.path.join(top, *folder.name.split("/"))) as children:
            return list(islice(children, _NAMES_IN_SUBFOLDER if folder.name else _MOST_NAMES))
    except OSError:
        if not folder.name:
            raise
        return []


def _may_be_log(name: str, parent: _Subfolder) -> bool:
    if name.endswith(_OTHER_LOGS):
        return parent.is_telling or bool(_TELLING.search(name))
    return name.endswith(_LINE_LOGS)


def _is_session_log(sample: bytes) -> bool:
    if _ROLE.search(sample) and _WORDS.search(sample):
        return True
    return bool(_MODEL.search(sample) and _USER.search(sample))


def _is_message_database(path: str) -> bool:
    for statement in _schema(path):
        for table, definition in _TABLE.findall(statement):
            table, columns = table.lower(), set(_COLUMN.findall(definition.lower()))
            has_roles = "role" in columns and _MESSAGE_TABLE.search(table)
            if columns & _TEXT_COLUMNS and (has_roles or _MEMORY_FOLDER.fullmatch(table)):
                return True
            if {"prompt", "response"} <= columns:
                return True
    return False


def _schema(path: str) -> list[str]:
    """Read without locks, as a running program would make each look wait. That leaves out the
    write-ahead log, which may hold all of a young database, so its bytes are added."""
    statements = re.split("(?=CREATE )", _sample(f"{path}-wal").decode("latin-1"))
    uri = f"{Path(path).as_uri()}?mode=ro&immutable=1"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as connection:
        rows = connection.execute("SELECT sql FROM sqlite_master WHERE type = 'table'")
        statements += [str(sql) for (sql,) in rows]
    return statements


def _sample(path: str) -> bytes:
    """A file's start and its end: a log may open with a very long system prompt."""
    if not os.path.isfile(path):
        return b""
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(_SAMPLE)
        file.seek(max(len(start), file.seek(0, os.SEEK_END) - _SAMPLE))
        return b"\n" + start + file.read(_SAMPLE)
    return b""
