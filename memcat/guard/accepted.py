"""Lets the user overrule a false alarm, with the audit's own baseline."""

from __future__ import annotations

from pathlib import Path


def is_accepted(path: str, config: Path, data_dir: str) -> bool:
    """Whether a file has findings that were accepted, and no high one that was not.

    It runs an audit of that file, so it is asked only about a read that would be refused.
    """
    if not config.with_name("audit-baseline.json").exists():
        return False
    from memcat.audit.running import audit
    from memcat.workspace import SearchScope, Workspace

    workspace = Workspace.open(config, data_dir, config_may_be_new=True)
    result = audit(workspace, SearchScope(local=True), ("poisoning", "skill", "secret"), [path])
    accepted = [finding for finding in result.accepted if finding.where]  # not a mere approval
    return bool(accepted) and all(finding.severity != "high" for finding in result.findings)
