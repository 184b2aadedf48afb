"""Selects all about one or several people."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from memcat.catalog.suppressions import Suppression
from memcat.erasure.selector import Selector
from memcat.erasure.selectors.note_lines import NoteLines
from memcat.erasure.selectors.note_texts import people_in_notes
from memcat.erasure.selectors.person.accounts import Identities
from memcat.erasure.selectors.person.attachments import SameFiles, TheirFile, going_files
from memcat.erasure.selectors.person.documents import (
    Documents,
    goes_whole,
    names_them,
    whole_conversations,
)
from memcat.erasure.selectors.person.examiner import Examiner
from memcat.erasure.selectors.person.following import (
    Trail,
    has_withdrawn,
    identifier_key,
    sources_of,
)
from memcat.erasure.selectors.person.known_matcher import FOLLOWED, SUGGESTED, KnownMatcher
from memcat.erasure.selectors.person.note_copies import NoteCopies
from memcat.erasure.selectors.person.passage_targets import NAMESAKE, Who
from memcat.erasure.selectors.person.rounds import Round
from memcat.erasure.selectors.person.short_name_reach import ShortNameReach
from memcat.erasure.selectors.person.sightings import note_in_trails
from memcat.erasure.selectors.person.suggestions import suggest
from memcat.erasure.selectors.person.user_files import UserFiles
from memcat.erasure.target import Target
from memcat.model import Extent, Known, Limit, Problem, Suggestion, UsageError
from memcat.passages.model import Cast
from memcat.records import FAILURES, Hint, Record, Source, as_problem
from memcat.subject import Identifier, Matcher
from memcat.subject.masking import Mask
from memcat.subject.person import Person
from memcat.subject.prefilter.triggers import Triggers
from memcat.threads import across_stores
from memcat.workspace import Inventory, SearchScope, Workspace
from memcat.workspace.owner import own_identifiers


class People(Selector):
    judges_each_file_alone = True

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
        self._sources: Sequence[Source] = ()
        self._round: Round | None = None
        self._documents: dict[str, int]  # conversations that go whole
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
            "followed_identifiers": sum(each.source == FOLLOWED for each in self._known[person]),
            "store_ids": len(who.ids),
            "namesake_identifiers": len(who.exclude),
            **self.options(),
            **({"reference": who.reference} if who.reference else {}),
        }

    def identifiers(self, person: int) -> list[Known]:
        return self._known[person]

    def as_known(self, person: int, *, trust_name: bool = True) -> Person:
        known = self._trails[person].known(trust_name=trust_name)
        sure = [Identifier(each.text, each.kind) for each in known if each.source != SUGGESTED]
        return replace(self.people[person], identifiers=sure)

    def options(self) -> dict[str, Any]:
        return {
            "extent": self.extent,
            "include_possible": self.include_possible,
            "follow": self.follow,
        }

    def prepare(self, workspace: Workspace, sources: Sequence[Source]) -> Iterable[Problem]:
        is_next_round = sources is self._sources
        self._env, self._sources = workspace.env, sources
        self._refuse_unknown_stores(workspace, sources)
        if self._others is None:
            self._meet_the_home()
        # Notes are small and say much, so following them first mostly saves a second search.
        notes = self._in_notes()
        while self._follow(notes):
            notes = self._in_notes()
        problems = across_stores(self._link, sources, lambda source: source.store.remote)
        if self.extent != "mention":
            self._copies.read_notes(notes, sources, self.matcher)
        note_lines = NoteLines(self._copies.copied_lines)
        if note_lines.literals != self._examiner.note_lines.literals:
            triggers = Triggers(self.matcher.sought, note_lines.literals)
            self._examiner = replace(self._by_name, triggers=triggers, note_lines=note_lines)
        earlier, self._round = self._round, Round.of(self.matcher, self._copies, self._linked)
        self.news = self._round.news_since(earlier) if earlier and is_next_round else None
        return filter(None, problems)

    def hint(self, source: Source) -> Hint:
        return Hint(self._examiner.triggers, self.identities.wanted_in(source))

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem]:
        for found in self._examiner.examine(source, record):
            if isinstance(found, Target):
                if found.is_by_name and self._copies.is_of_a_kept_note(found):
                    found.keep(NAMESAKE)
                self._widen(found)
            yield found

    def conclude(self, targets: list[Target]) -> list[Target]:
        targets = self._with_short_names_in_reach(targets)
        return self._copies.in_company(targets, self.noticed)

    def learn(self, targets: Sequence[Target]) -> bool:
        before = self._known
        has_followed = self._follow(targets)
        if has_withdrawn(before, self._known):
            return True  # so some of these targets are not theirs
        return self._copies.learn(targets, self._sources, self.matcher) or has_followed

    def follow_up(self, targets: Sequence[Target]) -> Selector | None:
        if self.extent == "document":
            self._documents = whole_conversations(targets) | self._documents
            if self._documents:
                return Documents(self._documents)
        self._files |= {each.file.digest: each.file for each in going_files(targets)}
        return SameFiles(self._files.values(), targets) if self._files else None

    def suggestions(self, targets: Sequence[Target]) -> list[Suggestion]:
        return suggest(targets, self.people, self.matcher, self.identities.accounts)

    def user_files(
        self, targets: Sequence[Target], inventory: Inventory
    ) -> Iterable[tuple[int, Limit]]:
        return UserFiles(self._env, inventory, self.matcher, self.names).holding(targets)

    def suppress(
        self, person: int, workspace: Workspace, search_scope: SearchScope, *, by_name: bool
    ) -> None:
        who = self.people[person]
        if subjects := [each.text for each in who.identifiers if by_name or each.kind != "name"]:
            exclude = [each.text for each in who.exclude]
            erased = Suppression(subjects, exclude, workspace.home_key, asdict(search_scope))
            erased.follow = self.follow
            known = self.as_known(person, trust_name=by_name).identifiers
            workspace.suppressions.add(erased, [e.text for e in known if e not in who.identifiers])

    def mask(self, text: str) -> str:
        ids = [owner for linked in self.identities.linked for _, owner in linked]
        return Mask(self.identities.people, self.matcher, ids)(text)

    def request(self, person: int) -> dict[str, Any]:
        return {
            "kind": "subject",
            "person": self.people[person].saved(),
            **self.options(),
            "identifiers": self._trails[person].saved(),
            "reach": self._reach.saved(person),
            "linked": sorted(self.identities.linked[person]),
            **self._copies.saved(person),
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
        self._copies, self._round = NoteCopies(), None
        self.noticed = set()  # the conversations that wrote or read a note which goes, by person
        self._documents = {}
        self._files: dict[str, TheirFile] = {}  # their pictures and documents, by digest
        self._reach = ShortNameReach()
        for person, request in self._resumed:
            self._restore(person, request)

    def _restore(self, person: int, request: dict[str, Any]) -> None:
        self._linked[person] |= {(store, owner) for store, owner in request["linked"]}
        self._reach.restore(person, request.get("reach", ()))
        if self.extent != "mention":
            self._copies.restore(person, request)
            for digest, sample, text in request.get("files", ()):
                self._files[digest] = TheirFile(digest, sample, text, person)
        if self.extent == "document":
            self._documents |= dict.fromkeys(request["documents"], person)

    def _meet_the_home(self) -> None:
        self._others = people_in_notes(self._sources)
        owners = {identifier_key(Identifier(text, "email")) for text in own_identifiers(self._env)}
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
        self._by_name = Examiner(
            self.extent, who, self.identities, self.names, NoteLines(()), self.noticed
        )
        self._examiner = self._by_name
        return True

    def _with_short_names_in_reach(self, targets: list[Target]) -> list[Target]:
        self._reach.extend(targets, self._env)
        if self.extent != "mention":
            unread = self._reach.unread(self._sources, targets, self.names, self._env)
            for source, record in list(unread):
                with suppress(*FAILURES):  # the search itself has met and reported it
                    found = [t for t in self.select(source, record) if isinstance(t, Target)]
                    targets += [each for each in found if each.needs_full_name]
        return [
            each for each in targets if not each.needs_full_name or self._reach.has(each, self._env)
        ]

    def _widen(self, found: Target) -> None:
        if found.hit.status == "possible" and self.include_possible:
            found.hit.status = "erase"
        if (
            self.extent == "document"
            and names_them(found)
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
        for each in targets:
            self._widen(each)
        return targets
