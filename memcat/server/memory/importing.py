"""Turns notes, and the reference MCP memory server's graph, into memories."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memcat.formats.typed import read_typed_file
from memcat.model import Problem, UsageError, well_formed
from memcat.server.memory.destinations import Destination, NotStored
from memcat.workspace import SearchScope, Workspace, discover
from memcat.workspace.notes import Note, notes_of

_AGENT = "memcat-import"
_GRAPH_FILES = (".jsonl", ".json")
_NOTE_FILES = (".md", ".mdc", ".txt")

Memory = dict[str, Any]


@dataclass
class Report:
    store: str
    imported: int = 0
    unchanged: int = 0
    planned: int = 0  # in a dry run
    problems: list[Problem] = field(default_factory=list)


def import_notes(
    workspace: Workspace, source: str, destination: Destination, *, dry_run: bool = False
) -> Report:
    report = Report(destination.store)
    for note in _notes(workspace, source, destination.store):
        if isinstance(note, Problem):
            report.problems.append(note)
            continue
        others = set(workspace.config.clients_of(note.projects)) - set(destination.clients)
        if destination.clients and others:
            reason = f"It may hold {', '.join(sorted(others))}'s work, and the store is another's."
            step = "Export it, take out what does not belong, and import that."
            report.problems.append(Problem("other-client", note.store, note.path, reason, step))
            continue
        origin = note.path.replace(f"{workspace.env.home}{os.sep}", f"~{os.sep}", 1)
        for place, memory in _memories(note):
            try:
                if memory is None:
                    raise NotStored("unreadable", "It is neither an entity nor a relation.")
                common = {"agent_id": _AGENT, "type": "semantic", "source": well_formed(origin)}
                if dry_run:
                    report.planned += 1
                elif destination.remember({**common, **memory, "unique": True}):
                    report.imported += 1
                else:
                    report.unchanged += 1
            except NotStored as error:
                step = "Correct it or leave it out, then run again."
                report.problems.append(Problem(error.code, note.store, place, error.reason, step))
                if error.final:
                    step = "Run again later; what was imported will not be doubled."
                    report.problems[-1] = Problem(error.code, None, None, error.reason, step, True)
                    return report
    return report


def _notes(workspace: Workspace, source: str, into: str) -> Iterator[Note | Problem]:
    path = workspace.env.expand(source).absolute()
    is_entry = any(entry.name == source for entry in workspace.config.stores)
    if source == into or not source:
        raise UsageError("The source must be something other than the team store itself.")
    if is_entry or not (os.path.lexists(path) or path.suffix in _GRAPH_FILES + _NOTE_FILES):
        with discover(workspace, SearchScope(stores=(source,))) as inventory:
            yield from inventory.problems
            for found in inventory.sources:
                yield from notes_of(found, ("memory", "instructions"))
    elif path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.suffix.lower() in _NOTE_FILES and file.is_file():
                try:
                    yield _read(file)
                except UsageError as error:
                    yield Problem("unreadable", None, str(file), error.message, error.next_step)
    else:
        yield _read(path)


def _read(file: Path) -> Note:
    text = read_typed_file(file, "file")
    return Note(None, str(file), file.name, text, {}, [str(file.parent)], file.stem)


def _memories(note: Note) -> Iterator[tuple[str, Memory | None]]:
    """Each with its place. None stands for a line that cannot be read."""
    lines = [(number, line) for number, line in enumerate(note.text.split("\n"), 1) if line.strip()]
    # A store's other JSON files are notes like any other.
    is_graph = any(_of_graph(line) for _, line in lines[:20]) or not note.store
    if note.name.lower().endswith(_GRAPH_FILES) and is_graph:
        for number, line in lines:
            for memory in _of_graph(line) or [None]:
                yield f"{note.path}:{number}", memory
    elif lines:
        yield (
            note.path,
            {
                "content": note.text,
                "metadata": {"title": well_formed(note.title)} if note.title else {},
            },
        )


def _of_graph(line: str) -> list[Memory | None]:
    try:
        item = json.loads(line)
    except (ValueError, RecursionError):
        return []
    match item:
        case {"type": "entity", "name": str(name)}:
            kind, facts = item.get("entityType") or "entity", item.get("observations") or []
            if isinstance(facts, list) and all(isinstance(fact, str) for fact in facts):
                about = {"entity_name": name, "entity_type": kind}
                texts = [f"{name}: {fact}" for fact in facts] or [f"{name} ({kind})"]
                return [{"content": well_formed(text), "metadata": about} for text in texts]
        case {"type": "relation", "from": str(one), "relationType": str(how), "to": str(other)}:
            return [{"content": well_formed(f"{one} {how} {other}"), "metadata": {"relation": how}}]
    return []
