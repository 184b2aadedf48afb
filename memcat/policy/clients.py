"""Adds a client's projects to the policy file, and keeps its comments and layout."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from pathlib import Path

from memcat.catalog.private import write_private
from memcat.formats.typed import read_typed_file
from memcat.model import UsageError


def add_client(path: Path, name: str, projects: Sequence[str]) -> list[str]:
    """Returns all of the client's projects. The file must be valid, or missing."""
    from ruamel.yaml import YAML
    from ruamel.yaml.util import load_yaml_guess_indent

    text = read_typed_file(path, "policy file") if path.exists() else ""
    if YAML().load(text) is None:
        text = f"{text.rstrip()}\nversion: 1\n".lstrip()
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    _, indent, offset = load_yaml_guess_indent(text)
    yaml.indent(sequence=indent or 4, offset=2 if offset is None else offset)
    document = yaml.load(text)
    if document.get("clients") is None:
        document["clients"] = {}
    listed = document["clients"].setdefault(name, {"projects": []})["projects"]
    listed.extend(project for project in dict.fromkeys(projects) if project not in listed)
    out = io.StringIO()
    yaml.dump(document, out)
    try:
        mode = path.stat().st_mode if path.exists() else 0o600
        write_private(real := Path(os.path.realpath(path)), out.getvalue().encode())
        real.chmod(mode)
    except OSError as error:
        message = f"{path} cannot be written: {error.strerror}."
        raise UsageError(
            message, "Check its permissions, or choose a file with --config."
        ) from None
    return [str(project) for project in listed]
