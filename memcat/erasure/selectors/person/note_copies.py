"""Keeps track of the notes that go, so that their lines are also looked for without the name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from memcat.erasure.selectors.note_lines import (
    NoteLine,
    is_setting,
    kept_near,
    note_lines_of,
    references_to,
    statements_of,
    weakened,
)
from memcat.erasure.selectors.note_texts import note_texts, text_if_there
from memcat.erasure.target import Target
from memcat.formats.segment import decode
from memcat.passages.markdown import front_matter
from memcat.passages.sentences import is_in_path, sentence_around
from memcat.records import Record, Source
from memcat.subject import Matcher


class NoteCopies:
    def __init__(self) -> None:
        self.copied_lines: dict[NoteLine, None] = {}
        self._conversations: set[tuple[int, str]] = set()  # those with a hit, by person
        self.kept_notes: set[tuple[str, str]] = set()  # a store, and a file name

    def read_notes(
        self, in_notes: Sequence[Target], sources: Sequence[Source], matcher: Matcher
    ) -> None:
        """Learn from the targets in notes, before conversations are searched."""
        copied_lines: list[NoteLine] = []
        references: list[NoteLine] = []
        agents, deleted = set(), set()
        read = lru_cache(1)(_bytes_of)  # one note may have many hits
        for found in in_notes:
            record, person = found.record, found.person
            if found.hit.status == "kept" and found.hit.role == "own-note":
                self.kept_notes.add((found.hit.store, PurePath(record.path).name))
            if not found.is_wanted or found.hit.shared or record.path in deleted:
                continue
            text = _removed_text(found, read)
            if found.hit.action == "delete":
                deleted.add(record.path)
                references += _references(found, front_matter(text).get("name", ""))
                references.append(NoteLine(PurePath(record.path).name, "file", person, record.path))
            if text or references:
                agents.add(found.source.store.agent)
            lines = [line for line in statements_of(text) if not _goes_by_name(line, matcher)]
            copied_lines += note_lines_of(lines, "conversation", person, record.path)
        notes = note_texts(source for source in sources if source.store.agent in agents)
        texts = {record.path: text for record, text in notes} if copied_lines or references else {}
        found_lines = [*kept_near(references, texts), *weakened(copied_lines, texts.values())]
        self.copied_lines |= dict.fromkeys(found_lines)

    def learn(self, targets: Sequence[Target], sources: Sequence[Source], matcher: Matcher) -> bool:
        """The lines of earlier versions of their notes, and the links to their other files."""
        known = {note_line.text for note_line in self.copied_lines}
        notes = {note_line.note for note_line in self.copied_lines}
        copied_lines: list[NoteLine] = []
        references: list[NoteLine] = []
        for each in filter(lambda each: each.is_wanted, targets):
            for line in statements_of(each.note_text):
                if not (line in known or is_setting(line) or _goes_by_name(line, matcher)):
                    known.add(line)
                    copied_lines += note_lines_of(
                        [line], "conversation", each.person, each.derived_from
                    )
            if each.hit.role == "own-note" and each.record.name and each.record.path not in notes:
                references += _references(each, "")
        if copied_lines:
            copied_lines = weakened(
                copied_lines, (text for _, text in note_texts(sources)), from_notes=False
            )
        self.copied_lines |= dict.fromkeys([*references, *copied_lines])
        return bool(references or copied_lines)

    def is_of_a_kept_note(self, found: Target) -> bool:
        return any(
            name in found.hit.text or found.derived_from.endswith(name)
            for store, name in self.kept_notes
            if store == found.hit.store
        )

    def in_company(self, targets: list[Target], visited: set[tuple[int, str]]) -> list[Target]:
        """A line alone counts only in a conversation that has a hit, or that `visited` its note."""
        self._conversations |= {
            (each.person, each.conversation)
            for each in targets
            if each.is_wanted and not each.needs_company
        }
        company = self._conversations | visited
        return [
            each
            for each in targets
            if not each.needs_company or (each.person, each.conversation) in company
        ]

    def saved(self, person: int) -> dict[str, Any]:
        return {
            "phrases": [[p.text, p.reach, p.note] for p in self.copied_lines if p.person == person],
            "conversations": sorted(name for who, name in self._conversations if who == person),
        }

    def restore(self, person: int, request: dict[str, Any]) -> None:
        self._conversations |= {(person, name) for name in request["conversations"]}
        for text, reach, note in request["phrases"]:
            self.copied_lines[NoteLine(text, reach, person, note)] = None


def _removed_text(found: Target, read: Callable[[Record], bytes]) -> str:
    """Not all that the hit shows: other people's facts may stay in the middle of it."""
    if found.hit.action == "delete":
        return text_if_there(found.record)
    removed = (cut for cut in found.cuts if not cut.replacement)
    return "\n".join(decode(read(found.record)[cut.start : cut.end]) for cut in removed)


def _bytes_of(note: Record) -> bytes:
    return text_if_there(note).encode("utf-8", "surrogateescape")


def _references(note: Target, name: str) -> Iterator[NoteLine]:
    path = note.record.path
    for other, text in note_texts([note.source], near=path):
        if other.path != path:
            is_index = note.source.conventions.is_note_index(other.path)
            yield from references_to(path, name, other.path, text, note.person, is_index=is_index)


def _goes_by_name(line: str, matcher: Matcher) -> bool:
    """Whether the rule for sentences would erase all of this line in any conversation."""
    return any(
        match.certainty == "certain"
        and sentence_around(line, match.start, match.end) == (0, len(line))
        and not is_in_path(line, match.start, match.end)
        for match in matcher.find(line)
    )
