"""Paths in an agent's settings. They are read as text, so JSON with comments, JSON5, YAML, TOML
and a file with a mistake elsewhere all give their values."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcat.formats import text_of
from memcat.records import Part, SourceError
from memcat.sources.looking import if_readable, is_file

_VALUE = r"""[ \t]*(?:\s*"((?:[^"\\\n]|\\.)*)"|\s*'([^'\n]*)'|([^\s"'#\[{][^"'\n]*))"""


def read_text(file: str | Path, limit: int = 64 << 20) -> str:
    """Empty if there is no such file."""
    if is_file(file):
        with if_readable(), suppress(SourceError):
            return text_of(Part("", Path(file)), limit)
    return ""


def read_objects(file: Path) -> list[dict[str, Any]]:
    """The objects in a file that is one JSON array."""
    with suppress(ValueError, TypeError, RecursionError):
        return [item for item in json.loads(read_text(file)) if isinstance(item, dict)]
    return []


def setting_values(key: str, text: str) -> Iterator[str]:
    """The strings set for the keys that match this pattern, at any depth."""
    for found in re.finditer(rf"""(?<![\w-])(?:{key})["']?[ \t]*[:=]{_VALUE}""", text):
        escaped, literal, bare = found.groups("")
        value = escaped or literal or bare.partition(" #")[0].strip()
        if escaped or "\\\\" in value:
            with suppress(ValueError):
                value = json.loads(f'"{value}"')
        if value and "\0" not in value:
            yield value
