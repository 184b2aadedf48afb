"""The user's own repositories, which are only ever read."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memcat import formats
from memcat.records import Prefilter
from memcat.system.user_files import PlaceholderError, refuse_placeholders_in

if TYPE_CHECKING:
    from dulwich.repo import Repo

_HISTORY_SECONDS = 2.0


def tracked_history(repository_file: Path, triggers: Prefilter) -> bool:
    """Whether a committed version of a file in the user's own repository fires the triggers.

    Only reads. A tracked file whose history is too long to finish in time counts as firing, and
    so does any file whose repository lies partly in the cloud.
    """
    file = Path(os.path.realpath(repository_file))
    root = next((folder for folder in file.parents if os.path.exists(folder / ".git")), None)
    if root is None:
        return False
    try:
        refuse_placeholders_in(root / ".git")
    except PlaceholderError:
        return True
    from dulwich.repo import Repo

    name = os.fsencode(file.relative_to(root).as_posix())
    deadline = time.monotonic() + _HISTORY_SECONDS
    with suppress(Exception), closing(Repo(str(root))) as repository:
        for version in _versions(repository, name):
            if version and formats.fires(version, triggers):
                return True
            if time.monotonic() > deadline:
                return name in repository.open_index()
    return False


def _versions(repository: Repo, name: bytes) -> Iterator[bytes]:
    """For each commit on any ref, the file's content if it is one not yet seen, else b""."""
    from dulwich.errors import NotTreeError
    from dulwich.object_store import tree_lookup_path
    from dulwich.objects import Commit, Tag

    waiting, seen = list(repository.get_refs().values()), set()
    for sha in waiting:
        if sha in seen or sha not in repository.object_store:  # a shallow clone lacks parents
            continue
        seen.add(sha)
        item, content = repository[sha], b""
        if isinstance(item, Tag):
            waiting.append(item.object[1])
        elif isinstance(item, Commit):
            waiting.extend(item.parents)
            with suppress(KeyError, NotTreeError):
                _, blob = tree_lookup_path(repository.__getitem__, item.tree, name)
                content = b"" if blob in seen else repository[blob].as_raw_string()
                seen.add(blob)
        yield content
