"""Applies legal holds to targets. A hold beats every selector."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath

from memcat.catalog.holds import Hold
from memcat.erasure.origins import origins_of
from memcat.erasure.protected_passages import split_off
from memcat.erasure.review.undecided import is_history
from memcat.erasure.selectors.person.accounts import Identities
from memcat.erasure.target import Target
from memcat.formats import segments
from memcat.formats.mentions import passages_of
from memcat.formats.segment import Segment
from memcat.model import Problem
from memcat.passages.markdown import Markdown
from memcat.passages.model import Cast
from memcat.policy.holds import covers, holds_on_people, is_binding, matcher_of, pooled_clients
from memcat.records import FAILURES, Cut, Part, Record, Source, as_problem
from memcat.subject import Identifier
from memcat.subject.person import Person, identifiers_of
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import Workspace

Place = tuple[Cut, int, str]  # the bytes of a passage, the held person it is about, and its text


def apply_holds(
    workspace: Workspace,
    targets: list[Target],
    people: Sequence[Person],
    *,
    whole: bool,
    holds: Sequence[Hold] | None = None,
) -> None:
    """`people` are those being erased, with all that is known to identify them.

    Without `holds`, the workspace's are read afresh. A second call adds only what new holds cover.
    """
    if holds is None:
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
    if not (spreading or notes):
        return
    for each in targets:
        unit = _unit(each, whole)
        if whole and each.record.portions and each.cuts:
            unit = origins_of(each, workspace.env)[0].conversation
        if not each.obstacle and (hold := spreading.get(unit) or _on_index(each, notes)):
            each.obstacle = _held(each, hold)


def hold_on_any(workspace: Workspace, targets: Sequence[Target]) -> Hold | None:
    """For a change that is made whole or not at all."""
    check = _Check(workspace, workspace.holds.active(), ())
    return next(filter(None, map(check.hold_on, targets)), None)


def _on_index(target: Target, notes: dict[PurePath, Hold]) -> Hold | None:
    """A note that is held keeps its index line."""
    if not target.source.conventions.is_note_index(target.record.path):
        return None
    index = PurePath(target.record.path)
    for note, hold in notes.items():
        is_taken = target.hit.action == "delete" or f"{note.name})" in target.hit.text
        if is_taken and note.is_relative_to(index.parent):
            return hold
    return None


def _unit(target: Target, whole: bool) -> str:
    """What goes or stays as one: a git history, or a conversation that is deleted."""
    record = target.record
    if is_history(record):
        return record.path
    return record.conversation if whole or target.hit.action == "delete" else ""


def _held(target: Target, hold: Hold) -> Problem:
    reason = f"The legal hold {hold.id} covers it."
    step = f"{hold.how_it_ends} and purge again."
    return Problem("held", target.hit.store, target.record.path, reason, step, retryable=True)


class _Check:
    """Tells `covers` what a target would take, and finds the held people's passages in it."""

    def __init__(
        self, workspace: Workspace, holds: Sequence[Hold], erased: Sequence[Person]
    ) -> None:
        self._workspace, self._holds, self._erased = workspace, holds, erased
        self._on_people = holds_on_people(holds)
        self._people = [Person.parse(hold.subjects) for hold in self._on_people]
        self._matcher = matcher_of(self._on_people)
        self._identities = Identities(self._people, self._matcher)
        self._linked: set[Source] = set()
        self._places = lru_cache(maxsize=4)(self._find_places)
        self._on_erased = lru_cache(maxsize=None)(self._find_on_erased)

    def hold_on(self, target: Target, add: Callable[[Target], None] | None = None) -> Hold | None:
        """`add` is given a held passage that can stay while the target around it goes."""
        source = target.source
        on_erased = self._on_erased(source)
        if target.hit.action == "scrub" and not any(on_erased):
            # It destroys nothing that the store still has, so only a hold on the store binds.
            return covers(self._holds, source.store, clients=())
        clients, texts = self._clients(target), _texts(target)
        if hold := covers(self._holds, source.store, clients=clients, texts=texts):
            return hold
        if on_erased and on_erased[target.person]:
            return on_erased[target.person]
        person = self._held_person(target, add) if self._people else None
        return None if person is None else self._on_people[person]

    def _find_on_erased(self, source: Source) -> list[Hold | None]:
        """For each person who is being erased, the hold on them."""
        return [
            covers(self._on_people, source.store, texts=_known_as(person))
            for person in self._erased
        ]

    def _clients(self, target: Target) -> set[str]:
        config, store = self._workspace.config, target.source.store
        if not any(hold.client for hold in self._holds):
            return set()
        clients = {e.client for e in config.stores if e.client and e.name == store.name}
        for origin in origins_of(target, self._workspace.env):
            projects = origin.projects
            clients.update(config.clients_of(projects) if projects else pooled_clients(store))
        return clients

    def _held_person(self, target: Target, add: Callable[[Target], None] | None) -> int | None:
        record, source = target.record, target.source
        if record.owners and source not in self._linked:
            self._identities.link(source)
            self._linked.add(source)
        owners = self._identities.owners(source, record)
        for person in (*owners.own, *owners.same_name, *owners.named_id):
            return person
        for stretch, person, text in self._places(record):
            if target.hit.action == "delete":
                return person
            held = split_off(target, [stretch], text) if target.hit.action == "edit" else None
            if held is None:
                continue
            if held is target or add is None:
                return person
            held.keep(f"The legal hold {self._on_people[person].id} covers it.")
            add(held)
        return None

    def _find_places(self, record: Record) -> list[Place]:
        places = []
        triggers = _triggers(tuple(tuple(person.identifiers) for person in self._people))
        for part in record.parts:
            with suppress(FileNotFoundError):
                afresh = Part(part.field, part.content, part.layout, part.name)
                for segment in segments(afresh, triggers):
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
            if passage.certainty == "certain" or is_binding(passage.match):
                yield passage.match.person, passage.span
        matches = list(filter(is_binding, matches))
        markdown = Markdown(segment.text) if matches and segment.style == "note" else None
        for match in matches:
            if markdown and (block := markdown.block_at(match.start)).kind != "code":
                yield match.person, (0, len(segment.text)) if block.kind == "front" else block.whole


def _texts(target: Target) -> list[str]:
    """An edit's own text is left out: the held passages in it are found one by one."""
    record = target.record
    names = [] if record.summary else [record.title, record.name]
    return list(filter(None, names if target.hit.action == "edit" else [target.hit.text, *names]))


def _known_as(person: Person) -> list[str]:
    return [*(each.text for each in person.identifiers), *(owner for _, owner in person.ids)]


@lru_cache(maxsize=1)
def _triggers(people: tuple[tuple[Identifier, ...], ...]) -> Triggers:
    """They take long to build, and a server asks about the same people on every call."""
    return Triggers(people)
