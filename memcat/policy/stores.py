"""Adds a store's entry to the policy file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from memcat.model import UsageError
from memcat.policy.editing import edited_policy, section


def add_store(path: Path, entry: dict[str, Any]) -> None:
    """To add the same entry again changes nothing."""
    with edited_policy(path) as document:
        entries = section(document, "stores", [])
        namesake = next((each for each in entries if each["name"] == entry["name"]), None)
        if namesake is None:
            entries.append(entry)
        elif dict(namesake) != entry:
            step = f"Choose another name, or edit that entry in {path}."
            raise UsageError(f"There is already a store named {entry['name']!r}.", step)
