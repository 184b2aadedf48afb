"""The server's graph: one entity or relation a line."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcat.plugin import (
    Change,
    Cut,
    Env,
    Files,
    FolderSource,
    Hint,
    Limit,
    Part,
    Problem,
    Reach,
    Record,
    Result,
    SourceError,
    Store,
    as_bytes,
    as_problem,
    read_text,
    rewrite,
    running_processes,
    text_at,
)

from .places import SETTING

AGENT = "mcp-memory"
_LINE = re.compile(r'"type"\s*:\s*"(?:entity|relation)"')
_PERSON = re.compile(r"(?i).*(?:person|people|human|user|employee|customer|contact|patient)s?")
_OWN_FIELD = re.compile(r"(?i)(?:e-?mail(?: address)?|(?:full )?name|phone)(?::| is)? +(.+?)\.?")
_SERVER = "mcp-server-memory|(?:server-)?memory/dist/index"
_LOOKS, _PAUSE_SECONDS = 4, 0.25


def is_graph(path: Path) -> bool:
    """A file that cannot be read may be one, and the search will say so."""
    if not os.path.isfile(path):
        return False
    head = read_text(path, 1 << 16)
    return not head.strip() or bool(_LINE.search(head))


def _parse(line: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        item = json.loads(line)
        if text_at(item, "type") in ("entity", "relation"):
            return dict(item)
    return {}


def _lines(path: str) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", Path(path).read_bytes())


class Graph(FolderSource):
    """Each line is a record. A crash or a person may have left copies beside the file."""

    def __init__(self, env: Env, path: Path, project: str = "") -> None:
        store = Store(AGENT, str(path), "project" if project else "pooled", ["memory"])
        store.projects = [project] if project else []
        copies = [p for p in path.parent.glob("*.*") if p.name.startswith(f"{path.name}.")]
        # The server took over the graph from a .json file, which older versions still write.
        copies += [path.with_suffix(".json")] if path.suffix == ".jsonl" else []
        only = [path, *(copy for copy in sorted(copies) if is_graph(copy))]
        super().__init__(store, env, path.parent, [Files("**", "memory")], only=only)
        self.path = path

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        for found in super().records(hint):
            if isinstance(found, Record) and found.parts and self._is_plain(found.path):
                yield from self._items(found.path, hint)
                yield Record(found.path, "memory", name=found.name, fixed_name=True)
            else:
                yield found
        if server := self._server():
            reason = f"{server} is running. A write that it has begun can bring old lines back."
            yield Limit("running-server", reason, self.store.id, str(self.path))

    @staticmethod
    def _is_plain(path: str) -> bool:
        with open(path, "rb") as file:
            return bool(_LINE.search(file.read(1 << 16).decode("latin-1")))

    def _items(self, path: str, hint: Hint) -> Iterator[Record]:
        for number, line in enumerate(_lines(path), 1):
            item = _parse(line)
            record = Record(path, "memory", where={"line": number}, key=line.rstrip())
            record.projects = tuple(self.store.projects)
            record.parts = [Part(name, as_bytes(text)) for name, text in _fields(item).items()]
            if item.get("type") == "entity":
                record.title = _title(item, hint)
            elif item:
                record.editing = "whole"
            else:
                record.parts = [Part("line", record.key, name="torn.jsonl")]
            yield record

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        planned = {(c.record.path, c.record.key) for c in reach.changes if _is_line(c)}
        deleted = [c.record for c in reach.changes if c.delete and _is_line(c)]
        gone = {(record.path, text_at(_parse(record.key), "name")) for record in deleted}
        for path in {path for path, _ in gone} & {entry.path for entry in self.entries}:
            for record in self._items(path, Hint()):
                ends = {(path, text_at(_parse(record.key), end)) for end in ("from", "to")}
                if (ends - {(path, "")}) & gone and (path, record.key) not in planned:
                    yield Change(
                        record, delete=True, reason="It is a relation of an erased entity."
                    )

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        yield from super().apply([change for change in changes if not _is_line(change)])
        for path in dict.fromkeys(c.record.path for c in changes if _is_line(c)):
            own = [change for change in changes if _is_line(change) and change.record.path == path]
            problem = self._rewrite(path, own)
            yield from (Result(c, "failed" if problem else "erased", problem) for c in own)

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        """A server takes no lock, and one that read the old graph renames it over the new."""
        if not (server := self._server()):
            return iter(results)
        changes = [r.change for r in results if _is_line(r.change)]
        for _ in range(_LOOKS):
            time.sleep(_PAUSE_SECONDS)
            lines = {line.rstrip() for line in _lines(str(self.path))}
            if not any(change.record.key in lines for change in changes):
                return (Result(r.change, "erased") if self._is_here(r) else r for r in results)
            self._rewrite(str(self.path), changes)
        reason = f"{server} keeps writing the old graph back."
        step = "Close the program that started it, and run again."
        problem = Problem("in-use", self.store.id, str(self.path), reason, step, True)
        return (Result(result.change, "in-use", problem) for result in results)

    def _is_here(self, result: Result) -> bool:
        return _is_line(result.change) and result.change.record.path == str(self.path)

    def _rewrite(self, path: str, changes: Sequence[Change]) -> Problem | None:
        """Lines are found by their content, so what the server has added since stays."""
        by_line = {change.record.key: change for change in changes}
        try:
            file = FolderSource(self.store, self.env, Path(path))
            for entry in file.entries:
                record, cuts, start = file.record_to_edit(entry), [], 0
                for line in _lines(path):
                    if change := by_line.get(line.rstrip()):
                        size = len(line if change.delete else line.rstrip())
                        new = b"" if change.delete else _edited(change)
                        cuts.append(Cut("content", start, start + size, new))
                    start += len(line)
                return next(file.apply([Change(record, cuts=cuts)])).problem
        except (OSError, SourceError) as error:
            return as_problem(error, self.store.id, path)
        return None

    def _server(self) -> str | None:
        for process in running_processes(self.env, _SERVER):
            named = process.variables.get(SETTING, "")
            is_same = os.path.realpath(named) == os.path.realpath(self.path)
            if is_same if os.path.isabs(named) else "dist" in self.path.parts:
                return process.description
        return None


def _is_line(change: Change) -> bool:
    return isinstance(change.record.key, bytes)


def _observations(item: dict[str, Any]) -> list[str]:
    found = item.get("observations")
    return found if isinstance(found, list) and all(isinstance(o, str) for o in found) else []


def _speaker(item: dict[str, Any]) -> str:
    """An observation of a person is about them too, though it does not repeat their name."""
    return f"{text_at(item, 'name')}: " if _PERSON.fullmatch(text_at(item, "entityType")) else ""


def _title(entity: dict[str, Any], hint: Hint) -> str:
    """A person filed as "cust-17" is known by an observation such as "Email: ann@example.com"."""
    name = text_at(entity, "name")
    fields = map(_OWN_FIELD.fullmatch, _observations(entity) if _speaker(entity) else ())
    known = [name, *(found[1] for found in fields if found and " " not in name)]
    return next((k for k in known if hint.triggers and hint.triggers.fires(as_bytes(k))), name)


def _fields(item: dict[str, Any]) -> dict[str, str]:
    observations = _observations(item)
    fields = {f"observation {n}": _speaker(item) + text for n, text in enumerate(observations, 1)}
    for name, value in item.items():
        if not (name == "observations" and observations):
            fields[name] = text_at(value) or json.dumps(value, ensure_ascii=False)
    return fields


def _edited(change: Change) -> bytes:
    item, parts = _parse(change.record.key), change.record.parts
    if not item:
        return rewrite(parts[0], change.cuts)
    observations, speaker = list(_observations(item)), len(as_bytes(_speaker(item)))
    for part in (part for part in parts if any(cut.field == part.field for cut in change.cuts)):
        if part.field in item:
            text = rewrite(part, change.cuts).decode("utf-8", "replace")
            item[part.field] = text if text_at(item, part.field) else json.loads(text)
            continue
        own = [
            cut._replace(start=max(cut.start, speaker)) for cut in change.cuts if cut.end > speaker
        ]
        text = rewrite(part, own)[speaker:].decode("utf-8", "replace")
        observations[int(part.field.split()[1]) - 1] = "" if text == "[erased]" else text
        item["observations"] = list(filter(None, observations))
    return as_bytes(json.dumps(item, ensure_ascii=False, separators=(",", ":")))
