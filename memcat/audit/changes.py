"""What agents wrote into notes, instructions and skills, and where each passage came from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from memcat.audit.passage import Passage, passages_by_id
from memcat.audit.provenance import Provenance, trace
from memcat.audit.seen import Seen
from memcat.audit.survey import Survey
from memcat.detect.secrets import without_secrets
from memcat.model import Kind, Problem, Skipped, timestamp
from memcat.workspace import SearchScope, Workspace, discover
from memcat.workspace.discovery import accept_gaps

_INSIDE = ("agent", "unknown", "user")  # in the order in which they deserve a look


@dataclass(frozen=True)
class Origin:
    kind: str  # file, web, command, tool or paste; or one of `_INSIDE`
    source: str | None
    outside: bool
    conversation: str | None  # in which the agent wrote the passage


@dataclass
class Change:
    id: str
    store: str
    kind: Kind
    path: str
    where: dict[str, Any]
    text: str
    origin: Origin
    brings: list[str]  # the kinds of payload that came with it from outside
    time: str | None


@dataclass
class Changes:
    home: str
    changes: list[Change]
    first_look: bool
    problems: list[Problem]
    skipped: list[Skipped]


def changes(
    workspace: Workspace, scope: SearchScope, since: float | None = None, *, mark: bool = False
) -> Changes:
    """Those not yet seen, or else those written since a time. What came from outside is first."""
    seen = Seen(workspace)
    with discover(workspace, scope) as inventory:
        survey = Survey(workspace, inventory.sources, None, inventory.problems)
        passages = passages_by_id(survey.notes)
        new = {
            key: passage
            for key, passage in passages.items()
            if not (seen.has(key, since) or _is_before(passage.note.record.modified, since))
        }
        traced = trace(survey, _worth_tracing(survey, new.values()))
    found = []
    for key, passage in new.items():
        provenance = traced.get(passage, Provenance())
        # People write instructions and skills too: those need a writer, or an earlier look.
        is_agents = passage.note.record.kind == "memory" or provenance.written
        is_news = seen.has_looked and not seen.has(key)
        if (is_agents or is_news) and not _is_before(provenance.time, since):
            found.append(_change(key, passage, provenance))
    found.sort(key=lambda change: change.time or "", reverse=True)
    found.sort(key=_rank)
    problems, gaps = accept_gaps(workspace, survey.problems, inventory.stores)
    if mark:
        seen.mark(passages, are_all=scope == SearchScope() and not survey.problems)
    skipped = [*inventory.skipped, *gaps]
    return Changes(str(workspace.env.home), found, not seen.has_looked, problems, skipped)


def _is_before(time: float | None, since: float | None) -> bool:
    return time is not None and since is not None and time < since


def _worth_tracing(survey: Survey, passages: Iterable[Passage]) -> list[Passage]:
    """Installed skills hold far more text than agents write, so their files are traced first."""
    passages = list(passages)
    skills = {p.note.record.path: p.note for p in passages if p.note.record.kind == "skill"}
    files = [Passage(note, 0, 0, any_write=True) for note in skills.values()]
    traced = trace(survey, files, origins=False)
    installed = {file.note.record.path for file in files if not traced[file].written}
    return [passage for passage in passages if passage.note.record.path not in installed]


def _change(passage_id: str, passage: Passage, provenance: Provenance) -> Change:
    note, time = passage.note, provenance.time or passage.note.record.modified
    # Without the write itself, the conversation that would tell the origin may be gone.
    kind = provenance.origin.get("origin", "agent" if provenance.time else "unknown")
    source = without_secrets(provenance.origin["source"]) if provenance.is_foreign else None
    return Change(
        passage_id,
        note.store.id,
        note.record.kind,
        note.record.path,
        note.where(passage.start),
        without_secrets(passage.text).strip(),
        Origin(kind, source, provenance.is_foreign, provenance.written.get("conversation")),
        provenance.brings,
        timestamp(time) if time else None,
    )


def _rank(change: Change) -> tuple[int, bool, bool]:
    origin = change.origin
    is_index = change.path.endswith("MEMORY.md")  # its lines retell other notes
    place = -1 if origin.outside else _INSIDE.index(origin.kind)
    return place, not change.brings, is_index and origin.outside
