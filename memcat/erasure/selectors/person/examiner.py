"""Turns one record into the targets of the people it names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from memcat.agents.conventions import Conventions
from memcat.erasure.excerpt_targets import excerpt_target, needed_as_it_is, note_line_target
from memcat.erasure.selectors.note_lines import NoteLine, NoteLines
from memcat.erasure.selectors.person.accounts import Identities, Owners
from memcat.erasure.selectors.person.conversations import around_hits
from memcat.erasure.selectors.person.passage_targets import NAMESAKE, SegmentPassages, Who
from memcat.erasure.selectors.person.quoted_notes import (
    is_file_argument,
    owner_by_name,
    quoted_notes,
    tool_texts,
)
from memcat.erasure.selectors.person.table_rows import in_own_row
from memcat.erasure.target import Target, target
from memcat.formats import segments, text_of
from memcat.formats.excerpts import Excerpt
from memcat.formats.limits import Unreadable
from memcat.formats.segment import Segment
from memcat.model import NOTE_KINDS, Certainty, Extent, Problem, Role
from memcat.passages.markdown import Markdown, body_start, front_matter
from memcat.passages.others import other_people
from memcat.passages.titles import Subject, called_by_one_name, subject_of
from memcat.records import Part, Prefilter, Record, Source
from memcat.subject import Matcher

_LONGEST_TEXT = 64 << 10
_OPAQUE = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|heic|tiff?|pdf|mp[34]|m4a|wav|mov)\Z")


@dataclass
class Examiner:
    extent: Extent
    who: Who
    identities: Identities
    triggers: Prefilter
    note_lines: NoteLines
    # The conversations that wrote or read a note which goes, by person.
    visited: set[tuple[int, str]]

    @property
    def matcher(self) -> Matcher:
        return self.who.matcher

    def examine(self, source: Source, record: Record) -> Iterator[Target | Problem]:
        owners = self.identities.owners(source, record)
        if owners.own:
            for person in owners.own:
                for each in _whole(source, record, "owner", person, role="own-record"):
                    self.who.describe_whole(each, each.hit.text)
                    each.is_by_name = False
                    yield each
            return
        found: list[Target] = []
        for part in record.parts:
            try:
                self._search(source, record, part, found)
            except Unreadable as error:
                yield error.problem(source.store.id, record.path)
        if self.extent != "mention":
            found = in_own_row(self.who, source, record, found)
        found += self._in_name(source, record)
        if self.extent != "mention" and not record.summary and record.editing != "residue":
            found = self._as_their_note(source, record, found) or found
        for each in found:
            _weigh_owner(each, owners)
        if found and self.extent != "mention":
            found += around_hits(source, record, found, self.who.cast, self.triggers)
        yield from found
        for person, owner in (owners.same_name | owners.named_id).items():
            if person not in owners.excluded:
                rule = "owner-id" if person in owners.named_id else "owner-name"
                for each in _whole(source, record, rule, person, "possible"):
                    each.hit.where = each.hit.where | {"owner": owner}
                    if person in owners.named_id:
                        each.question = _is_it_their_id(source, owner)
                    yield each

    def _search(self, source: Source, record: Record, part: Part, found: list[Target]) -> None:
        lone_lines: list[Target] = []
        first, conventions = len(found), source.conventions
        calls: dict[int, NoteLine] = {}
        for segment in segments(part, self.triggers):
            passages = SegmentPassages(
                self.who, source, record, part, segment, identifier_only=self.extent == "mention"
            )
            going: list[tuple[int, int]] = []
            if self.extent != "mention" and (note := self._note_in(segment, conventions)):
                self.visited.add((note.person, record.conversation))
                if is_file_argument(segment, conventions):
                    calls[segment.byte_at(0)] = note
            if passages.matches and self.extent != "mention":
                for copy in quoted_notes(segment, self.matcher, conventions):
                    found.append(self._copy(source, record, part, *copy))
                    if found[-1].is_wanted:
                        going += [edit[:2] for edit in copy.passage.edits]
            for each, passage in passages.targets(taken=list(going)):
                found.append(each)
                if each.is_wanted:
                    going += [edit[:2] for edit in passage.edits]
            for note_line, line in self.note_lines.find(segment, going, record.path):
                found.append(note_line_target(source, record, part, note_line, line))
            if not going and (lone := self.note_lines.lone_line(segment)):
                lone_lines.append(note_line_target(source, record, part, *lone))
        if lone_lines:
            lines = {each.hit.where.get("line") for each in found[first:] if each.is_wanted}
            found += [each for each in lone_lines if each.hit.where.get("line") in lines]
        if calls:
            for note, text in tool_texts(part, calls, self.triggers, conventions):
                each = self._copy(source, record, part, note.person, text, text.text)
                each.derived_from = note.note
                each.is_by_name &= not note.text  # a note that is still there was judged itself
                found[first:] = [*(t for t in found[first:] if not _repeats(t, each)), each]
        _keep_inside_kept(found[first:])

    def _note_in(self, segment: Segment, conventions: Conventions) -> NoteLine | None:
        """A person's note that the segment has the path of, be it still on disk or not."""
        if (known := self.note_lines.file_in(segment)) or not is_file_argument(
            segment, conventions
        ):
            return known
        person = owner_by_name(segment.text, self.matcher, conventions)
        return None if person is None else NoteLine("", "file", person, segment.text)

    def _copy(
        self, source: Source, record: Record, part: Part, person: int, passage: Excerpt, text: str
    ) -> Target:
        found = excerpt_target(source, record, part, passage, "derived", "certain")
        found.hit.role, found.person, found.note_text = "note-copy", person, text
        self.who.describe_whole(found, text)
        if self.who.has_namesake(found.hit.text, person):
            found.keep(NAMESAKE)
        return found

    def _in_name(self, source: Source, record: Record) -> Iterator[Target]:
        if not record.name:
            return
        for match in self.matcher.find(record.name):
            if match.rule == "lone-name":
                continue
            span, where = (match.start, match.end), {"part": "name"}
            each = target(source, record, record.name, match.rule, name_span=span, where=where)
            each.person, each.is_by_name = match.person, match.kind == "name"
            if match.certainty != "certain":
                each.doubt(match.rule)
            if self.who.has_namesake(record.name, match.person):
                each.keep(NAMESAKE)
            if record.fixed_name and each.hit.action == "rename":
                each.obstacle = needed_as_it_is(source, record, "its name")
            yield each

    def _as_their_note(self, source: Source, record: Record, found: list[Target]) -> list[Target]:
        """A note whose name or title is the person goes whole."""
        is_file = bool(record.parts and record.parts[0].name)
        is_note = record.kind == "memory" and bool(record.title)
        filed_under = self._filed_under(source, record) if is_file else []
        if not (is_note or filed_under) or (is_file and record.fixed_name):
            return []
        text = "\n".join(text_of(part, _LONGEST_TEXT) for part in record.parts)
        titles = [record.title] if is_note else []
        if is_note and is_file and not source.conventions.is_note_index(record.path):
            header = front_matter(text)
            titles += [header.get("name", ""), header.get("title", ""), Markdown(text).title]
        subjects = [s for title in titles if (s := subject_of(title, self.matcher.find(title)))]
        if not (subjects := subjects + filed_under):
            if not is_file:
                return found
            return found + self._as_perhaps_theirs(source, record, titles, text, found)
        person, how = min(subjects, key=lambda subject: subject[1])
        own = [each for each in found if each.person == person]
        if how == "names" and (not is_file or self._holds_others_facts(text)):
            return []
        whole = list(_whole(source, record, "title", person, role="own-note"))
        if self.who.has_namesake(text, person):
            if any(each.is_wanted and not each.is_by_name for each in own):
                return []  # it has both people's addresses, so each passage is judged alone
            for each in whole:
                each.keep(NAMESAKE)
        for each in whole:
            self.who.describe_whole(each, text)
            each.is_by_name = all(other.is_by_name for other in own)
        return whole + [each for each in found if each.person != person and not each.derived_from]

    def _filed_under(self, source: Source, record: Record) -> list[Subject]:
        """Whom a file's name is, or a note's folder. A new name would keep all that it says."""
        is_agents_own = record.kind == "transcript" and record.conversation
        if source.store.remote or is_agents_own or not self.matcher.find(record.name):
            return []
        *folders, name = PurePosixPath(record.name).parts
        stem = PurePosixPath(name).stem
        subject = subject_of(stem, self.matcher.find(stem))
        may_name = record.kind == "memory" or _OPAQUE.search(name)
        subjects = [subject] if subject and (subject[1] == "is" or may_name) else []
        if record.kind in NOTE_KINDS:
            for folder in folders:
                subject = subject_of(folder, self.matcher.find(folder))
                if subject and subject[1] == "is":
                    subjects.append((subject[0], "names"))
        return subjects

    def _as_perhaps_theirs(
        self, source: Source, record: Record, titles: list[str], text: str, found: list[Target]
    ) -> list[Target]:
        """A note that names the person, and is called by their first or last name."""
        named = {each.person for each in found if each.is_wanted and not each.derived_from}
        if named:
            for title in titles:
                person = called_by_one_name(title, text, self.matcher)
                if person in named and not self._holds_others_facts(text):
                    return list(_whole(source, record, "lone-title", person, "possible"))
        return []

    def _holds_others_facts(self, text: str) -> bool:
        lines = text[body_start(text) :].split("\n")
        return any(other_people(line) and not self.matcher.find(line) for line in lines)


