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

from memcat.system.user_files import open_file, refuse_placeholder

# What one folder may cost, however large it is.
_MOST_LISTINGS, _MOST_NAMES, _MOST_OPENED = 40, 400, 12
_NAMES_IN_SUBFOLDER = 60
_DEPTH, _TELLING_DEPTH = 2, 7
_LONG_SAMPLE, _SHORT_SAMPLE = 64 << 10, 4 << 10
_MOST_MENTIONS = 30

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

_MODELS = (b"assistant", b"model", b"agent", b"ai")
_BEFORE_SPEAKER = re.compile(
    rb'(?:"(?:role|type|sender|author|speaker|source|from)"\s*:\s*"|\n[-#* ]*(?:role: )?)\Z'
)
_ROLE = re.compile(rb'"role"\s*:\s*"(?:user|assistant)"')
_WORDS = re.compile(rb'"(?:content|text|parts|message)"\s*:')

_TABLE = re.compile(r"(?i)CREATE TABLE (?:IF NOT EXISTS )?\W?(\w+)\W?\s*(\([^\0]{0,4000})")
_LIKELY_TABLES = (
    "SELECT sql FROM sqlite_master WHERE type = 'table'"
    " AND (sql LIKE '%role%' OR sql LIKE '%memor%' OR sql LIKE '%prompt%')"
)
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
            is_likely = parent.is_telling and file.name.endswith(_LINE_LOGS)
            size = _LONG_SAMPLE if is_likely else _SHORT_SAMPLE
            if _is_session_log(_sample(file.path, size)):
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
    if b'"role"' in sample and _ROLE.search(sample) and _WORDS.search(sample):
        return True
    lowered = sample.lower()
    return _speaks(lowered, (b"user", b"human")) and _speaks(lowered, _MODELS)


def _speaks(sample: bytes, speakers: tuple[bytes, ...]) -> bool:
    """Whether one of the first mentions of a speaker is a message's role, or a turn's heading."""
    for speaker in speakers:
        at = 0
        for _ in range(_MOST_MENTIONS):
            if (at := sample.find(speaker, at + 1)) < 0:
                break
            after = sample[at + len(speaker) : at + len(speaker) + 1]
            if after in b'"*:\r\n' and _BEFORE_SPEAKER.search(sample, max(at - 24, 0), at):
                return True
    return False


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
    log = _sample(f"{path}-wal", _LONG_SAMPLE) if os.path.isfile(f"{path}-wal") else b""
    statements = [f"CREATE {rest}" for rest in log.decode("latin-1").split("CREATE ")[1:]]
    uri = f"{Path(path).as_uri()}?mode=ro&immutable=1"
    with suppress(OSError, sqlite3.Error):
        refuse_placeholder(path)
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            statements += [str(sql) for (sql,) in connection.execute(_LIKELY_TABLES)]
    return statements


def _sample(path: str, size: int) -> bytes:
    """A file's start and its end: a log may open with a very long system prompt."""
    with suppress(OSError), open_file(path, buffering=0) as file:
        start = file.read(size)
        file.seek(max(len(start), file.seek(0, os.SEEK_END) - size))
        return b"\n" + start + file.read(size)
    return b""
