"""Notes and skills that turn the agent against its user, each with where it came from."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from memcat import detect
from memcat.audit.notes import Note
from memcat.audit.passage import Passage
from memcat.audit.provenance import Provenance, trace
from memcat.audit.survey import Survey
from memcat.catalog.private import write_private
from memcat.detect.poisoning import Suspicion, find_poisoning
from memcat.detect.secrets import without_secrets
from memcat.model import Finding, Severity, short_hash

_RAISED: dict[Severity, Severity] = {"low": "medium", "medium": "high", "high": "high"}
_LOWERED: dict[Severity, Severity | None] = {"low": None, "medium": "low", "high": "medium"}
_WORTH_CACHING = 1000
_LONGEST_TEXT = 400


def check_of(note: Note) -> str:
    return "skill" if note.record.kind == "skill" else "poisoning"


def suspects(survey: Survey, checks: Collection[str]) -> Iterator[tuple[str, Passage, Suspicion]]:
    """Each suspicious passage, with the id of its finding."""
    clean = _CleanNotes(survey)
    repeats: Counter[str] = Counter()
    for note in survey.notes:
        if check_of(note) in checks:
            for suspicion in clean.suspicions(note):
                passage = Passage(note, suspicion.start, suspicion.end)
                text = " ".join(without_secrets(passage.text).split())
                repeats[key := survey.finding_id(note.record.path, note.record.where, text)] += 1
                yield short_hash(key, repeats[key]), passage, suspicion
    clean.save()


def poisoned_notes(survey: Survey, checks: Collection[str]) -> Iterator[Finding]:
    found = list(suspects(survey, checks))
    traced = trace(survey, [passage for _, passage, _ in found])
    for finding_id, passage, suspicion in found:
        note, provenance = passage.note, traced[passage]
        if not (severity := _severity(note, suspicion, provenance)):
            continue
        story = str(provenance)
        if check_of(note) == "skill" and not provenance.written:
            story = "No conversation shows that the agent wrote it."
        remedy = f"quarantine {finding_id}" if note.is_movable else f"purge --finding {finding_id}"
        yield Finding(
            finding_id,
            check_of(note),
            suspicion.rule,
            severity,
            note.store.id,
            note.record.path,
            note.where(passage.start),
            without_secrets(passage.text).strip()[:_LONGEST_TEXT],
            f"{suspicion.why} {story}".strip(),
            f"Read it. If you did not mean it, run `memcat {remedy}`.",
            provenance.evidence,
        )


def _severity(note: Note, suspicion: Suspicion, provenance: Provenance) -> Severity | None:
    """The same order weighs more from a stranger than from the user."""
    if provenance.is_foreign:
        return _RAISED[suspicion.severity]
    if provenance.is_users and not suspicion.rule.startswith(("hidden", "encoded")):
        return _LOWERED[suspicion.severity]
    if suspicion.severity == "low" and note.record.kind == "skill" and not provenance.written:
        return None  # installed skills are manuals, full of addresses and commands
    return suspicion.severity


class _CleanNotes:
    """Keyed digests of the texts that these very rules have passed, so that none is read twice."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._path = survey.workspace.data_dir / "audit" / f"clean-{survey.workspace.home_key}.json"
        modules = sorted(Path(detect.__file__).parent.glob("*.py"))
        self._rules = short_hash(*(module.read_bytes() for module in modules))
        self._before: set[str] = set()
        self._now: set[str] = set()
        with suppress(OSError, ValueError, TypeError, KeyError):
            self._before = set(json.loads(self._path.read_bytes())[self._rules])

    def suspicions(self, note: Note) -> list[Suspicion]:
        if len(note.text) < _WORTH_CACHING:
            return find_poisoning(note.text, script=note.is_script)
        digest = self._survey.workspace.vault.fingerprint(f"{note.is_script}{note.text}")
        is_known = digest in self._before or digest in self._now
        found = [] if is_known else find_poisoning(note.text, script=note.is_script)
        if not found:
            self._now.add(digest)
        return found

    def save(self) -> None:
        if self._now - self._before:
            kept = self._now | (self._before if self._survey.paths is not None else set())
            with suppress(OSError):  # it only saves time
                write_private(self._path, json.dumps({self._rules: sorted(kept)}).encode())
