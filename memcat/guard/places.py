"""Tells whether a path is in a store. Every tool call comes through here, so it imports little."""

from __future__ import annotations

import os

from memcat.agents import AGENTS, CLAUDE_CODE, CODEX
from memcat.guard.call import Call
from memcat.guard.snapshot import KnownStore, Snapshot
from memcat.guard.touch import Touch
from memcat.system.paths import folded, ignores_case

# These names count even where no scan has been: the agent may be about to create them.
_INSTRUCTION_FILES = {
    *CLAUDE_CODE.instruction_files,
    *CODEX.instruction_files,
    *("GEMINI.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules"),
}
_AGENT_FOLDERS = (CLAUDE_CODE.folder, CODEX.folder, ".agents")
_NOTE_FOLDERS = {
    *CLAUDE_CODE.memory_folders,
    *CODEX.memory_folders,
    *("skills", "commands", "agents", "rules", "prompts", "output-styles"),
}
_CONVERSATION_FOLDERS = {*CLAUDE_CODE.conversation_folders, *CODEX.conversation_folders}
_SHARED_HISTORIES = {*CLAUDE_CODE.shared_histories, *CODEX.shared_histories}
_MOST_MATCHES = 500

NOTE = "note"  # memory, instructions or a skill: the agent will act on its text
HISTORY = "history"  # conversations, which belong to clients wherever they lie
OTHER = "other"  # plans, settings and caches, which ordinary work needs


class Place:
    """A touch that falls in a store."""

    def __init__(self, touch: Touch, path: str, store: KnownStore, kind: str) -> None:
        self.touch, self.path, self.store, self.kind = touch, path, store, kind


def places_of(call: Call, snapshot: Snapshot) -> list[Place]:
    places = []
    for touch in call.touches():
        for path in _matches(touch.path, snapshot):
            forms = dict.fromkeys((os.path.realpath(path), path))
            found = (_place(touch, form, call, snapshot) for form in forms)
            places += sorted(filter(None, found), key=lambda place: place.kind != NOTE)[:1]
            if touch.deep:
                places += _stores_below(touch, os.path.realpath(path), snapshot)
    if call.is_memory_tool and not places:
        # Deleting a bad memory means quoting it.
        touch = Touch("", writes=call.writes, text="" if "delete" in call.tool else call.text)
        graphs = [id for id, store in snapshot.stores.items() if store["agent"] == "mcp-memory"]
        store = snapshot.store(graphs[0]) if len(graphs) == 1 and call.is_graph_tool else None
        places.append(Place(touch, "", store or KnownStore({}), NOTE))
    return places


def _place(touch: Touch, path: str, call: Call, snapshot: Snapshot) -> Place | None:
    root, inside = _locate(path, snapshot)
    if call.session and call.session.lower() in map(str.lower, inside[:-1]):
        return None  # its own tool output and scratch files
    store = KnownStore({}) if root is None else snapshot.store(snapshot.roots[root])
    folders = inside if root or inside[1:2] == ["projects"] else inside[1:2]
    name = os.path.basename(folded(path))
    is_note = _is_instruction_file(path) or not _NOTE_FOLDERS.isdisjoint(folders)
    is_history = not _CONVERSATION_FOLDERS.isdisjoint(folders) or (
        bool(inside) and (name in _SHARED_HISTORIES or ".sqlite" in name)
    )
    if is_note or store.only_notes:
        return Place(touch, path, store, NOTE)
    if is_history or (touch.deep and (root or len(inside) == 1)):
        return Place(touch, path, store, HISTORY)
    if root and store.agent not in AGENTS:  # too unfamiliar to tell apart
        return Place(touch, path, store, HISTORY)
    return Place(touch, path, store, OTHER) if root and touch.writes else None


def _is_instruction_file(path: str) -> bool:
    folder, name = os.path.split(path)
    is_alike = name.lower() in map(str.lower, _INSTRUCTION_FILES)
    return name in _INSTRUCTION_FILES or (is_alike and ignores_case(folder))


def _locate(path: str, snapshot: Snapshot) -> tuple[str | None, list[str]]:
    """The store's root if one is known, and the path's names from the agent's folder on."""
    path = folded(path)
    names = path.split(os.sep)
    root = snapshot.root_above(path)
    starts = [index for index, name in enumerate(names) if _is_agents(name)][-1:]
    starts += [] if root is None else [root.count(os.sep)]
    inside = names[min(starts, default=len(names)) :]
    if inside[1:2] == ["worktrees"]:  # a checkout that the agent works in
        return None, names[starts[0] :] if any(map(_is_agents, inside[2:])) else []
    return root, inside


def _is_agents(name: str) -> bool:
    return name.startswith(_AGENT_FOLDERS) and not name.endswith("-plugin")


def _stores_below(touch: Touch, path: str, snapshot: Snapshot) -> list[Place]:
    """A search of a project is ordinary work, though it passes the project's own instructions."""
    below = {snapshot.roots[root]: root for root in snapshot.roots_below(folded(path))}
    stores = {root: snapshot.store(store_id) for store_id, root in below.items()}
    return [
        Place(touch, root, store, HISTORY)
        for root, store in stores.items()
        if touch.writes or not store.in_project
    ]


def _matches(path: str, snapshot: Snapshot) -> list[str]:
    """Wildcards are expanded only where they could lead into a store."""
    wildcard = min((path.index(char) for char in "*?[" if char in path), default=None)
    if wildcard is None or os.path.lexists(path):
        return [path]
    start = folded(os.path.dirname(path[:wildcard]))
    roots = snapshot.roots_below(start)
    outside = any(not snapshot.store(snapshot.roots[root]).in_project for root in roots)
    if not (outside or snapshot.root_above(start)):
        return [path]
    from glob import iglob
    from itertools import islice

    return list(islice(iglob(path), _MOST_MATCHES)) or [path]
