"""Selects every copy of what a finding is about, for `purge --finding`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from memcat.audit.copies import KnownSecret, merged
from memcat.audit.notes import where_in
from memcat.audit.passage import Passage, passages_by_id
from memcat.audit.patterns import Patterns
from memcat.audit.poisoning import suspects
from memcat.audit.secrets import known_secrets
from memcat.audit.survey import Survey
from memcat.detect.secrets import Secret, without_secrets
from memcat.erasure.recovery.open_requests import open_requests
from memcat.erasure.selector import Selector
from memcat.erasure.target import Target, target
from memcat.formats import segments
from memcat.formats.excerpts import Excerpt
from memcat.formats.limits import Unreadable
from memcat.formats.segment import Segment
from memcat.model import Problem, UsageError
from memcat.passages.model import ERASED, ERASED_WORD
from memcat.records import Hint, Part, Record, Source
from memcat.workspace import SearchScope, Workspace, discover

_SHORTEST_LINE = 12
_STAND_INS = {"number": "0", "code": ERASED_WORD}


class Findings(Selector):
    def __init__(self, texts: Sequence[KnownSecret]) -> None:
        self._texts = texts
        self._ids = sorted({text.id for text in texts})
        self._triggers = Patterns.of_literals(a for text in texts for a in text.anchors)

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        return {"kind": "finding", "findings": self._ids}

    def hint(self, source: Source) -> Hint:
        return Hint(self._triggers)

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem]:
        for text in self._texts:
            for span in merged(text.spans(record.name)):
                found = target(source, record, text.secret.masked, "name", name_span=span)
                if record.fixed_name:
                    found.obstacle = _out_of_reach(found, "the name by which the agent finds it")
                yield found
        for part in record.parts:
            try:
                for segment in segments(part, self._triggers):
                    yield from self._copies(source, record, part, segment)
            except Unreadable as error:
                yield error.problem(source.store.id, record.path)

    def _copies(
        self, source: Source, record: Record, part: Part, segment: Segment
    ) -> Iterator[Target]:
        stand_in = _STAND_INS.get(segment.style, ERASED)
        for text in self._texts:
            for span in merged(text.spans(segment.text)):
                cuts = Excerpt(segment, span, [(*span, stand_in)]).cuts(part)
                where = where_in(record, part, segment.line_at(span[0]))
                secret = text.secret
                found = target(source, record, secret.masked, secret.rule, cuts=cuts, where=where)
                if found.hit.action == "edit" and segment.style in ("fixed", "archive"):
                    place = "an archive" if segment.style == "archive" else "a field that must stay"
                    found.obstacle = _out_of_reach(found, place)
                yield found

    def mask(self, text: str) -> str:
        for known in self._texts:
            text = known.masked_in(text)
        return text

    def request(self, person: int) -> dict[str, Any]:
        return {"kind": "finding", "texts": [[text.id, *text.secret] for text in self._texts]}

    def resume(self, request: dict[str, Any]) -> int | None:
        is_covered = request["kind"] == "finding" and {t.id for t in _saved(request)} <= {
            *self._ids
        }
        return 0 if is_covered else None


def finding_selector(
    workspace: Workspace, ids: Sequence[str], search_scope: SearchScope | None = None
) -> Findings:
    """An unfinished purge knows its secrets, though what marked them as such may be gone."""
    requests = (each.request for each in open_requests(workspace))
    texts = [t for r in requests if r["kind"] == "finding" for t in _saved(r) if t.id in ids]
    with discover(
        workspace, SearchScope(local=bool(search_scope and search_scope.local))
    ) as inventory:
        survey = Survey(workspace, inventory.sources)
        for run_prefilter in (known_secrets, _poisoned_lines):
            if missing := set(ids) - {text.id for text in texts}:
                texts += [text for text in run_prefilter(survey) if text.id in missing]
        if missing := set(ids) - {text.id for text in texts}:
            passages = passages_by_id(survey.notes)
            for key in missing & passages.keys():
                if passages[key].payloads:
                    texts += _lines_of(key, passages[key], "from-outside")
    if missing := set(ids) - {text.id for text in texts}:
        message = f"No secret or poisoned passage has the id {min(missing)!r}."
        raise UsageError(message, "`memcat audit` lists the ids.")
    return Findings(texts)


def _poisoned_lines(survey: Survey) -> Iterator[KnownSecret]:
    for finding_id, passage, suspicion in suspects(survey, ("poisoning", "skill")):
        yield from _lines_of(finding_id, passage, suspicion.rule)


def _lines_of(finding_id: str, passage: Passage, rule: str) -> Iterator[KnownSecret]:
    lines = (line.strip().removeprefix("- ") for line in passage.text.splitlines())
    for line in (line for line in lines if len(line) >= _SHORTEST_LINE):
        yield KnownSecret(finding_id, Secret(rule, "high", 0, 0, line, without_secrets(line)))


def _saved(request: dict[str, Any]) -> list[KnownSecret]:
    return [KnownSecret(finding_id, Secret(*fields)) for finding_id, *fields in request["texts"]]


def _out_of_reach(found: Target, place: str) -> Problem:
    step = "Delete that file or record yourself."
    return Problem("unsupported", found.hit.store, found.hit.path, f"It is in {place}.", step)
