"""The findings that someone has accepted. The file holds ids and rules, never paths or text."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from memcat.catalog.private import write_private
from memcat.formats.typed import read_typed_file
from memcat.model import Finding, UsageError


class Baseline:
    def __init__(self, path: Path, *, may_be_new: bool) -> None:
        self.path = path
        self._accepted = {} if may_be_new and not path.exists() else self._read()

    def accepts(self, finding: Finding) -> bool:
        """A finding that has become high since it was accepted is news again."""
        entry = self._accepted.get(finding.id)
        return entry is not None and (
            finding.severity != "high" or entry.get("severity", "high") == "high"
        )

    def add(self, findings: Iterable[Finding]) -> None:
        for f in findings:
            entry = {"id": f.id, "check": f.check, "rule": f.rule, "severity": f.severity}
            self._accepted[f.id] = self._accepted.get(f.id, {}) | entry
        document = {"version": 1, "findings": list(self._accepted.values())}
        try:
            write_private(self.path.resolve(), f"{json.dumps(document, indent=2)}\n".encode())
        except OSError as error:
            message = f"{self.path} cannot be written: {error.strerror}."
            raise UsageError(message, "Choose another file with --baseline.") from None

    def _read(self) -> dict[str, dict[str, Any]]:
        text = read_typed_file(self.path, "baseline")
        try:
            return {entry["id"]: dict(entry) for entry in json.loads(text)["findings"]}
        except (ValueError, TypeError, KeyError, RecursionError):
            step = "Give a file that --update-baseline or --json wrote."
            raise UsageError(f"{self.path} is not a baseline.", step) from None
