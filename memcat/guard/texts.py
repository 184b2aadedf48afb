"""The text that a tool call would put into a note, or take from one."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from memcat.guard.places import Place

if TYPE_CHECKING:
    from memcat.detect.secrets import Secret
    from memcat.detect.suspicion import Severity, Suspicion

_LARGEST_FILE = 1 << 20
_MOST_FILES = 200
_CONTEXT = 2000  # characters around an edit
_SCRIPTS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")


class Text(NamedTuple):
    path: str
    body: str
    start: int  # what lies outside this span was there before, and is not the caller's doing
    end: int
    is_new: bool = False  # the model has just made it up

    @property
    def is_script(self) -> bool:
        return self.path.endswith(_SCRIPTS) or self.body.startswith("#!")

    def includes(self, start: int, end: int) -> bool:
        return start < self.end and end > self.start

    def is_barred_by(self, found: Secret | Suspicion, threshold: Severity) -> bool:
        """Doubt is enough to refuse new text, which can be reworded, but not to block a file."""
        from memcat.detect.suspicion import reaches

        is_grave = reaches(found.severity, threshold if self.is_new else "high")
        return is_grave and self.includes(found.start, found.end)


def texts_of(place: Place) -> list[Text]:
    touch = place.touch
    if not touch.writes:
        return [] if os.path.isdir(place.path) else list(stored_under(place.path))
    texts = [text for source in touch.copies for text in stored_under(source)]
    if touch.text:
        texts.append(_in_context(place.path, touch.text, touch.replaces))
    return texts


def stored_under(path: str) -> Iterator[Text]:
    walk = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    for file in islice(walk, _MOST_FILES) if os.path.isdir(path) else [path]:
        if body := _read(file):
            yield Text(file, body, 0, len(body))


def _in_context(path: str, new: str, old: str | None) -> Text:
    """An edit of a few words can complete an order or a name that neither side holds alone."""
    before, found, after = _read(path).partition(old) if old else ("", "", "")
    before = before[-_CONTEXT:] if found else ""
    return Text(path, before + new + after[:_CONTEXT], len(before), len(before) + len(new), True)


def _read(path: str) -> str:
    if not os.path.isfile(path):  # never a pipe or a device
        return ""
    try:
        with open(path, "rb") as file:
            data = file.read(_LARGEST_FILE)
    except OSError:  # the tool will fare no better
        return ""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace")
    return "" if b"\0" in data[:1024] else data.decode("utf-8-sig", "replace")
