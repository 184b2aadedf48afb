"""Runs the checks on a workspace's stores."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from memcat.audit.baseline import Baseline
from memcat.audit.copies import KnownSecret
from memcat.audit.cross_client import cross_client
from memcat.audit.exposure import exposures
from memcat.audit.from_outside import notes_from_outside
from memcat.audit.poisoning import poisoned_notes
from memcat.audit.secrets import known_secrets, secret_findings
from memcat.audit.skills import unapproved_skills
from memcat.audit.survey import Survey
from memcat.detect.secrets import without_secrets
from memcat.detect.suspicion import RANK
from memcat.model import Finding, Problem, Skipped, UsageError
from memcat.sources.folder import FolderSource
from memcat.workspace import SearchScope, Workspace, discover
from memcat.workspace.discovery import accept_gaps

CHECKS = ("poisoning", "skill", "secret", "cross-client", "exposure")


@dataclass
class Audit:
    home: str | None
    findings: list[Finding]
    problems: list[Problem]
    skipped: list[Skipped] = field(default_factory=list)
    accepted: list[Finding] = field(default_factory=list)

    def set_aside(self, baseline: Baseline) -> None:
        self.accepted += filter(baseline.accepts, self.findings)
        self.findings = [finding for finding in self.findings if not baseline.accepts(finding)]

    def with_ids(self, ids: Collection[str]) -> list[Finding]:
        if unknown := set(ids) - {finding.id for finding in (*self.findings, *self.accepted)}:
            raise UsageError(
                f"No finding has the id {min(unknown)!r}.", "Run the audit to see them."
            )
        return [finding for finding in self.findings if finding.id in ids]


def default_baseline(workspace: Workspace) -> Baseline:
    return Baseline(workspace.config.path.with_name("audit-baseline.json"), may_be_new=True)


def audit(
    workspace: Workspace,
    search_scope: SearchScope | None = None,
    checks: Collection[str] = CHECKS,
    paths: Iterable[str | os.PathLike[str]] | None = None,
    baseline: Baseline | None = None,
) -> Audit:
    """The findings, worst first. It changes no store.

    With `paths`, only those files are judged, and the checks on whole stores are left out.
    """
    if unknown := set(checks) - set(CHECKS):
        raise UsageError(
            f"There is no check {min(unknown)!r}.", f"Choose from {', '.join(CHECKS)}."
        )
    baseline = baseline or default_baseline(workspace)
    only = None if paths is None else frozenset(os.path.realpath(path) for path in paths)
    with discover(workspace, search_scope) as inventory:
        survey = Survey(workspace, inventory.sources, only, inventory.problems)
        if only is None:
            survey.measure(s for s in survey.sources if isinstance(s, FolderSource))
        secrets = known_secrets(survey) if "secret" in checks else []
        found = list(_run(survey, checks, secrets))
    findings = [_masked(each, secrets) for each in found if isinstance(each, Finding)]
    findings.sort(key=lambda f: (RANK[f.severity], CHECKS.index(f.check), f.path))
    problems, gaps = accept_gaps(workspace, survey.problems, inventory.stores)
    skipped = [*inventory.skipped, *gaps, *(each for each in found if isinstance(each, Skipped))]
    result = Audit(str(workspace.env.home), findings, problems, skipped)
    result.set_aside(baseline)
    return result


def _run(
    survey: Survey, checks: Collection[str], secrets: Sequence[KnownSecret]
) -> Iterator[Finding | Skipped]:
    if "poisoning" in checks or "skill" in checks:
        poisoned = list(poisoned_notes(survey, checks))
        yield from poisoned
        if "poisoning" in checks:
            yield from notes_from_outside(survey, poisoned)
    if "skill" in checks:
        yield from unapproved_skills(survey)
    yield from secret_findings(survey, secrets)
    if "cross-client" in checks and survey.paths is None:
        yield from cross_client(survey)
    if "exposure" in checks and survey.paths is None:
        yield from exposures(survey)


def _masked(finding: Finding, secrets: Sequence[KnownSecret]) -> Finding:
    """A quoted line or command may hold a password that only another place marks as one."""

    def mask(text: str) -> str:
        for known in secrets:
            text = known.masked_in(text)
        return without_secrets(text)

    if finding.check != "secret":
        finding.text, finding.reason = mask(finding.text), mask(finding.reason)
        for each in finding.evidence:
            if "source" in each:
                each["source"] = mask(each["source"])
    return finding
