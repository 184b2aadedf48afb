"""What Claude Code and Codex need to resume a conversation, on a laptop or in a bucket."""

from __future__ import annotations

from pathlib import Path

from memcat.formats.lines import object_cuts
from memcat.records import Cut
from memcat.sources.local.reasoning import ERASED_BLOCK

_SIGNED = rb'"type": ?"(?:redacted_)?thinking"'
_ENCRYPTED = rb'"encrypted_content": ?"'
_CODEX_ITEMS = (
    b'{"type":"message","role":"assistant","content":[{"type":"output_text","text":"[erased]"}]}',
    b'{"type":"reasoning","summary":[]}',
)


def claude_code_cuts(transcript: Path) -> list[Cut]:
    """Reasoning is signed: the API refuses an edited block, and it may hold more than shows."""
    return object_cuts(transcript, _SIGNED, lambda block: ERASED_BLOCK)


def codex_cuts(rollout: Path) -> list[Cut]:
    return object_cuts(rollout, _ENCRYPTED, _codex_item)


def _codex_item(encrypted: bytes) -> bytes:
    """The line must not grow."""
    return next((item for item in _CODEX_ITEMS if len(item) <= len(encrypted)), b"{}")
