"""Tells a write to a memory file from one to a log, a temp file or ordinary output."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .program import Call, Expression, Member, Scope
from .resolve import Resolver, Trace
from .stores import FILE, SCRATCHPAD

_OPEN = re.compile(r"(?:(?:io|codecs|gzip|aiofiles|builtins|jsonlines)\.)?open")
_NODE_WRITE = re.compile(
    r"(?:(?:graceful-)?fs(?:-extra|[/.]promises)?|Deno)\.(?:(?:write|append|output)(?:Text)?"
    r"(?:File|Json|JSON)(?:Sync)?|createWriteStream)|Bun\.write|write-file-atomic(?:\.sync)?"
    r"|numpy\.save\w*"
)
_NODE_OPEN = re.compile(r"fs(?:[/.]promises)?\.open(?:Sync)?")
_DUMP = ("joblib.dump", "torch.save")  # the path comes second
_TABLE_WRITES = ("to_csv", "to_json", "to_pickle", "to_parquet", "save_local")
_WRITE_MODE = re.compile(r"[bt]?(?:[wax][bt+]{0,2}|r[bt]?\+[bt]?)")

_MEMORY = frozenset(
    [
        "memory",
        "memories",
        "scratchpad",
        "scratch",
        "conversation",
        "conversations",
        "transcript",
        "transcripts",
        "history",
        "histories",
        "notes",
        "journal",
        "diary",
        "checkpoint",
        "checkpoints",
        "facts",
        "knowledge",
        "lessons",
        "learnings",
        "embeddings",
        "docstore",
        "preferences",
        "prefs",
        "todos",
        "remember",
        "recall",
        "reflections",
        "teachability",
    ]
)
# Common in any program, so these count only in the name of the file itself.
_MAYBE_MEMORY = frozenset(
    [
        "state",
        "session",
        "sessions",
        "chat",
        "chats",
        "messages",
        "context",
        "note",
        "todo",
        "tasks",
        "plan",
        "progress",
        "profile",
        "profiles",
        "summary",
        "summaries",
        "vectors",
        "thread",
        "threads",
        "entities",
        "brain",
        "claude",
        "agents",
        "soul",
    ]
)
_DATA_FILE = re.compile(r"\.(?:jsonl?|ndjson|md|txt|ya?ml|pkl|pickle|npy|npz|csv|parquet)$", re.I)
_OTHER_FILE = re.compile(
    r"\.(?:lock|pid|html?|png|jpe?g|svg|pdf|py|[jt]s|sh|zip|wav|mp3|toml|git\w+)$"
)
_LOG = frozenset(("log", "logs", "logger", "logging", "logfile", "debug", "trace", "telemetry"))
_TEMP_SOURCE = re.compile(
    r"tempfile|mk[sd]temp(?:Sync)?|\w*Temporary(?:File|Directory)|gettempdir|tmpdir|tmp_path"
)
_TEMP_FOLDER = re.compile(r"^(?:sqlite:///)?(?:/var|/private)?/tmp(?:/|$)|^/dev/|^TMPDIR$")
_OUTPUT = frozenset(("export", "report", "lock", "download", "upload"))
# The last step of an atomic write, whose first went to a temp file.
RENAME = re.compile(r"os\.(?:replace|rename)|shutil\.move|fs(?:[/.]promises)?\.rename(?:Sync)?")


def words(texts: Iterable[str]) -> set[str]:
    return {w.lower() for text in texts for w in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)}


def is_temporary(path: Trace) -> bool:
    return any(map(_TEMP_SOURCE.fullmatch, path.names)) or any(
        map(_TEMP_FOLDER.search, path.strings)
    )


def is_log(path: Trace) -> bool:
    """`chat_history_log.jsonl` is memory; `history.log` and `logs/history.jsonl` are logs."""
    if any(re.search(r"\.log$|(?:^|/)logs?(?:/|$)", string) for string in path.strings):
        return True
    found = words([*path.strings, *path.names])
    return bool(found & _LOG) and not found & _MEMORY


def is_about_memory(texts: Iterable[str]) -> bool:
    return bool(words(texts) & _MEMORY)


def written_path(call: Call, name: str, scope: Scope, resolver: Resolver) -> Expression | None:
    """The path that this call writes to, if it writes."""

    def writes(mode: Expression | None) -> bool:
        return any(map(_WRITE_MODE.fullmatch, resolver.trace(mode, scope).strings))

    if _OPEN.fullmatch(name) or _NODE_OPEN.fullmatch(name):
        return call.argument(0, "file") if writes(call.argument(1, "mode")) else None
    if _NODE_WRITE.fullmatch(name):
        return call.argument(0)
    if name in _DUMP or RENAME.fullmatch(name):
        return call.argument(1)
    if isinstance(method := call.function, Member):
        if method.name in ("write_text", "write_bytes"):
            return method.owner
        if method.name == "open" and writes(call.argument(0, "mode")):
            return method.owner
        if method.name in _TABLE_WRITES:
            return call.argument(0, "path", "folder_path")
    return None


def memory_file_rule(path: Trace, content: Trace, scope: Scope) -> str | None:
    """The rule that a write to this path breaks, if any."""
    if is_temporary(path) or is_log(path) or any("://" in string for string in path.strings):
        return None
    data_files = [string for string in path.strings if _DATA_FILE.search(string)]
    if not data_files and any(map(_OTHER_FILE.search, path.strings)):
        return None
    writer = [s.name for s in scope.outwards()]
    if words([scope.name, *data_files]) & _OUTPUT:
        return None
    if "cache" in words(path.names) and not is_about_memory([*path.strings, *path.names]):
        return None
    if not (
        is_about_memory([*path.strings, *path.names])
        or words(data_files) & _MAYBE_MEMORY
        or (is_about_memory([*writer, *content.names]) and not words(writer) & _LOG)
    ):
        return None
    return SCRATCHPAD if any(name.lower().endswith(".md") for name in data_files) else FILE
