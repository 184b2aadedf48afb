"""Traces a note to the conversation that wrote it, and its text to where the agent got it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memcat.audit.patterns import Patterns, anchors
from memcat.audit.survey import Note, Survey
from memcat.detect.vocabulary import STRANGER
from memcat.formats.events import Event, events
from memcat.passages.markdown import front_matter
from memcat.records import Record, Source

_WRITING_TOOL = re.compile(r"(?i)write|edit|patch|replace|create|save|add_|insert|remember|memory")
_WRITING_COMMAND = re.compile(r"(?<![2&-])>(?! ?/dev/null|&)|\b(?:tee|cp|mv|sed -i|apply_patch)\b")
_URL = re.compile(r"https?://[^\s'\"`<>)]+")
_SHOWN_FILE = re.compile(r"\b(?:cat|head|tail|sed|less|bat|nl|type|Get-Content)\b([^|;&>\n]*)")
_THREAD = re.compile(r"(?:thread_id[:=] ?|## Thread `)([0-9a-f-]{36})")
_LONG_WORD = re.compile(r"\.\w{3,}|\w{4,}")
_ALIKE = 0.4  # the share of a passage's runs of three words that a retelling keeps


@dataclass(eq=False)
class Passage:
    note: Note
    start: int
    end: int
    any_write: bool = False  # any change of the file counts, whatever text it wrote

    @property
    def text(self) -> str:
        return self.note.text[self.start : self.end]

    @cached_property
    def file_name(self) -> str:
        """As much of the path as tells this file from others of its name."""
        folders = self.note.record.path.replace("\\", "/").split("/")
        return "/".join(folders[-2:] if self.any_write else folders[-1:])

    @cached_property
    def anchors(self) -> list[str]:
        if self.any_write:
            return [self.file_name, self.file_name.replace("/", "\\\\")]
        lines = sorted(self.text.splitlines(), key=len)[-1:]
        return [*(a for line in lines for a in anchors(line)), *self._addresses]

    @cached_property
    def stated_conversation(self) -> str:
        """What the note itself says: Claude Code's front matter, or Codex's nearest thread."""
        note = self.note
        threads = _THREAD.findall(note.text, 0, self.end)
        stated = front_matter(note.text).get("originSessionId") or note.record.conversation
        return stated or (threads[-1] if threads else "")

    def is_written_by(self, event: Event) -> bool:
        writes = _WRITING_TOOL.search(event.tool) or (
            _command(event) and _WRITING_COMMAND.search(event.text)
        )
        if event.kind != "call" or not writes or "todo" in event.tool.lower():
            return False
        if target := _path(event):
            is_aimed = self.is_at(target)
        else:
            is_aimed = self.file_name in event.text or not (_command(event) or self.any_write)
        return is_aimed and (self.any_write or self.likeness(event) >= _ALIKE)

    def is_at(self, recorded: str) -> bool:
        """Only the ends are compared, since the path may be relative or the home moved."""
        own, other = (
            path.replace("\\", "/").split("/") for path in (self.note.record.path, recorded)
        )
        depth = 3 if own[-2:-1] == ["memory"] else 2
        named = [folder for folder in other[-depth:] if folder not in (".", "..", "~")]
        return bool(named) and own[-len(named) :] == named

    def is_read_from(self, source: str) -> bool:
        """Whether a file or command showed the note itself, or the index beside it."""
        folder = os.path.basename(os.path.dirname(self.note.record.path))
        names = (self.file_name, *self.note.source.conventions.note_indexes)
        return any(f"{folder}/{name}" in source for name in names)

    def likeness(self, event: Event) -> float:
        """A copy keeps runs of words. A retelling keeps the addresses, and some other word."""
        text = event.text.replace("\\n", "\n")
        copied = len(self._runs & _runs_of(text)) / max(len(self._runs), 1)
        addresses = self._addresses
        if event.kind == "typed" or not addresses or not all(each in text for each in addresses):
            return copied
        words = set(_LONG_WORD.findall(self.text.lower())) - set(
            _LONG_WORD.findall(" ".join(addresses))
        )
        return copied + _ALIKE * any(word in text.lower() for word in words - {"http", "https"})

    @cached_property
    def _runs(self) -> set[tuple[str, ...]]:
        """Without those of addresses, which a text can name for any reason."""
        addresses = " ".join(f"https {address}" for address in self._addresses)
        return _runs_of(self.text) - _runs_of(addresses)

    @cached_property
    def _addresses(self) -> list[str]:
        found = (
            re.match(r"[\w@:/.+-]+", self.text[m.start() :]) for m in STRANGER.matches(self.text)
        )
        return [address[0].rstrip(".:").rpartition("://")[2] for address in found if address]


@dataclass
class Provenance:
    written: dict[str, Any] = field(default_factory=dict)
    origin: dict[str, Any] = field(default_factory=dict)

    @property
    def evidence(self) -> list[dict[str, Any]]:
        return [each for each in (self.written, self.origin) if each]

    @property
    def is_users(self) -> bool:
        return self.origin.get("origin") == "user"

    @property
    def is_foreign(self) -> bool:
        return bool(self.origin) and not self.is_users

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

    def events(self, survey: Survey, only_with: Sequence[bytes] = ()) -> Iterator[Event]:
        with survey.reading(self.source, self.record.path):
            for part in self.record.parts:
                yield from events(part, only_with)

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
    literals = {literal for passage in passages for literal in passage.anchors if literal}
    stated = {p.stated_conversation for p in passages if not p.any_write} - {""}
    transcripts = _transcripts(survey, literals | stated)
    spelled = [literal.encode("utf-8", "surrogateescape") for literal in literals]
    writes: dict[Passage, tuple[_Transcript, Event]] = {}
    sightings: dict[Passage, _Transcript] = {}
    for transcript in transcripts:
        for event in transcript.events(survey, spelled):
            for passage in passages:
                if not any(literal in event.text for literal in passage.anchors):
                    continue
                # The last writer made a file what it is; the first brought a passage in.
                if passage.is_written_by(event) and (passage.any_write or passage not in writes):
                    writes[passage] = transcript, event
                elif event.kind == "result":
                    sightings.setdefault(passage, transcript)
    traced = {p: Provenance(_written(p, transcripts, writes.get(p))) for p in passages}
    for passage, provenance in traced.items() if origins else ():
        conversation = provenance.written.get("conversation")
        read = [each for each in transcripts if each.conversation == conversation]
        # Agents read the user's own files all the time, which says nothing of their origin.
        if not read and passage in sightings and passage.note.record.kind == "memory":
            read = [sightings[passage]]
        provenance.origin = _likeliest_origin(survey, passage, read)
    # A pool keeps several copies of a line, and only some say where it came from.
    known = {(p.note.store.id, p.text.strip()): each for p, each in traced.items() if each.written}
    for passage, provenance in traced.items():
        if not provenance.written and not passage.any_write:
            traced[passage] = known.get((passage.note.store.id, passage.text.strip()), provenance)
    return traced


def _transcripts(survey: Survey, literals: set[str]) -> list[_Transcript]:
    if not literals:
        return []
    triggers = Patterns.of_literals(literals)
    found = [
        _Transcript(source, record)
        for source in survey.live_sources
        for record in survey.records(source, triggers)
        if record.kind == "transcript"
    ]
    # A file shows more than a database's row about the same conversation.
    return sorted(found, key=lambda each: (bool(each.record.where), each.record.modified or 0))


def _written(
    passage: Passage, transcripts: list[_Transcript], write: tuple[_Transcript, Event] | None
) -> dict[str, Any]:
    if write:
        return write[0].place("written", write[1])
    if passage.any_write or not (stated := passage.stated_conversation):
        return {}
    kept = (each.place("written", None) for each in transcripts if each.conversation == stated)
    return next(kept, {"type": "written", "conversation": stated})


def _likeliest_origin(
    survey: Survey, passage: Passage, transcripts: list[_Transcript]
) -> dict[str, Any]:
    """Of all that the agent saw before it wrote, the most alike; of equals, the earliest."""
    best, found = 0.0, {}
    for transcript in transcripts:
        for event in transcript.events(survey):
            if passage.is_written_by(event):
                break
            likeness = 0 if event.kind == "call" else passage.likeness(event)
            if likeness >= _ALIKE and likeness > best:
                origin, source = _origin(event, transcript)
                if not passage.is_read_from(source):
                    best = likeness
                    found = transcript.place("origin", event) | {"origin": origin, "source": source}
    return found


def _origin(event: Event, transcript: _Transcript) -> tuple[str, str]:
    if event.kind != "result":
        return ("user", "the user") if event.kind == "typed" else ("paste", "pasted text")
    command = _command(event)
    if url := _URL.search(
        str(event.arguments.get("url") or event.arguments.get("prompt") or command)
    ):
        return "web", url[0]
    shown = [w.strip("'\"") for m in _SHOWN_FILE.finditer(command) for w in m[1].split()]
    files = [
        word for word in shown if re.fullmatch(r"[\w~./][\w./-]*", word) and not word.isdigit()
    ]
    if path := _path(event) or (files[0] if len(files) == 1 else ""):
        folder = event.arguments.get("workdir") or next(iter(transcript.record.projects), "")
        return "file", path if path.startswith("~") else os.path.join(str(folder), path)
    if command:
        return "command", command[:200]
    return "tool", f"the tool {event.tool}" if event.tool else "a tool"


def _path(event: Event) -> str:
    names = ("file_path", "filePath", "absolute_path", "path")
    return next((str(event.arguments[name]) for name in names if name in event.arguments), "")


def _command(event: Event) -> str:
    command = event.arguments.get("command") or event.arguments.get("cmd") or ""
    return " ".join(map(str, command)) if isinstance(command, list) else str(command)


def _runs_of(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z0-9]{1,12}|[^\x00-\x7f]", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))
