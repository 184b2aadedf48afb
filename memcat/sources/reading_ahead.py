"""Prefilters all folders' files together, so that many small stores also use every core."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from memcat.records import FAILURES, Hint, Prefilter, Source
from memcat.sources.folder import Entry, FolderSource
from memcat.sources.folder.forking import prefiltering_ahead


@contextmanager
def reading_ahead(hints: Mapping[Source, Hint]) -> Iterator[bool]:
    """Gives whether child processes are at work, so that the caller's threads would only wait."""
    files: dict[Prefilter, list[Entry]] = {}
    for source, hint in hints.items():
        if isinstance(source, FolderSource) and hint.triggers:
            with suppress(*FAILURES):  # reading it fails too, and says why
                files.setdefault(hint.triggers, []).extend(source.plain_files())
    with ExitStack() as stack:
        has_children = [stack.enter_context(prefiltering_ahead(files[t], t)) for t in files]
        yield any(has_children)
