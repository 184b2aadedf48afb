"""Selects all about one or several people."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from memcat.erasure.attached import SameFiles, TheirFile, going_files
from memcat.erasure.documents import Documents, goes_whole
from memcat.erasure.echoes import (
    Echoes,
    Phrase,
    is_setting,
    kept_near,
    lines_of,
    phrases_of,
    references_to,
    weakened,
)
from memcat.erasure.examining import Examiner
from memcat.erasure.following import Known, Trail, has_withdrawn, key_of, sources_of
from memcat.erasure.identity import Identities
from memcat.erasure.known_matcher import FOLLOWED, SUGGESTED, KnownMatcher
from memcat.erasure.masking import mask_people
from memcat.erasure.notes import note_texts, people_in_notes, text_if_there
from memcat.erasure.passage_targets import NAMESAKE, Who
from memcat.erasure.person import Person
from memcat.erasure.selector import Selector, Target
from memcat.erasure.short_name_reach import ShortNameReach
from memcat.erasure.sightings import note_in_trails
from memcat.model import Extent, Problem, UsageError
from memcat.passages.markdown import front_matter
from memcat.passages.model import Cast
from memcat.passages.sentences import is_in_path, sentence_around
from memcat.records import FAILURES, Hint, Record, Source, as_problem
from memcat.subject import Identifier, Matcher, Triggers
from memcat.workspace import Workspace
from memcat.workspace.owner import own_identifiers
from memcat.workspace.threads import side_by_side


class People(Selector):
    def __init__(
        self,
        people: Sequence[Person],
        extent: Extent = "passage",
        include_possible: bool = False,
        follow: bool = True,
    ) -> None:
        self.people, self.extent, self.include_possible = people, extent, include_possible
        self.follow = follow and extent != "mention"
        self.receipts = len(people)
        self._trails = [Trail(person) for person in people]
        self._known: list[list[Known]] = []
        self._others: frozenset[str] | None = None
        self._resumed: list[tuple[int, dict[str, Any]]] = []
        self._examiner: Examiner
        self._start_afresh()
        self._take_up_identifiers()

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        who = self.people[person]
        return {
            "kind": "subject",
            "identifiers": [
                {
                    "kind": each.kind,
                    "fingerprint": workspace.vault.fingerprint(each.text.casefold()),
                }
                for each in who.identifiers
            ],
            "follow": self.follow,
            "followed_identifiers": sum(each.source == FOLLOWED for each in self._known[person]),
            "store_ids": len(who.ids),
            "namesake_identifiers": len(who.exclude),
            "extent": self.extent,
            "include_possible": self.include_possible,
            **({"reference": who.reference} if who.reference else {}),
        }

    def identifiers(self, person: int) -> list[Known]:
        """Who memcat takes the person to be, and why."""
        return self._known[person]

    def as_known(self, person: int, *, trust_name: bool = True) -> Person:
        """With the identifiers that were followed."""
        known = self._trails[person].known(trust_name=trust_name)
        sure = [Identifier(each.text, each.kind) for each in known if each.source != SUGGESTED]
        return replace(self.people[person], identifiers=sure)

    def prepare(self, workspace: Workspace, sources: Sequence[Source]) -> Iterable[Problem]:
        self._env, self._sources = workspace.env, sources
        self._refuse_unknown_stores(workspace, sources)
        if self._others is None:
            self._meet_the_home()
        # Notes are small and say much, so following them first mostly saves a second search.
        notes = self._in_notes()
        while self._follow(notes):
            notes = self._in_notes()
        problems = side_by_side(self._link, sources, lambda source: source.store.remote)
        if self.extent != "mention":
            self._phrases |= dict.fromkeys(self._derive_phrases(notes))
        echoes = Echoes(self._phrases)
        if echoes.literals != self._examiner.echoes.literals:
            triggers = Triggers(self.matcher.sought, echoes.literals)
            self._examiner = replace(self._by_name, triggers=triggers, echoes=echoes)
        return filter(None, problems)

    def hint(self, source: Source) -> Hint:
        return Hint(self._examiner.triggers, self.identities.wanted_in(source))

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem]:
        for found in self._examiner.examine(source, record):
            if isinstance(found, Target):
                if found.is_by_name and any(
                    name in found.hit.text or found.derived_from.endswith(name)
                    for store, name in self._kept_notes
                    if store == found.hit.store
                ):
                    found.keep(NAMESAKE)
                self._widen(found)
            yield found

    def conclude(self, targets: list[Target]) -> list[Target]:
        targets = self._with_short_names_in_reach(targets)
        self._conversations |= {
            (each.person, each.conversation)
            for each in targets
            if each.is_wanted and not each.needs_company
        }
        company = self._conversations | self._examiner.visited
        return [
            each
            for each in targets
            if not each.needs_company or (each.person, each.conversation) in company
        ]

    def learn(self, targets: Sequence[Target]) -> bool:
        """Further identifiers, the lines of earlier versions of their notes, and the links to
        their other files."""
        before = self._known
        has_followed = self._follow(targets)
        if has_withdrawn(before, self._known):
            return True  # so some of these targets are not theirs
        known = {phrase.text for phrase in self._phrases}
        notes = {phrase.note for phrase in self._phrases}
        phrases: list[Phrase] = []
        references: list[Phrase] = []
        for each in filter(lambda each: each.is_wanted, targets):
            for line in lines_of(each.note_text) if each.note_text else ():
                if not (line in known or is_setting(line) or self._goes_by_name(line)):
                    known.add(line)
                    phrases += phrases_of([line], "conversation", each.person, each.derived_from)
            if each.hit.rule == "title" and each.record.name and each.record.path not in notes:
                references += self._references(each, "")
        if phrases:
            texts = (text for _, text in note_texts(self._sources))
            phrases = weakened(phrases, texts, from_notes=False)
        self._phrases |= dict.fromkeys([*references, *phrases])
        return has_followed or bool(references or phrases)

    def follow_up(self, targets: Sequence[Target]) -> Selector | None:
        if self.extent == "document" and (documents := self._whole_conversations(targets)):
            return documents
        self._files |= {each.file.digest: each.file for each in going_files(targets)}
        return SameFiles(self._files.values(), targets) if self._files else None

    def _whole_conversations(self, targets: Sequence[Target]) -> Selector | None:
        # One that a namesake's passage shares, or that others build on, loses only passages.
        shared = {
            each.record.conversation
            for each in targets
            if each.hit.status == "kept" or (each.record.summary and each.hit.kind == "transcript")
        }
        shared.add("")
        for each in targets:
            record = each.record
            if (
                _names_them(each)
                and record.kind == "transcript"
                and record.conversation not in shared
            ):
                self._documents.setdefault(record.conversation, each.person)
        return Documents(self._documents) if self._documents else None

    def mask(self, text: str) -> str:
        ids = [owner for linked in self.identities.linked for _, owner in linked]
        return mask_people(text, self.identities.people, self.matcher, ids)

    def request(self, person: int) -> dict[str, Any]:
        return {
            "kind": "subject",
            "person": self.people[person].saved(),
            "extent": self.extent,
            "include_possible": self.include_possible,
            "follow": self.follow,
            "identifiers": self._trails[person].saved(),
            "reach": self._reach.saved(person),
            "linked": sorted(self.identities.linked[person]),
            "phrases": [[p.text, p.reach, p.note] for p in self._phrases if p.person == person],
            "conversations": sorted(name for who, name in self._conversations if who == person),
            "files": [list(file[:3]) for file in self._files.values() if file.person == person],
            "documents": sorted(name for name, who in self._documents.items() if who == person),
        }

    def resume(self, request: dict[str, Any]) -> int | None:
        if request["kind"] != "subject":
            return None
        earlier = Person.parse(**request["person"])
        person = next((n for n, own in enumerate(self.people) if own.covers(earlier)), None)
        if person is None:
            return None
        self._resumed.append((person, request))
        self._restore(person, request)
        if self.follow:
            self._trails[person].restore(request.get("identifiers", ()))
            self._take_up_identifiers()
        return person

    def _start_afresh(self) -> None:
        self._linked: list[set[tuple[str, str]]] = [set() for _ in self.people]
        self._phrases: dict[Phrase, None] = {}
        self._conversations: set[tuple[int, str]] = set()  # those with a hit, by person
        self._documents: dict[str, int] = {}  # conversations that go whole
        self._kept_notes: set[tuple[str, str]] = set()  # a store, and a file name
        self._files: dict[str, TheirFile] = {}  # their pictures and documents, by digest
        self._reach = ShortNameReach()
        for person, request in self._resumed:
            self._restore(person, request)

    def _restore(self, person: int, request: dict[str, Any]) -> None:
        self._linked[person] |= {(store, owner) for store, owner in request["linked"]}
        self._reach.restore(person, request.get("reach", ()))
        self._conversations |= {(person, name) for name in request["conversations"]}
        if self.extent != "mention":
            for text, reach, note in request["phrases"]:
                self._phrases[Phrase(text, reach, person, note)] = None
            for digest, sample, text in request.get("files", ()):
                self._files[digest] = TheirFile(digest, sample, text, person)
        if self.extent == "document":
            self._documents |= dict.fromkeys(request["documents"], person)

    def _meet_the_home(self) -> None:
        self._others = people_in_notes(self._sources)
        owners = {key_of(Identifier(text, "email")) for text in own_identifiers(self._env)}
        for trail in self._trails:
            trail.owners = owners
        self._known = []
        self._take_up_identifiers()

    def _follow(self, targets: Iterable[Target]) -> bool:
        """Whether these targets change who the people are taken to be."""
        if not self.follow:
            return False
        note_in_trails(self._trails, targets, self.identities.accounts, self._env)
        return self._take_up_identifiers()

    def _take_up_identifiers(self) -> bool:
        known, before = [trail.known() for trail in self._trails], self._known
        self._known = known
        if before and sources_of(known) == sources_of(before):
            return False
        if has_withdrawn(before, known):
            self._start_afresh()  # what was derived through that identifier may be another's
        self.matcher = KnownMatcher(known)
        self.names = Triggers(self.matcher.sought)
        excluded = [person.exclude for person in self.people]
        namesakes = Cast(excluded, Matcher(excluded)) if any(excluded) else None
        cast = Cast(self.matcher.sure, self.matcher, self._others or frozenset())
        people = [self.as_known(person) for person in range(len(self.people))]
        self.identities = Identities(people, self.matcher)
        self.identities.linked = self._linked
        who = Who(cast, self.matcher, namesakes, self.follow)
        self._by_name = Examiner(self.extent, who, self.identities, self.names, Echoes(()))
        self._examiner = self._by_name
        return True

    def _with_short_names_in_reach(self, targets: list[Target]) -> list[Target]:
        self._reach.extend(targets, self._env)
        if self.extent != "mention":
            unread = self._reach.unread(self._sources, targets, self.names, self._env)
            for source, record in list(unread):
                with suppress(*FAILURES):  # the search itself has met and reported it
                    found = [t for t in self.select(source, record) if isinstance(t, Target)]
                    targets += [each for each in found if each.hit.rule == "lone-name"]
        return [
            each
            for each in targets
            if not (each.short_name and each.hit.rule == "lone-name")
            or self._reach.has(each, self._env)
        ]

    def _widen(self, found: Target) -> None:
        if found.hit.status == "possible" and self.include_possible:
            found.hit.status = "erase"
        if (
            self.extent == "document"
            and _names_them(found)
            and goes_whole(found.record, found.source)
        ):
            found.hit.action, found.obstacle = "delete", None

    def _refuse_unknown_stores(self, workspace: Workspace, sources: Sequence[Source]) -> None:
        known = {source.store.id for source in sources} | {e.name for e in workspace.config.stores}
        known |= {store for linked in self.identities.linked for store, _ in linked}
        for store in {store for person in self.people for store, _ in person.ids} - known:
            raise UsageError(f"--id names no store: {store!r}.", "`memcat scan` lists them.")

    def _link(self, source: Source) -> Problem | None:
        try:
            self.identities.link(source)
        except FAILURES as error:
            return as_problem(error, source.store.id)
        return None

    def _derive_phrases(self, in_notes: Sequence[Target]) -> list[Phrase]:
        phrases: list[Phrase] = []
        references: list[Phrase] = []
        agents, deleted = set(), set()
        for found in in_notes:
            record, person = found.record, found.person
            self._widen(found)
            if found.hit.status == "kept" and found.hit.rule == "title":
                self._kept_notes.add((found.hit.store, PurePath(record.path).name))
            if not found.is_wanted or not _removes_lines(found) or record.path in deleted:
                continue
            text = found.hit.text
            agents.add(found.source.store.agent)
            if found.hit.action == "delete":
                text = text_if_there(record)
                deleted.add(record.path)
                references += self._references(found, front_matter(text).get("name", ""))
                name = PurePath(record.path).name
                references.append(Phrase(name, "file", person, record.path))
            if lines := [line for line in lines_of(text) if not self._goes_by_name(line)]:
                phrases += phrases_of(lines, "conversation", person, record.path)
        notes = note_texts(source for source in self._sources if source.store.agent in agents)
        texts = {record.path: text for record, text in notes} if phrases or references else {}
        return [*kept_near(references, texts), *weakened(phrases, texts.values())]

    @staticmethod
    def _references(note: Target, name: str) -> Iterator[Phrase]:
        path = note.record.path
        for other, text in note_texts([note.source], near=path):
            if other.path != path:
                yield from references_to(path, name, other.path, text, note.person)

    def _in_notes(self) -> list[Target]:
        """Whatever goes wrong here, the search itself meets and reports."""
        targets: list[Target] = []
        for source in self._sources:
            notes = []
            with suppress(*FAILURES):
                notes = list(source.notes(Hint(self.names)))
            for record in notes:
                with suppress(*FAILURES):
                    found = list(self._by_name.examine(source, record))
                    targets += [each for each in found if isinstance(each, Target)]
        return targets

    def _goes_by_name(self, line: str) -> bool:
        """Whether the rule for sentences would erase all of this line in any conversation."""
        return any(
            match.certainty == "certain"
            and sentence_around(line, match.start, match.end) == (0, len(line))
            and not is_in_path(line, match.start, match.end)
            for match in self.matcher.find(line)
        )


def _names_them(found: Target) -> bool:
    """An index line is loaded into every conversation, which does not make each one theirs."""
    return found.is_wanted and (found.hit.rule != "derived" or bool(found.note_text))


def _removes_lines(found: Target) -> bool:
    is_removed = not found.hit.shared and any(not cut.replacement for cut in found.cuts)
    return found.hit.action == "delete" or is_removed
