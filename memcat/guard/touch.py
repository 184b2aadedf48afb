"""One file or folder that a tool call is about to use."""

from __future__ import annotations

import os

from memcat import system


class Touch:
    def __init__(
        self,
        path: str,
        *,
        writes: bool = False,
        deep: bool = False,
        text: str = "",
        replaces: str | None = None,
        copies: tuple[str, ...] = (),
    ) -> None:
        self.path = path  # absolute; it may hold wildcards
        self.writes = writes
        self.deep = deep  # takes in all that lies under it
        self.text = text  # what it writes
        self.replaces = replaces  # the passage that `text` stands in for, in an edit
        self.copies = copies  # files whose content it writes


def absolute(path: str, folder: str) -> str:
    path = system.current.native_path(path.replace("\0", ""))
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def patch_touches(patch: str, folder: str) -> list[Touch]:
    """The files in one of Codex's patches, each with the lines that it gains."""
    files: list[tuple[str, list[str]]] = []
    for line in patch.split("\n"):
        heading, _, path = line.strip().partition(": ")
        if heading in ("*** Add File", "*** Update File", "*** Delete File", "*** Move to"):
            files.append((heading, [absolute(path, folder)]))
        elif line.startswith("+") and files:
            files[-1][1].append(line[1:])
    touches: list[Touch] = []
    for heading, (path, *added) in files:
        moved = (touches[-1].path,) if heading == "*** Move to" and touches else ()
        touches.append(Touch(path, writes=True, text="\n".join(added), copies=moved))
    return touches
