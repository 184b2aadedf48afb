"""Reads every note, and the addresses and records in conversations, for the people in them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from memcat.erasure.own_files import STORE_ID
from memcat.erasure.plan import Job, Progress
from memcat.erasure.search import search
from memcat.erasure.selector import Selector
from memcat.formats import segments
from memcat.formats.limits import Unreadable
from memcat.model import Limit, Problem, Skipped, well_formed
from memcat.passages.sentences import after_prefix
from memcat.records import Hint, Record, Source
from memcat.reports.people.joining import KnownPerson, Sighted, as_listed, people_of
from memcat.reports.people.mentions import Mention, mentions_in
from memcat.workspace import SearchScope, Workspace
from memcat.workspace.contents import all_passages, is_current
from memcat.workspace.owner import own_identifiers

# An address, and a full name under a label. Each starts with a literal, which `re` finds fast.
_CUES = (r"@(?<=\w@)[\w-]{1,63}\.[A-Za-z]", r'ame\\*"?: ?\\*"?[^\sa-z"\\][^\s"]{1,30} [^\sa-z"]')
_IN_BYTES = [re.compile(cue.encode()) for cue in _CUES]
_IN_TEXT = [re.compile(cue) for cue in _CUES]
_REACH = 240  # characters on either side of a cue, in a long line


@dataclass
class Census:
    people: list[KnownPerson]
    sensitive: list[dict[str, str]]  # all that was seen, whoever's it is
    problems: list[Problem]
    skipped: list[Skipped]
    limits: list[Limit]


def take_census(workspace: Workspace, search_scope: SearchScope, progress: Progress) -> Census:
    reader = _Reader()
    with search(Job(workspace, reader, search_scope, progress=progress)) as plan:
        sightings = sorted(reader.sightings.values(), key=lambda each: each.store)
    sensitive = as_listed(found for each in sightings for found in each.mention.sensitive)
    people = people_of(sightings, own_identifiers(workspace.env))
    return Census(people, sensitive, plan.read_problems, plan.skipped, plan.limits)


class _Reader(Selector):
    """It selects nothing, and only takes note."""

    def __init__(self) -> None:
        self.sightings: dict[tuple[str, int, int], Sighted] = {}
        self._mentions_in = lru_cache(1 << 14)(mentions_in)

    def hint(self, source: Source) -> Hint | None:
        return None if source.store.id == STORE_ID else Hint()

    def select(self, source: Source, record: Record) -> Iterator[Problem]:
        """Skills are left out: the people in them are their authors and examples."""
        if record.kind in ("skill", "cache") or not is_current(record):
            return
        try:
            if record.kind == "transcript":
                for text in _around_cues(record):
                    self._note(source, text, self._mentions_in(text))
            else:
                self._read_note(source, record)
        except Unreadable as error:
            yield error.problem(source.store.id, record.path)

    def _read_note(self, source: Source, record: Record) -> None:
        """In a note on one person, a birth date that follows no name is theirs."""
        texts = [well_formed(each.text) for each in all_passages(source, record)]
        mentions = [self._mentions_in(text) for text in texts]
        names = {each.name for found in mentions for each in found if " " in each.name}
        subject = names.pop() if len(names) == 1 and not record.summary else ""
        for text, found in zip(texts, mentions, strict=True):
            own = [m if m.name or m.identifiers else replace(m, name=subject) for m in found]
            self._note(source, text, own)

    def _note(self, source: Source, text: str, mentions: list[Mention]) -> None:
        passage = hash(text[after_prefix(text, 0, len(text)) :].strip())
        for number, mention in enumerate(mentions):
            store = source.store.id
            self.sightings[store, passage, number] = Sighted(mention, passage, store)


class _Cues:
    overlap = 256
    words: tuple[tuple[str, ...], ...] = ()

    def fires(self, data: bytes) -> bool:
        return any(cue.search(data) for cue in _IN_BYTES)

    def offsets(self, data: bytes) -> list[int]:
        return sorted(found.end() - 1 for cue in _IN_BYTES for found in cue.finditer(data))


def _around_cues(record: Record) -> Iterator[str]:
    for part in record.parts:
        for segment in segments(part, _Cues()):
            text, done = segment.text, 0
            cues = sorted(found.start() for cue in _IN_TEXT for found in cue.finditer(text))
            if not cues and len(text) < _REACH:  # the value under a label
                yield well_formed(text)
            for cue in cues:
                if cue >= done:
                    start = _start(text, max(done, cue - _REACH), cue)
                    done = _end(text, cue)
                    yield well_formed(text[start:done])


def _start(text: str, low: int, cue: int) -> int:
    """The start of the line, or else of a word."""
    if (line := text.rfind("\n", low, cue)) >= 0:
        return line + 1
    return max(low, text.find(" ", low, cue)) if low else 0


def _end(text: str, cue: int) -> int:
    high = cue + _REACH
    if (line := text.find("\n", cue, high)) >= 0:
        return line
    if high >= len(text):
        return len(text)
    return max(text.rfind(sign, cue, high) for sign in ' ,"') + 1 or high
