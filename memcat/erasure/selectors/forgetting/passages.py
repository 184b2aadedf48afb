"""Selects passages and notes by their ids, with their index lines and their copies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from memcat.env import Env
from memcat.erasure.excerpt_targets import excerpt_target, note_line_target
from memcat.erasure.origins import origins_of
from memcat.erasure.selector import Selector
from memcat.erasure.selectors.forgetting.choices import Choice, saved_choices
from memcat.erasure.selectors.note_lines import NoteLine, NoteLines
from memcat.erasure.target import Target, target
from memcat.formats import segments, text_of
from memcat.formats.excerpts import Excerpt
from memcat.formats.limits import Unreadable
from memcat.formats.segment import Segment
from memcat.model import NOTE_KINDS, Problem, Skipped
from memcat.passages.model import ERASED, ERASED_WORD, Span
from memcat.passages.sentences import after_prefix, line_around
from memcat.records import Hint, Part, Record, Source
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import Workspace
from memcat.workspace.contents import is_current
from memcat.workspace.ids import ListedPassage, listed_passages, record_id

_MOST_SHOWN = 64 << 10
_STAND_INS = {"note": "", "code": ERASED_WORD}
_TEXT = ("note", "prose")


class Forgotten(Selector):
    action = "forget"

    def __init__(self, choices: Sequence[Choice]) -> None:
        self._choices = choices
        self._seekers = [_Seeker(choice) for choice in choices]
        self._triggers = Triggers([], [text for each in self._seekers for text in each.literals])

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        return {"kind": "choice", "ids": sorted(choice.id for choice in self._choices)}

    def prepare(self, workspace: Workspace, sources: Sequence[Source]) -> list[Problem]:
        self._env = workspace.env
        return []

    def hint(self, source: Source) -> Hint:
        """A record that goes whole may have no words to fire on."""
        own = (each for each in self._seekers if each.choice.store == source.store.id)
        return Hint(self._triggers if all(each.literals for each in own) else None)

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem | Skipped]:
        own_id = record_id(source.store.id, record)
        if any(each.record == own_id and each.passage is None for each in self._choices):
            yield _whole(source, record)
            return
        for part in record.parts:
            try:
                for segment in segments(part, self._triggers, by_string=True):
                    yield from self._in_segment(source, record, part, segment, own_id)
            except Unreadable as error:
                yield error.problem(source.store.id, record.path)

    def conclude(self, targets: list[Target]) -> list[Target]:
        company = {name for each in self._seekers for name in each.conversations}
        return [each for each in targets if not each.needs_company or each.conversation in company]

    def request(self, person: int) -> dict[str, Any]:
        return {"kind": "passages", "choices": [asdict(choice) for choice in self._choices]}

    def resume(self, request: dict[str, Any]) -> int | None:
        if request["kind"] != "passages":
            return None
        earlier = {choice.id for choice in saved_choices(request)}
        return 0 if earlier <= {choice.id for choice in self._choices} else None

    def _in_segment(
        self, source: Source, record: Record, part: Part, segment: Segment, own_id: str
    ) -> Iterator[Target | Skipped]:
        going: list[Span] = []
        if wanted := {each.id for each in self._choices if each.record == own_id}:
            for passage in listed_passages(source.store.id, record, segment.text):
                if passage.id in wanted:
                    going.append(passage.span)
                    excerpt = _excerpt(segment, passage)
                    yield excerpt_target(source, record, part, excerpt, "chosen", "certain")
        for seeker in self._seekers:
            for line, excerpt in seeker.copies(segment, going, record):
                found = note_line_target(source, record, part, line, excerpt)
                if reason := _why_it_stays(found, line, seeker.choice, self._env):
                    if not found.needs_company and line.reach != "beside":
                        yield Skipped(source.store.id, reason, record.path)
                else:
                    going.append(excerpt.span)
                    yield found


class _Seeker:
    """Finds the copies of one choice."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self.conversations = {choice.conversation}  # its own, and those that name its file
        self._note_lines = NoteLines([*choice.lines, *choice.references])
        self._distinct = [line for line in choice.lines if line.reach == "anywhere"]
        # With no distinct line beside them, short ones count only in those conversations.
        self._short = [] if self._distinct else choice.lines
        first_lines = (choice.passage or "").splitlines()[:1]
        self.literals = [*self._note_lines.literals, *first_lines]

    def copies(
        self, segment: Segment, going: list[Span], record: Record
    ) -> Iterator[tuple[NoteLine, Excerpt]]:
        text = segment.text
        if self._note_lines.file_in(segment):
            self.conversations.add(record.conversation or record.path)
        found = self._note_lines.find(segment, going, record.path)
        if segment.style not in _TEXT:
            for line in self._distinct:
                spans = _places(text, line.text)
                found += [(line, Excerpt(segment, at, [(*at, ERASED_WORD)])) for at in spans]
        elif segment.style == "prose":
            for line in self._short:
                spans = (at for at in _places(text, line.text) if _is_whole_line(text, at))
                in_company = line._replace(reach="conversation")
                found += [(in_company, Excerpt(segment, at, [(*at, ERASED)])) for at in spans]
        for line, excerpt in sorted(found, key=lambda each: -len(each[0].text)):
            if not any(start < excerpt.span[1] and excerpt.span[0] < end for start, end in going):
                yield line, excerpt


def _why_it_stays(found: Target, line: NoteLine, choice: Choice, env: Env) -> str:
    """The same words may be another note's or another project's own."""
    record, store = found.record, found.source.store
    is_in_pool = store.scope == "pooled" and store.agent == choice.agent
    step = "`memcat search` gives its id, to forget it too."
    if record.kind in NOTE_KINDS and is_current(record):
        is_reference = line in choice.references and store.id == choice.store
        is_index = found.source.conventions.is_note_index(record.path)
        is_derived = is_in_pool or (store.id == choice.store and (record.summary or is_index))
        if not (is_reference or (is_derived and record.kind == "memory")):
            return f"This note has the same words, and stays. {step}"
    projects = {project for origin in origins_of(found, env) for project in origin.projects}
    is_elsewhere = choice.projects and projects and projects.isdisjoint(choice.projects)
    if is_elsewhere and not is_in_pool:
        return f"It has the same words, but is another project's, and stays. {step}"
    return ""


def _whole(source: Source, record: Record) -> Target:
    text = "\n".join(text_of(part, _MOST_SHOWN).strip() for part in record.parts)
    return target(source, record, text or record.name, "chosen", role="own-note")


def _excerpt(segment: Segment, passage: ListedPassage) -> Excerpt:
    start, end = passage.span
    if segment.style != "note":
        start = segment.text.index(passage.text, start)
        end = start + len(passage.text)
    return Excerpt(segment, (start, end), [(start, end, _STAND_INS.get(segment.style, ERASED))])


def _places(text: str, line: str) -> Iterator[Span]:
    start = text.find(line)
    while start >= 0:
        yield start, start + len(line)
        start = text.find(line, start + len(line))


def _is_whole_line(text: str, span: Span) -> bool:
    start, end = line_around(text, *span)
    return after_prefix(text, start, end) == span[0] and not text[span[1] : end].strip()
