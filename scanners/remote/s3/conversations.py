"""Agents' conversations in a bucket, as `memcat run` keeps them. They must still resume."""

from __future__ import annotations

from pathlib import Path

from memcat.plugin import (
    CLAUDE_CODE,
    CODEX,
    Cut,
    Layout,
    claude_code_cuts,
    codex_cuts,
    nameless_file,
)

from .reading import Download

_LAYOUTS = {
    # A fork of Codex's keeps byte offsets into its parent.
    f"{agent.name}/{folder}/": Layout(fixed=frozenset(agent.fixed), same_length=agent is CODEX)
    for agent in (CLAUDE_CODE, CODEX)
    for folder in agent.conversation_folders
}


def conversation_layout(key: str) -> Layout:
    return next((layout for folder, layout in _LAYOUTS.items() if folder in key), Layout())


def reasoning_cuts(found: Download) -> list[Cut]:
    if not isinstance(found.content, bytes):
        return _cuts_in(found.content) if found.content else []
    file, path = nameless_file()
    with file:
        file.write(found.content)
        file.flush()
        return _cuts_in(path)


def _cuts_in(path: Path) -> list[Cut]:
    return claude_code_cuts(path) or codex_cuts(path)
