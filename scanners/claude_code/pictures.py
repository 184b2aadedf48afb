"""The files in which Claude Code keeps pasted pictures, each named by its number in a session."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from memcat.plugin import (
    CONVERSATION_ID,
    Change,
    Entry,
    json_lines,
    object_cuts,
)

_PASTED = re.compile(r"(?:^image-cache/[^/]+|/images)/(\d+)\.\w+\Z")
_PICTURE_OR_STAND_IN = rb'"type": ?"image"|"text":"\[erased\]"'


def is_pasted_picture(name: str) -> bool:
    return bool(_PASTED.search(name) and CONVERSATION_ID.search(name))


def erased_pictures(pictures: Sequence[Entry], changes: Sequence[Change]) -> Iterator[Entry]:
    """Those whose block the changes take. The bytes do not tell, since it resizes what it sends."""
    by_session: dict[str, list[Entry]] = {}
    for entry in pictures:
        by_session.setdefault(CONVERSATION_ID.findall(entry.name)[0], []).append(entry)
    for change in changes:
        session = change.record.conversation
        if session in by_session and change.record.path.endswith(f"{session}.jsonl"):
            numbers = set(_erased_numbers(change))
            yield from (entry for entry in by_session[session] if Path(entry.name).stem in numbers)


def _erased_numbers(change: Change) -> Iterator[str]:
    path, taken = Path(change.record.path), {(cut.start, cut.end) for cut in change.cuts}
    # A block that an earlier purge took still has its number.
    blocks = object_cuts(path, _PICTURE_OR_STAND_IN, lambda block: b"")
    for start, end, line in json_lines(path, b'"imagePasteIds"'):
        numbers = line.get("imagePasteIds")
        own = [block for block in blocks if start <= block.start < end]
        if isinstance(numbers, list):
            # The pictures come after the text, so they are counted from the end.
            for number, block in zip(reversed(numbers), reversed(own), strict=False):
                if change.delete or (block.start, block.end) in taken:
                    yield str(number)
