"""Agents' conversations in a bucket, as `memcat run` keeps them. They must still resume."""

from __future__ import annotations

from memcat.plugin import Cut, Layout, object_cuts

from .reading import Download, nameless_file

_LAYOUTS = {
    "claude-code/projects/": Layout(
        fixed=frozenset({"cwd", "sessionId", "uuid", "parentUuid", "message.content.id"})
    ),
    # A fork keeps byte offsets into its parent.
    "codex/sessions/": Layout(
        fixed=frozenset({"payload.cwd", "payload.id", "payload.call_id"}), same_length=True
    ),
}
_SEALED = rb'"type": ?"(?:redacted_)?thinking"|"encrypted_content": ?"'
_TEXT_BLOCK = b'{"type":"text","text":"[erased]"}'
_EMPTY_ITEM = b'{"type":"reasoning","summary":[]}'


def conversation_layout(key: str) -> Layout:
    return next((layout for folder, layout in _LAYOUTS.items() if folder in key), Layout())


def reasoning_cuts(found: Download) -> list[Cut]:
    """A model's API refuses signed reasoning that was edited, and it may hold more than shows."""
    if not isinstance(found.content, bytes):
        return object_cuts(found.content, _SEALED, _stand_in) if found.content else []
    file, path = nameless_file()
    with file:
        file.write(found.content)
        file.flush()
        return object_cuts(path, _SEALED, _stand_in)


def _stand_in(block: bytes) -> bytes:
    if b'"encrypted_content"' not in block:
        return _TEXT_BLOCK
    return _EMPTY_ITEM if len(_EMPTY_ITEM) <= len(block) else b"{}"
