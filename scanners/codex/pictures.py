"""The pictures that were pasted into Codex, which it leaves in the temp folder."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from memcat.plugin import (
    Change,
    Entry,
    Env,
    FolderSource,
    Problem,
    Reach,
    Record,
    Store,
    json_lines,
    object_cuts,
)

from .threads import AGENT, Threads

PASTED = "codex-clipboard-"
_NAME = re.compile(rf"{PASTED}\w+\.\w+")


class PastedPictures(FolderSource):
    def __init__(self, env: Env, temp: Path, files: list[Path], threads: Sequence[Threads]) -> None:
        store = Store(AGENT, str(temp / f"{PASTED}*"), "user", ["cache"])
        super().__init__(store, env, temp, only=files)
        self._installations = threads

    def describe(self, record: Record, entry: Entry) -> None:
        for threads, thread in self._pasted_in.get(entry.name, ())[:1]:
            threads.attribute(record, thread)

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        if reach.whole:
            return
        erased = {name for change in reach.changes for name in _erased_pictures(change)}
        for entry in self.entries:
            if entry.name in erased:
                reason = "The saved copy of a pasted picture that goes."
                yield Change(self.record(entry), delete=True, reason=reason)

    @cached_property
    def _pasted_in(self) -> dict[str, list[tuple[Threads, str]]]:
        """By a picture's name, the conversations that have it, the oldest first."""
        found = defaultdict(list)
        for threads in self._installations:
            for thread, rollouts in sorted(threads.rollouts.items()):
                for _, _, names in (line for path in rollouts for line in _naming_lines(path)):
                    for name in names:
                        found[name].append((threads, thread))
        return found


def _naming_lines(rollout: str) -> Iterator[tuple[int, int, list[str]]]:
    for start, end, line in json_lines(Path(rollout), PASTED.encode()):
        yield start, end, _NAME.findall(str(line))


def _erased_pictures(change: Change) -> Iterator[str]:
    """A message names each picture's file, and goes with all of its pictures or none."""
    path = Path(change.record.path)
    if not path.name.startswith("rollout-") or not (lines := list(_naming_lines(str(path)))):
        return
    blocks = object_cuts(path, rb'"type": ?"input_image"', lambda block: b"")
    taken = [block.start for block in blocks if any(map(block.overlaps, change.cuts))]
    for start, end, names in lines:
        if change.delete or any(start <= position < end for position in taken):
            yield from names
