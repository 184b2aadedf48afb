"""Tells whether a path is in a store. Every tool call comes through here, so it imports little."""

from __future__ import annotations

import os

from memcat.guard.call import Call
from memcat.guard.snapshot import KnownStore, Snapshot, fold
from memcat.guard.touch import Touch

# These names count even where no scan has been: the agent may be about to create them.
_INSTRUCTION_FILES = {
    *("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md"),
    *("copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules"),
}
_AGENT_FOLDERS = (".claude", ".codex", ".agents")
_NOTE_FOLDERS = {
    *("memory", "memories", "memories_v2", "agent-memory", "agent-memory-local"),
    *("skills", "commands", "agents", "rules", "prompts", "output-styles"),
}
_CONVERSATION_FOLDERS = {"projects", "sessions", "archived_sessions"}
_MOST_MATCHES = 500


class Place:
    """A touch that falls in a store."""

    def __init__(self, touch: Touch, path: str, store: KnownStore, *, is_note: bool) -> None:
        self.touch, self.path, self.store = touch, path, store
        self.is_note = is_note  # memory, instructions or a skill: the agent will act on its text

    @property
    def is_history(self) -> bool:
        """Conversations, which belong to clients wherever they lie."""
        name, folders = os.path.basename(self.path), self.path.split(os.sep)
        is_shared = name in ("history.jsonl", "session_index.jsonl") or ".sqlite" in name
        return not self.is_note and (is_shared or not _CONVERSATION_FOLDERS.isdisjoint(folders))

    @property
    def is_memory(self) -> bool:
        """As opposed to the plans, settings and caches that ordinary work needs."""
        return self.is_note or self.is_history or self.touch.deep


def places_of(call: Call, snapshot: Snapshot) -> list[Place]:
    places = []
    for touch in call.touches():
        for path in _matches(touch.path, snapshot):
            forms = dict.fromkeys((os.path.realpath(path), path))
            found = (_place(touch, form, call, snapshot) for form in forms)
            places += sorted(filter(None, found), key=lambda place: not place.is_note)[:1]
            if touch.deep:
                places += _stores_below(touch, os.path.realpath(path), snapshot)
    if call.is_memory_tool and not places:
        touch = Touch("", writes=call.writes, text=call.text)
        graphs = [id for id, store in snapshot.stores.items() if store["agent"] == "mcp-memory"]
        store = snapshot.store(graphs[0]) if len(graphs) == 1 and call.is_graph_tool else None
        places.append(Place(touch, "", store or KnownStore({}), is_note=True))
    return places


def _place(touch: Touch, path: str, call: Call, snapshot: Snapshot) -> Place | None:
    names = path.split(os.sep)
    start = next((i for i in reversed(range(len(names))) if _is_agents(names[i])), None)
    root = snapshot.root_above(fold(path))
    if root is not None:
        start = min(root.count(os.sep), len(names) if start is None else start)
    inside = [] if start is None else names[start:]
    if "worktrees" in inside[:2] and len(inside) > 2:  # a checkout that the agent works in
        root, inside = None, inside[3:] if any(map(_is_agents, inside[3:])) else []
    store = KnownStore({}) if root is None else snapshot.store(snapshot.roots[root])
    is_note = names[-1] in _INSTRUCTION_FILES or not _NOTE_FOLDERS.isdisjoint(inside)
    place = Place(touch, path, store, is_note=is_note or store.only_notes)
    if place.is_note:
        return place
    if call.session in inside[:-1]:  # the conversation's own tool output and scratch files
        return None
    if root is None:
        return place if inside and (touch.deep or _CONVERSATION_FOLDERS & {*inside}) else None
    return place if touch.writes or place.is_memory or store.scope != "user" else None


def _is_agents(name: str) -> bool:
    return name.startswith(_AGENT_FOLDERS) and not name.endswith("-plugin")


def _stores_below(touch: Touch, path: str, snapshot: Snapshot) -> list[Place]:
    """A search of a project is ordinary work, though it passes the project's own instructions."""
    below = {snapshot.roots[root]: root for root in snapshot.roots_below(fold(path))}
    stores = {root: snapshot.store(store_id) for store_id, root in below.items()}
    return [
        Place(touch, root, store, is_note=False)
        for root, store in stores.items()
        if touch.writes or not store.in_project
    ]


def _matches(path: str, snapshot: Snapshot) -> list[str]:
    """Wildcards are expanded only where they could lead into a store."""
    wildcard = min((path.index(char) for char in "*?[" if char in path), default=None)
    if wildcard is None or os.path.lexists(path):
        return [path]
    start = fold(os.path.dirname(path[:wildcard]))
    roots = snapshot.roots_below(start)
    outside = any(not snapshot.store(snapshot.roots[root]).in_project for root in roots)
    if not (outside or snapshot.root_above(start)):
        return [path]
    from glob import iglob
    from itertools import islice

    return list(islice(iglob(path), _MOST_MATCHES)) or [path]
