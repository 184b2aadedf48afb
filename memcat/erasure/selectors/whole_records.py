"""Selectors that take records whole, by where or when they came from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from memcat.env import Env
from memcat.erasure.origins import origin_of, portions_of
from memcat.erasure.selector import Selector
from memcat.erasure.target import Target, target
from memcat.formats.jsontext import spans_to_remove
from memcat.formats.segment import decode
from memcat.formats.wrappers import unwrapped
from memcat.model import Problem, Skipped
from memcat.records import Cut, Portion, Record, Source
from memcat.workspace import Workspace

Verdict = Literal["take", "leave"] | Problem | Skipped
_SHOWN = 300


class WholeSelector(Selector):
    """Subclasses judge each record, and each portion of a shared one."""

    whole = True
    rule = "origin"
    env: Env

    def judge(self, source: Source, record: Record, origin: Portion) -> Verdict:
        raise NotImplementedError

    def person_of(self, origin: Portion) -> int:
        return 0

    def prepare(self, workspace: Workspace, sources: Sequence[Source]) -> list[Problem]:
        self.env = workspace.env
        return []

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem | Skipped]:
        if record.portions:
            yield from self._portions(source, record)
            return
        origin = origin_of(record, source.store, self.env)
        verdict = self.judge(source, record, origin)
        if verdict == "take":
            text = record.name or record.title or record.path
            yield target(source, record, text, self.rule, person=self.person_of(origin))
        elif not isinstance(verdict, str):
            yield verdict

    def _portions(self, source: Source, record: Record) -> Iterator[Target | Problem | Skipped]:
        taken = []
        whole = origin_of(record, source.store, self.env)
        for portion in portions_of(record, self.env):
            portion = portion if portion.projects else replace(portion, projects=whole.projects)
            verdict = self.judge(source, record, portion)
            if verdict == "take":
                taken.append(portion)
            elif not isinstance(verdict, str):
                yield verdict
        is_emptied = len(taken) == len(portions_of(record, self.env))
        if (
            is_emptied
            and source.store.scope == "project"
            and self.judge(source, record, whole) == "take"
        ):
            yield target(source, record, record.name, self.rule, person=self.person_of(whole))
            return
        if not taken:
            return
        part = record.parts[0]
        with unwrapped(part.content) as plain:
            data = b"".join(plain.chunks)
        line, counted = 1, 0
        for portion, spans in zip(taken, spans_to_remove(data, taken), strict=True):
            line, counted = line + data.count(b"\n", counted, portion.start), portion.start
            cuts = [Cut(part.field, start, end, b"") for start, end in spans]
            text = decode(data[portion.start : min(portion.end, portion.start + 2**20)]).strip()
            shown, person = text if part.layout.note else text[:_SHOWN], self.person_of(portion)
            yield target(
                source, record, shown, self.rule, cuts=cuts, where={"line": line}, person=person
            )
