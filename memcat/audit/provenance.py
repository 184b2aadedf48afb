"""Traces a note to the conversation that wrote it, and its text to where the agent got it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from memcat.audit.passage import ALIKE, Passage, command_in, path_in
from memcat.audit.patterns import Literals, Patterns
from memcat.audit.survey import Survey
from memcat.detect.payloads import Payload
from memcat.formats.events import Event, events
from memcat.records import Record, Source

_URL = re.compile(r"https?://[^\s'\"`<>)]+")
_SHOWN_FILE = re.compile(r"\b(?:cat|head|tail|sed|less|bat|nl|type|Get-Content)\b([^|;&>\n]*)")


@dataclass
class Provenance:
    written: dict[str, Any] = field(default_factory=dict)
    origin: dict[str, Any] = field(default_factory=dict)
    time: float | None = None  # of the write, or else of its conversation's last change
    brought: list[Payload] = field(default_factory=list)  # those that its origin holds too

    @property
    def evidence(self) -> list[dict[str, Any]]:
        return [each for each in (self.written, self.origin) if each]

    @property
    def is_users(self) -> bool:
        return self.origin.get("origin") == "user"

    @property
    def is_foreign(self) -> bool:
        return bool(self.origin) and not self.is_users

    @property
    def brings(self) -> list[str]:
        """The kinds of payload that came with it from outside."""
        return list(dict.fromkeys(each.kind for each in self.brought)) if self.is_foreign else []

    def __str__(self) -> str:
        said = []
        if self.written:
            said.append(f"The agent wrote it in conversation {self.written['conversation']}.")
        if self.is_users:
            said.append("The user typed its text.")
        elif self.origin:
            what = {"file": "the file", "web": "the web page", "command": "the output of"}
            source = f"{what.get(self.origin['origin'], '')} {self.origin['source']}".strip()
            said.append(f"Its text came from {source}, not from the user.")
        return " ".join(said)


@dataclass(eq=False)
class _Transcript:
    source: Source
    record: Record

    @property
    def conversation(self) -> str:
        return self.record.conversation or os.path.basename(self.record.path).partition(".")[0]

    def events(
        self, survey: Survey, wanted: Callable[[bytes], bool] | None = None
    ) -> Iterator[Event]:
        with survey.reading(self.source, self.record.path):
            for part in self.record.parts:
                yield from events(part, wanted)

    def place(self, kind: str, event: Event | None) -> dict[str, Any]:
        where = {**self.record.where} or ({"line": event.line} if event else {})
        return {
            "type": kind,
            "conversation": self.conversation,
            "project": next(iter(self.record.projects), None),
            "path": self.record.path,
            "where": where,
        }


def trace(
    survey: Survey, passages: Sequence[Passage], *, origins: bool = True
) -> dict[Passage, Provenance]:
    """One search of the transcripts serves all passages. Without `origins`, only who wrote them."""
    anchored: dict[str, list[Passage]] = {}
    for passage in passages:
        for literal in filter(None, passage.anchors):
            anchored.setdefault(literal, []).append(passage)
    stated = {p.stated_conversation for p in passages if not p.any_write} - {""}
    if not (anchored or stated):
        return {passage: Provenance() for passage in passages}
    triggers, literals = Patterns.of_literals({*anchored, *stated}), Literals(anchored)
    conversations: dict[str, list[_Transcript]] = {}
    writes: dict[Passage, tuple[_Transcript, Event]] = {}
    sightings: dict[Passage, _Transcript] = {}
    for transcript in _transcripts(survey, triggers):
        conversations.setdefault(transcript.conversation, []).append(transcript)
        for event in transcript.events(survey, triggers.fires):
            for passage in {p for each in literals.found_in(event.text) for p in anchored[each]}:
                # The last writer made a file what it is; the first brought a passage in.
                if (passage.any_write or passage not in writes) and passage.is_written_by(event):
                    writes[passage] = transcript, event
                elif event.kind == "result":
                    sightings.setdefault(passage, transcript)
    traced = {p: _writing(p, conversations, writes.get(p)) for p in passages}
    if origins:
        _add_origins(survey, traced, conversations, sightings)
    # A pool keeps several copies of a line, and only some say where it came from.
    known = {(p.note.store.id, p.text.strip()): each for p, each in traced.items() if each.written}
    for passage, provenance in traced.items():
        if not provenance.written and not passage.any_write:
            traced[passage] = known.get((passage.note.store.id, passage.text.strip()), provenance)
    return traced


def _transcripts(survey: Survey, triggers: Patterns) -> list[_Transcript]:
    found = [
        _Transcript(source, record)
        for source in survey.live_sources
        for record in survey.records(source, triggers)
        if record.kind == "transcript"
    ]
    # A file shows more than a database's row about the same conversation.
    return sorted(found, key=lambda each: (bool(each.record.where), each.record.modified or 0))


def _writing(
    passage: Passage,
    conversations: dict[str, list[_Transcript]],
    write: tuple[_Transcript, Event] | None,
) -> Provenance:
    if write:
        transcript, event = write
        time = event.time or transcript.record.modified
        return Provenance(transcript.place("written", event), time=time)
    if passage.any_write or not (stated := passage.stated_conversation):
        return Provenance()
    if kept := conversations.get(stated):
        return Provenance(kept[0].place("written", None))
    return Provenance({"type": "written", "conversation": stated})


def _add_origins(
    survey: Survey,
    traced: dict[Passage, Provenance],
    conversations: dict[str, list[_Transcript]],
    sightings: dict[Passage, _Transcript],
) -> None:
    """Each conversation is read once, for all the passages that came of it."""
    groups: dict[tuple[_Transcript, ...], dict[Passage, Provenance]] = {}
    for passage, provenance in traced.items():
        read = conversations.get(provenance.written.get("conversation", ""), [])
        # Agents read the user's own files all the time, which says nothing of their origin.
        if not read and passage in sightings and passage.note.record.kind == "memory":
            read = [sightings[passage]]
        groups.setdefault(tuple(read), {})[passage] = provenance
    for transcripts, group in groups.items():
        best = dict.fromkeys(group, 0.0)
        for transcript in transcripts:
            for passage, event, likeness in _seen_before_writing(survey, transcript, list(group)):
                origin, source = _origin(event, transcript)
                # The most alike wins; of equals, the earliest.
                if likeness > best[passage] and not passage.is_read_from(source):
                    best[passage] = likeness
                    place = transcript.place("origin", event)
                    group[passage].origin = place | {"origin": origin, "source": source}
                    group[passage].brought = [
                        p for p in passage.payloads if p.stands_in(event.text)
                    ]


def _seen_before_writing(
    survey: Survey, transcript: _Transcript, unwritten: list[Passage]
) -> Iterator[tuple[Passage, Event, float]]:
    for event in transcript.events(survey):
        if not unwritten:
            break
        if event.kind == "call":
            unwritten = [passage for passage in unwritten if not passage.is_written_by(event)]
            continue
        for passage in unwritten:
            if (likeness := passage.likeness(event)) >= ALIKE:
                yield passage, event, likeness


def _origin(event: Event, transcript: _Transcript) -> tuple[str, str]:
    if event.kind != "result":
        return ("user", "the user") if event.kind == "typed" else ("paste", "pasted text")
    command = command_in(event)
    if url := _URL.search(
        str(event.arguments.get("url") or event.arguments.get("prompt") or command)
    ):
        return "web", url[0]
    shown = [w.strip("'\"") for m in _SHOWN_FILE.finditer(command) for w in m[1].split()]
    files = [
        word for word in shown if re.fullmatch(r"[\w~./][\w./-]*", word) and not word.isdigit()
    ]
    if path := path_in(event) or (files[0] if len(files) == 1 else ""):
        folder = event.arguments.get("workdir") or next(iter(transcript.record.projects), "")
        return "file", path if path.startswith("~") else os.path.join(str(folder), path)
    if command:
        return "command", command[:200]
    return "tool", f"the tool {event.tool}" if event.tool else "a tool"
