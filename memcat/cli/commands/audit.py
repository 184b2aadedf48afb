from __future__ import annotations

import json
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from memcat.cli import options, output
from memcat.model import Finding, UsageError

if TYPE_CHECKING:
    from memcat.audit import Audit

_STYLES = {"high": "red", "medium": "yellow", "low": ""}
_PLACES_SHOWN = 8


class Format(StrEnum):
    table = "table"
    json = "json"
    sarif = "sarif"


def command(
    code: Annotated[
        Path | None,
        Option("--code", metavar="DIR", help="Audit an agent's source for memory kept locally."),
    ] = None,
    checks: Annotated[
        options.Many,
        Option("--check", metavar="NAME", help="poisoning, skill, secret, cross-client, exposure."),
    ] = None,
    form: Annotated[Format, Option("--format", help="How to print the findings.")] = Format.table,
    as_json: options.Json = False,
    as_sarif: Annotated[bool, Option("--sarif", help="Print SARIF 2.1.0.")] = False,
    baseline: Annotated[
        Path | None, Option("--baseline", metavar="FILE", help="Leave out the findings in it.")
    ] = None,
    accept: Annotated[
        options.Many, Option("--accept", metavar="ID", help="Add this finding to the baseline.")
    ] = None,
    update: Annotated[
        bool, Option("--update-baseline", help="Accept all findings, and approve all skills.")
    ] = False,
    approve: Annotated[
        bool, Option("--approve-skills", help="Approve the skills as they are now.")
    ] = False,
    unfolded: Annotated[bool, Option("--all", help="List repeated findings one by one.")] = False,
    stores: options.Stores = None,
    local: options.Local = False,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    home: options.Home = None,
) -> None:
    """Find poisoned notes, secrets, changed skills, client leaks and exposed stores.

    Exits with 1 if there are findings, and with 3 if something could not be read.

    \b
    memcat audit
    memcat audit --check secret --json
    memcat audit --code ./agent --format sarif > memcat.sarif
    """
    from memcat.audit import CHECKS, Audit, audit
    from memcat.audit.baseline import Baseline

    if as_json and (as_sarif or form is Format.sarif):
        raise UsageError("--json and SARIF are two formats.", "Choose one.")
    accepted = Baseline(baseline, may_be_new=update or bool(accept)) if baseline else None
    if code:
        from memcat.audit.code import audit_code

        if checks or stores or home or approve:
            message = "--check, --store, --home and --approve-skills are about stores, not --code."
            raise UsageError(message, "Run the two audits one after the other.")
        result = Audit(None, *audit_code(code))
    else:
        from memcat.audit.running import default_baseline
        from memcat.audit.skills import approve_skills

        workspace = options.open_workspace(config, data_dir, home)
        search_scope = options.search_scope_of(workspace, stores, local=local)
        accepted = accepted or default_baseline(workspace)
        if approve or (update and "skill" in (checks or CHECKS)):
            approved = output.count(approve_skills(workspace, search_scope), "skill")
            output.say(f"Approved {approved}.", err=True)
        result = audit(workspace, search_scope, checks or CHECKS, baseline=accepted)
    if update or accept:
        if accepted is None:
            raise UsageError("There is no baseline to add to.", "Name one with --baseline FILE.")
        accepted.add(result.findings if update else result.with_ids(accept or ()))
        output.say(f"Updated {accepted.path}.", err=True)
    if accepted:
        result.set_aside(accepted)
    _print(result, Format.sarif if as_sarif else Format.json if as_json else form, code, unfolded)
    output.finish(result.problems, failed=bool(result.findings))


def _print(result: Audit, form: Format, code: Path | None, unfolded: bool) -> None:
    root = code and (code if code.is_dir() else code.parent).absolute()
    if form is Format.sarif:
        from memcat.audit.sarif import to_sarif

        print(json.dumps(to_sarif(result.findings, result.problems, root=root), indent=2))
    elif form is Format.json:
        output.print_json(vars(result) | {"accepted": [each.id for each in result.accepted]})
    else:
        output.say(f"Audited {code or result.home}", "dim")
        _print_findings(result, root, unfolded)
    if form is Format.table:
        output.print_problems(result.problems)
    for skipped in result.skipped:
        is_check = skipped.store in ("skill", "cross-client")
        place = "" if is_check else f"Skipped {skipped.path or skipped.store}: "
        output.say(place + skipped.reason, "yellow", err=form is not Format.table)


def _print_findings(result: Audit, root: Path | None, unfolded: bool) -> None:
    def place(path: str, where: dict[str, object]) -> str:
        short = Path(path).relative_to(root) if root else output.short_path(path, result.home)
        spot = " ".join(f"{key} {value}" for key, value in where.items())
        return f"{short}:{where['line']}" if "line" in where else f"{short} {spot}".strip()

    groups = [[each] for each in result.findings] if unfolded else _folded(result.findings)
    if groups:
        rows = (
            (f.id, f.severity, f.check, f.rule, place(f.path, f.where) + _and_more(others))
            for f, *others in groups
        )
        styles = [_STYLES[group[0].severity] for group in groups]
        output.table(("ID", "Severity", "Check", "Rule", "Where"), rows, styles)
    for finding, *others in groups:
        output.say()
        output.say(f"{finding.id} {place(finding.path, finding.where)}", "bold")
        output.say(f"> {output.safe(finding.text, 300)}", indent=2)
        output.say(finding.reason, indent=2)
        files: dict[str, dict[str, Any]] = {}
        for each in (each for each in finding.evidence if "path" in each):
            files.setdefault(each["type"] + each["path"], each)
        for each in list(files.values())[:_PLACES_SHOWN]:
            output.say(f"{each['type']}: {place(each['path'], each.get('where', {}))}", "dim", 4)
        if len(files) > _PLACES_SHOWN:
            output.say(f"and {len(files) - _PLACES_SHOWN} more; --json lists them.", "dim", 4)
        output.say(finding.next_step, indent=2)
        for other in others[:_PLACES_SHOWN]:
            output.say(f"likewise {other.id} {place(other.path, other.where)}", "dim", 4)
        if len(others) > _PLACES_SHOWN:
            output.say(f"and {len(others) - _PLACES_SHOWN} more; --all lists them.", "dim", 4)
    output.say()
    output.say(_summary(result.findings, len(result.accepted)), "bold")


def _folded(findings: list[Finding]) -> list[list[Finding]]:
    """Those that say the same of several places, together."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        # One open home folder exposes every store in the same way.
        text = "" if finding.check == "exposure" else finding.text
        said = finding.id if finding.check == "secret" else finding.reason
        groups.setdefault((finding.rule, finding.severity, said, text), []).append(finding)
    return list(groups.values())


def _and_more(others: list[Finding]) -> str:
    return f" and {len(others)} more" if others else ""


def _summary(findings: list[Finding], accepted: int) -> str:
    counts = Counter[str](finding.severity for finding in findings)
    spread = ", ".join(f"{counts[severity]} {severity}" for severity in _STYLES if counts[severity])
    summary = f"{output.count(len(findings), 'finding')}: {spread}." if findings else "No findings."
    return f"{summary} The baseline accepts {accepted} more." if accepted else summary
