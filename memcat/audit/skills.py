"""Skills, commands and sub-agents that appeared or changed since the user approved them."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from memcat.audit.passage import Passage
from memcat.audit.provenance import trace
from memcat.audit.survey import Survey
from memcat.catalog.chain import Entry
from memcat.catalog.private import write_private
from memcat.model import Finding, Severity, Skipped, Store, UsageError
from memcat.workspace import SearchScope, Workspace, discover

Digests = dict[str, str]
# What running a skill leaves behind, and Claude Code's own records of its plugins.
_NOT_A_SKILL = re.compile(r"__pycache__/|\.DS_Store$|^plugins/(?:store/|data/|[^/]+$)")
_APPROVE = "`memcat audit --approve-skills`"


@dataclass
class Skill:
    store: Store
    root: Path
    files: Digests = field(default_factory=dict)  # by path


def root_of(file: Path, name: str) -> Path:
    """The folder with the SKILL.md, or the file itself if it stands alone, as a command does."""
    inside_store = list(file.parents)[: name.count("/")]
    return next((folder for folder in inside_store if (folder / "SKILL.md").exists()), file)


def installed_skills(survey: Survey) -> list[Skill]:
    skills: dict[Path, Skill] = {}
    for source in survey.live_sources:
        for entry in survey.entries(source):
            if entry.rule.kind == "skill" and not _NOT_A_SKILL.search(entry.name):
                root = root_of(Path(entry.path), entry.name)
                skill = skills.setdefault(root, Skill(source.store, root))
                with survey.reading(source, entry.path), open(entry.path, "rb") as file:
                    skill.files[entry.path] = hashlib.file_digest(file, "sha256").hexdigest()
    return list(skills.values())


def skill_id(survey: Survey, skill: Skill) -> str:
    """It changes with the skill, so that accepting one change accepts no later one."""
    return survey.finding_id(str(skill.root), *sorted(skill.files.values()))


def approve_skills(workspace: Workspace, search_scope: SearchScope) -> int:
    with discover(workspace, replace(search_scope, local=True)) as inventory:
        survey = Survey(workspace, inventory.sources)
        skills = installed_skills(survey)
    Approvals(survey).add(skills)
    workspace.ledger.append(Entry("approve-skills", "complete"))
    return len(skills)


class Approvals:
    """Keyed digests of paths and contents, so the file names nobody and quotes nothing."""

    def __init__(self, survey: Survey) -> None:
        workspace = survey.workspace
        self._key = workspace.vault.fingerprint
        self._path = workspace.data_dir / "audit" / f"approved-{workspace.home_key}.json"
        self.exist = self._path.exists()

    def read(self) -> dict[str, Digests]:
        try:
            saved = json.loads(self._path.read_bytes()) if self.exist else {}
            return {root: dict(files) for root, files in saved.items()}
        except (OSError, ValueError, TypeError, AttributeError):
            step = f"Delete it, review your skills and run {_APPROVE}."
            raise UsageError(f"{self._path} cannot be read.", step) from None

    def add(self, skills: list[Skill]) -> None:
        approved = self.read() | {self.key(skill.root): self.digests(skill) for skill in skills}
        write_private(self._path, json.dumps(approved).encode())

    def key(self, path: Path | str) -> str:
        return self._key(os.fspath(path))

    def digests(self, skill: Skill) -> Digests:
        return {self.key(path): self._key(digest) for path, digest in skill.files.items()}


def unapproved_skills(survey: Survey) -> Iterator[Finding | Skipped]:
    approvals = Approvals(survey)
    approved = approvals.read()
    changes = []
    for skill in installed_skills(survey):
        before, now = approved.get(approvals.key(skill.root), {}), approvals.digests(skill)
        if before != now and any(map(survey.wants, skill.files)):
            files = [p for p in skill.files if before.get(key := approvals.key(p)) != now[key]]
            changes.append((skill, bool(before), files))
    changed = {path for _, _, files in changes for path in files}
    notes = {note.record.path: note for note in survey.notes if note.record.path in changed}
    passages = {path: Passage(note, 0, 0, any_write=True) for path, note in notes.items()}
    traced = trace(survey, list(passages.values()), origins=False)
    writes = {path: traced[passage].written for path, passage in passages.items()}
    for skill, is_known, files in changes:
        written = [writes[path] for path in files if writes.get(path)]
        if not (approvals.exist or written):
            continue
        rule, reason = "agent-written", "This skill was never approved."
        if approvals.exist:
            rule = "changed" if is_known else "new"
            reason = f"This skill {'changed' if is_known else 'appeared'} after the last approval."
        if written:
            reason += f" The agent wrote it itself, in conversation {written[0]['conversation']}."
        else:
            reason += " No conversation shows that the agent wrote it."
        finding_id = skill_id(survey, skill)
        severity: Severity = "medium" if approvals.exist else "low"
        yield Finding(
            finding_id,
            "skill",
            rule,
            severity,
            skill.store.id,
            min(files or skill.files, key=lambda path: not path.endswith("SKILL.md")),
            {},
            skill.root.name,
            reason,
            f"Read it, then run {_APPROVE} or `memcat quarantine {finding_id}`.",
            [*({"type": "changed", "path": path} for path in files), *written],
        )
    if changes and not approvals.exist:
        reason = f"No skills are approved yet, so changes were not checked. Run {_APPROVE}."
        yield Skipped("skill", reason)
