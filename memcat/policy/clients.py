"""Adds a client's projects to the policy file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from memcat.policy.editing import edited_policy, section


def add_client(path: Path, name: str, projects: Sequence[str]) -> list[str]:
    """Returns all of the client's projects."""
    with edited_policy(path) as document:
        listed = section(document, "clients", {}).setdefault(name, {"projects": []})["projects"]
        listed.extend(project for project in dict.fromkeys(projects) if project not in listed)
    return [str(project) for project in listed]
