"""When a file last changed, even if the copy or archive that it came from lost its time."""

from __future__ import annotations

import os
from pathlib import Path

from memcat.formats.lines import json_lines, read_json
from memcat.formats.reading import extension
from memcat.model import epoch

# Tools that drop a file's time write the start of 1970, 1980, 1985, 2000 or 2001 in its place.
_EARLIEST_BELIEVED = 978_480_000  # 3 January 2001
_DATE_FIELDS = ("timestamp", "lastUpdated", "updated_at", "updatedAt", "ts")


def is_placeholder(time: float) -> bool:
    return time < _EARLIEST_BELIEVED


def last_changed(path: str | Path, file_time: float | None = None) -> float:
    """The file's time, or, where that is a placeholder, the latest date that it gives itself."""
    if file_time is None:
        file_time = os.stat(path).st_mtime
    if not is_placeholder(file_time):
        return file_time
    suffix = extension(os.fspath(path))
    if suffix == "json":
        objects = iter([read_json(Path(path))])
    elif suffix in ("jsonl", "ndjson"):
        objects = (fields for _, _, fields in json_lines(Path(path)))
    else:
        return file_time
    dates = (epoch(fields.get(name)) for fields in objects for name in _DATE_FIELDS)
    return max(filter(None, dates), default=file_time)
