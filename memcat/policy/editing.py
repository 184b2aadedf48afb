"""Edits the policy file, and keeps its comments and layout."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memcat.catalog.private import write_private
from memcat.formats.typed import read_typed_file
from memcat.model import UsageError
from memcat.policy.loading import PolicyReader

# The library drops the comments above a `---` line.
_HEADER = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*---[ \t]*(?:#.*)?\r?\n|")


@contextmanager
def edited_policy(path: Path) -> Iterator[dict[str, Any]]:
    """The file's document, to change in place. The file must be valid, or missing.

    It is written when the block ends, unless the block raises or the result would not load.
    """
    from ruamel.yaml import YAML
    from ruamel.yaml.util import load_yaml_guess_indent

    text = read_typed_file(path, "policy file") if path.exists() else ""
    header = _HEADER.findall(text)[0]
    text = text.removeprefix(header)
    if YAML().load(text) is None:
        text = f"{text.rstrip()}\nversion: 1\n".lstrip()
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    _, indent, offset = load_yaml_guess_indent(text)
    yaml.indent(sequence=indent or 4, offset=2 if offset is None else offset)
    document = yaml.load(text)
    yield document
    yaml.version = (1, 1)  # as memcat reads it: `no` and `12:30` are text only in quotes
    out = io.StringIO()
    yaml.dump(document, out)
    edited = header + out.getvalue().removeprefix("%YAML 1.1\n---\n")
    reader = PolicyReader(path, edited)
    reader.entries(reader.policy_file(), {})
    _write(path, edited)


def section(document: dict[str, Any], name: str, empty: Any) -> Any:
    """A section to add to, also if the file lacks it or has nothing under it."""
    if document.get(name) is None:
        document[name] = empty
    return document[name]


def _write(path: Path, text: str) -> None:
    try:
        mode = path.stat().st_mode if path.exists() else 0o600
        write_private(real := Path(os.path.realpath(path)), text.encode())
        real.chmod(mode)
    except OSError as error:
        message = f"{path} cannot be written: {error.strerror}."
        step = "Check its permissions, or choose a file with --config."
        raise UsageError(message, step) from None
