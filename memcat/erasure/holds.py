"""Applies legal holds to targets. A hold beats every selector."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import PurePath

from memcat.catalog.holds import Hold
from memcat.erasure.origins import origins_of
from memcat.erasure.protected_passages import split_off
from memcat.erasure.selectors.person.accounts import Identities
from memcat.erasure.target import Target
from memcat.formats import segments
from memcat.formats.mentions import passages_of
from memcat.formats.segment import Segment
from memcat.model import Problem
from memcat.passages.markdown import Markdown
from memcat.passages.model import Cast
from memcat.records import FAILURES, Cut, Part, Record, Source, as_problem
from memcat.subject import Matcher
from memcat.subject.person import Person, identifiers_of
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import Workspace

Place = tuple[Cut, int, str]  # the bytes of a passage, the held person it is about, and its text


def apply_holds(
    workspace: Workspace, targets: list[Target], people: Sequence[Person], *, whole: bool
) -> None:
    """`people` are those being erased, if any."""
    holds = workspace.holds.active()
    if not holds:
        return
    check = _Check(workspace, holds, people)
    spreading: dict[str, Hold] = {}
    notes: dict[PurePath, Hold] = {}
    for each in list(targets):
        try:
            hold = check.hold_on(each, targets.append) if each.hit.status != "kept" else None
        except FAILURES as error:
            each.obstacle = as_problem(error, each.hit.store, each.record.path)
            continue
        if hold:
            each.obstacle = _held(each, hold)
            if each.hit.action == "delete" and (unit := _unit(each, whole)):
                spreading[unit] = hold
            if each.hit.action == "delete" and each.record.title:
                notes[PurePath(each.record.path)] = hold
    for each in targets if spreading or notes else ():
        unit = _unit(each, whole)
        if whole and each.record.portions and each.cuts:
            unit = origins_of(each, workspace.env)[0].conversation
        if not each.obstacle and (hold := spreading.get(unit) or _on_index(each, notes)):
            each.obstacle = _held(each, hold)


def _on_index(target: Target, notes: dict[PurePath, Hold]) -> Hold | None:
    """A note that is held keeps its index line."""
    index = PurePath(target.record.path)
    for note, hold in notes.items() if index.name == "MEMORY.md" else ():
        is_taken = target.hit.action == "delete" or f"{note.name})" in target.hit.text
        if is_taken and note.is_relative_to(index.parent):
            return hold
    return None


def _unit(target: Target, whole: bool) -> str:
    """What goes or stays as one: a git history, or a conversation that is deleted."""
    record = target.record
    if record.via and record.editing == "whole" and "table" not in record.where:
        return record.path
    return record.conversation if whole or target.hit.action == "delete" else ""


def _held(target: Target, hold: Hold) -> Problem:
    reason = f"The legal hold {hold.id} covers it."
    step = f"When it ends, run `memcat hold release {hold.id}` and purge again."
    return Problem("held", target.hit.store, target.record.path, reason, step, retryable=True)


class _Check:
    def __init__(self, workspace: Workspace, holds: list[Hold], erased: Sequence[Person]) -> None:
        self._workspace, self._holds = workspace, holds
        self._on_people = [hold for hold in holds if hold.kind == "subject"]
        self._people = [Person.parse(hold.subjects) for hold in self._on_people]
        self._matcher = Matcher(identifiers_of(self._people))
        self._identities = Identities(self._people, self._matcher)
        self._linked: set[Source] = set()
        self._places = lru_cache(maxsize=4)(self._find_places)
        self._named_in = lru_cache(maxsize=4096)(self._find_named)
        self._erased = [self._hold_on_person(person) for person in erased]

    def hold_on(self, target: Target, add: Callable[[Target], None]) -> Hold | None:
        """`add` is given a held passage that can stay while the target around it goes."""
        store = target.source.store
        for hold in self._holds:
            if hold.kind == "store" and hold.store in (store.id, store.name):
                return hold
        if target.hit.action == "scrub" and not any(self._erased):
            return None  # it destroys nothing that the store still holds
        for hold in self._holds:
            if hold.kind == "client" and hold.client in self._clients(target):
                return hold
        if self._erased and self._erased[target.person]:
            return self._erased[target.person]
        person = self._held_person(target, add) if self._people else None
        return None if person is None else self._on_people[person]

    def _hold_on_person(self, person: Person) -> Hold | None:
        named = (self._named_in(identifier.text) for identifier in person.identifiers)
        return next((self._on_people[number] for number in named if number is not None), None)

    def _clients(self, target: Target) -> set[str]:
        """What cannot be attributed may be any client's whose work the store pools."""
        config, store = self._workspace.config, target.source.store
        clients = {e.client for e in config.stores if e.client and e.name == store.name}
        for origin in origins_of(target, self._workspace.env):
            unknown = store.clients if store.scope != "user" else ()
            clients.update(config.clients_of(origin.projects) if origin.projects else unknown)
        return clients

    def _held_person(self, target: Target, add: Callable[[Target], None]) -> int | None:
        record, source = target.record, target.source
        if record.owners and source not in self._linked:
            self._identities.link(source)
            self._linked.add(source)
        owners = self._identities.owners(source, record)
        for person in (*owners.own, *owners.same_name, *owners.named_id):
            return person
        titles = () if record.summary else (record.title, record.name)
        is_edit = target.hit.action == "edit"
        for text in titles if is_edit else (target.hit.text, *titles):
            if (named := self._named_in(text)) is not None:
                return named
        for stretch, person, text in self._places(record):
            if target.hit.action == "delete":
                return person
            held = split_off(target, [stretch], text) if is_edit else None
            if held is target:
                return person
            if held:
                held.keep(f"The legal hold {self._on_people[person].id} covers it.")
                add(held)
        return None

    def _find_named(self, text: str) -> int | None:
        return next((m.person for m in self._matcher.find(text) if m.rule != "lone-name"), None)

    def _find_places(self, record: Record) -> list[Place]:
        places = []
        for part in record.parts:
            with suppress(FileNotFoundError):
                afresh = Part(part.field, part.content, part.layout, part.name)
                for segment in segments(afresh, self._triggers):
                    for person, span in self._spans(segment):
                        start, end = map(segment.byte_at, span)
                        text = segment.text[slice(*span)].strip()
                        places.append((Cut(part.field, start, end, b""), person, text))
        return places

    def _spans(self, segment: Segment) -> Iterator[tuple[int, tuple[int, int]]]:
        """Their passages. In a note, all that stands under their name is theirs too."""
        matches = self._matcher.find(segment.text)
        cast = Cast(identifiers_of(self._people), self._matcher)
        for passage in passages_of(segment, cast, matches):
            if passage.certainty == "certain" or passage.match.rule != "lone-name":
                yield passage.match.person, passage.span
        matches = [match for match in matches if match.rule != "lone-name"]
        markdown = Markdown(segment.text) if matches and segment.style == "note" else None
        for match in matches:
            if markdown and (block := markdown.block_at(match.start)).kind != "code":
                yield match.person, (0, len(segment.text)) if block.kind == "front" else block.whole

    @cached_property
    def _triggers(self) -> Triggers:
        return Triggers(identifiers_of(self._people))
