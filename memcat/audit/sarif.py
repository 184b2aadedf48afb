"""Findings as SARIF 2.1.0, which code-scanning tools read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memcat.model import Finding, Problem, to_json

_LEVELS = {"high": "error", "medium": "warning", "low": "note"}


def to_sarif(
    findings: Sequence[Finding], problems: Sequence[Problem], *, root: Path | None = None
) -> dict[str, Any]:
    """One run. Paths become relative to the repository that holds `root`, or else to `root`."""
    rules = {_rule_id(finding): finding for finding in reversed(findings)}
    rule_ids = sorted(rules)
    root = _repository_of(root) if root else None
    run: dict[str, Any] = {
        "tool": {"driver": {"name": "memcat", "rules": [_rule(rules[id]) for id in rule_ids]}},
        "results": [_result(f, rule_ids.index(_rule_id(f)), root) for f in findings],
        "invocations": [
            {
                "executionSuccessful": not problems,
                "toolExecutionNotifications": [_notification(p, root) for p in problems],
            }
        ],
    }
    if root:
        run["originalUriBaseIds"] = {"SRCROOT": {"uri": root.as_uri().rstrip("/") + "/"}}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [to_json(run)],
    }


def _repository_of(folder: Path) -> Path:
    folder = Path(os.path.abspath(folder))
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def _rule_id(finding: Finding) -> str:
    return f"{finding.check}/{finding.rule}"


def _rule(finding: Finding) -> dict[str, Any]:
    return {
        "id": _rule_id(finding),
        "shortDescription": {"text": f"{finding.check}: {finding.rule.replace('-', ' ')}"},
        "properties": {"tags": [finding.check]},
    }


def _result(finding: Finding, rule_index: int, root: Path | None) -> dict[str, Any]:
    location = _location(finding.path, root)
    line = finding.where.get("line")
    if isinstance(line, int) and line > 0:
        location["physicalLocation"]["region"] = {
            "startLine": line,
            "snippet": {"text": finding.text},
        }
    return {
        "ruleId": _rule_id(finding),
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.reason or finding.text or finding.rule, finding.next_step),
        "locations": [location],
        "partialFingerprints": {"memcat/v1": finding.id},
        "properties": {
            "store": finding.store,
            "where": finding.where,
            "evidence": finding.evidence,
        },
    }


def _notification(problem: Problem, root: Path | None) -> dict[str, Any]:
    return {
        "level": "error",
        "descriptor": {"id": problem.code},
        "message": _message(problem.reason, problem.next_step),
        "locations": [_location(problem.path, root)] if problem.path else [],
    }


def _message(*sentences: str) -> dict[str, str]:
    # In a SARIF message square brackets make a link, and remembered text must stay text.
    text = " ".join(filter(None, sentences))
    return {"text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}


def _location(path: str, root: Path | None) -> dict[str, Any]:
    scheme, is_remote, rest = path.partition("://")
    if is_remote and not os.path.isabs(path):
        # GitHub refuses a whole upload for one location whose scheme is not `file`.
        steps = [step for step in (scheme, *rest.split("/")) if step not in ("", ".", "..")]
        return {
            "physicalLocation": {"artifactLocation": {"uri": quote(os.fsencode("/".join(steps)))}},
            "logicalLocations": [{"fullyQualifiedName": path, "kind": "resource"}],
        }
    file = Path(os.path.normpath(path))
    if root and file != root and file.is_relative_to(root):
        relative = os.fsencode(file.relative_to(root).as_posix())
        artifact = {"uri": quote(relative), "uriBaseId": "SRCROOT"}
    elif file.is_absolute():
        artifact = {"uri": file.as_uri()}
    else:
        artifact = {"uri": quote(os.fsencode(path))}
    return {"physicalLocation": {"artifactLocation": artifact}}