def _whole(
    source: Source,
    record: Record,
    rule: str,
    person: int,
    certainty: Certainty = "certain",
    *,
    role: Role = "match",
) -> Iterator[Target]:
    texts: list[tuple[Part | None, str]]
    texts = [(part, text_of(part, _LONGEST_TEXT).strip()) for part in record.parts]
    for part, text in [each for each in texts if each[1]] or [(None, record.title or record.name)]:
        where = {"line": 1} if part and part.name else {"field": part.field} if part else None
        body = text[body_start(text) :].strip() or text
        yield target(
            source, record, body, rule, where=where, certainty=certainty, person=person, role=role
        )


def _is_it_their_id(source: Source, owner: str) -> Problem:
    store = source.store
    reason = f"The user id {owner!r} spells the name, which two people can share."
    step = f"If it is the person, add --id {store.name or store.id}={owner}; if not, --not it."
    return Problem("needs-choice", store.id, None, reason, step)


def _repeats(found: Target, copy: Target) -> bool:
    """Whether a target lies inside a copy that goes anyway."""
    if not (found.cuts and copy.is_wanted and found.person == copy.person):
        return False
    return copy.cuts[0].start <= found.cuts[0].start and found.cuts[-1].end <= copy.cuts[0].end


def _keep_inside_kept(found: list[Target]) -> None:
    """Under a namesake's heading or bullet, the name alone means the namesake."""
    kept = [(t.person, cut) for t in found if t.hit.status == "kept" for cut in t.cuts]
    if not kept:
        return
    for each in found:
        if each.cuts and each.is_by_name:
            start, end = each.cuts[0].start, each.cuts[-1].end
            if any(p == each.person and c.start <= start and end <= c.end for p, c in kept):
                each.keep(NAMESAKE)


def _weigh_owner(found: Target, owners: Owners) -> None:
    """In the data of another user of the same name, the name may well mean that user."""
    if found.is_by_name and found.person in owners.excluded:
        found.keep(NAMESAKE)
    elif found.is_by_name and found.person in owners.same_name and found.is_wanted:
        found.doubt("namesake-owner")
