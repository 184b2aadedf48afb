"""A client's lines in notes that all projects load, and that do not say where they came from."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from threading import Lock

from memcat.agents.conventions import Conventions
from memcat.erasure.origins import origin_of
from memcat.erasure.selectors.client_facts import ClientWords, fact_lines
from memcat.erasure.selectors.note_texts import note_texts
from memcat.erasure.target import Target, target
from memcat.formats import text_of
from memcat.formats.events import Event, events
from memcat.formats.limits import Unreadable
from memcat.formats.reading import is_note_name
from memcat.formats.segment import decode
from memcat.formats.wrappers import unwrapped
from memcat.model import NOTE_KINDS, Problem, Skipped
from memcat.passages.lexicon import is_word
from memcat.policy.config import Config
from memcat.records import Cut, Hint, Record, Source
from memcat.subject.prefilter.triggers import Triggers

_BY_HAND = "Look at it, and move or delete it yourself."


def is_shared_note(source: Source, record: Record) -> bool:
    if source.store.remote or source.store.scope == "project":
        return False
    is_plugin = record.kind == "skill" and record.summary  # a stranger's text
    has_origin = record.projects or record.portions
    return record.kind in NOTE_KINDS and bool(record.parts) and not (has_origin or is_plugin)


class SharedNotes:
    """A line is a client's if it names them, or if the agent wrote it while working for them."""

    def __init__(self, clients: Collection[str], config: Config, sources: Sequence[Source]) -> None:
        self._clients, self._config, self._sources = set(clients), config, sources
        self._words = ClientWords(config, (source.store for source in sources))
        self._writers: dict[str, dict[str, set[str]]] = {}  # by agent, then by line
        self._lock = Lock()

    def select(
        self, source: Source, record: Record, known: Collection[str], *, only_known: bool
    ) -> Iterator[Target | Problem | Skipped]:
        """`known` are the lines that an earlier search of this request found to be theirs."""
        store, part = source.store.id, record.parts[0]
        if record.via or record.editing != "edit" or not is_note_name(part.name):
            if record.kind == "memory" and not only_known and self._is_named_in(record):
                reason = "It names the client, but does not say which project it came from."
                yield Problem("shared", store, record.path, reason, _BY_HAND)
            return
        with unwrapped(part.content) as plain:
            text = decode(b"".join(plain.chunks))
        for line in fact_lines(text):
            if line[1] in known:
                owners = self._clients
            elif only_known:
                continue
            else:
                owners = self._owners(source, line[1])
            if not owners & self._clients:
                continue
            number = text.count("\n", 0, line.start()) + 1
            if record.kind != "memory":
                reason = f"Line {number} is about the client. Your own instructions stay."
                yield Skipped(store, reason, record.path)
            elif owners - self._clients:
                reason = f"Line {number} may be the client's or someone else's, so it was left."
                yield Problem("shared", store, record.path, reason, _BY_HAND)
            else:
                cuts = [Cut(part.field, *_bytes_of(text, line), b"")]
                yield target(source, record, line[1], "origin", cuts=cuts, where={"line": number})

    def _is_named_in(self, record: Record) -> bool:
        text = "\n".join(map(text_of, record.parts))
        return any(each.client in self._clients for each in self._words.named_in(text))

    def _owners(self, source: Source, line: str) -> set[str]:
        """The clients that it may belong to. "" stands for work that is no client's."""
        named = self._words.named_in(line)
        owners = {each.client for each in named}
        if any(each.word not in line or not is_word(each.word) for each in named):
            return owners
        writers = self._writers_for(source.store.agent).get(line, set())
        if named and not writers:
            return owners | {""}  # their name is an ordinary word, and is written as one
        return writers

    def _writers_for(self, agent: str) -> dict[str, set[str]]:
        with self._lock:
            if agent not in self._writers:
                self._writers[agent] = self._read_writers(agent)
            return self._writers[agent]

    def _read_writers(self, agent: str) -> dict[str, set[str]]:
        sources = [source for source in self._sources if source.store.agent == agent]
        lines = {
            line[1]
            for source in sources
            for record, text in note_texts([source])
            if is_shared_note(source, record) and record.kind != "skill"
            for line in fact_lines(text)
        }
        writers: dict[str, set[str]] = defaultdict(set)
        for line, clients in self._writes(sources, lines, theirs=True):
            writers[line] |= clients
        # Most conversations are not theirs, and those are read for these few lines only.
        for line, clients in self._writes(sources, set(writers), theirs=False):
            writers[line] |= clients or {""}
        return writers

    def _writes(
        self, sources: Sequence[Source], lines: set[str], *, theirs: bool
    ) -> Iterator[tuple[str, set[str]]]:
        """Each line with the clients of a conversation that wrote it."""
        if not lines:
            return
        hint, config = Hint(Triggers([], sorted(lines))), self._config
        for source in sources:
            for record in source.records(hint):
                if not isinstance(record, Record) or record.kind != "transcript":
                    continue
                projects = origin_of(record, source.store, config.env).projects
                clients = {client for each in projects for client in config.nearest_clients(each)}
                if bool(clients & self._clients) == theirs:
                    for line in _written_in(record, lines, source.conventions):
                        yield line, clients


def _written_in(record: Record, lines: set[str], conventions: Conventions) -> Iterator[str]:
    """Those that a tool was given before any tool had shown them."""
    unseen = set(lines)
    for part in record.parts:
        with suppress(OSError, Unreadable):  # the search itself reports it
            for event in events(part):
                if event.kind not in ("call", "result"):
                    continue
                seen = {line for line in unseen if line in event.text}
                unseen -= seen
                if event.kind == "call":
                    yield from (line for line in seen if line not in _replaced(event, conventions))


def _replaced(call: Event, conventions: Conventions) -> str:
    return "\n".join(str(call.arguments.get(name, "")) for name in conventions.old_text_arguments)


def _bytes_of(text: str, line: re.Match[str]) -> tuple[int, int]:
    """With its bullet and its line ending."""
    end = text.find("\n", line.end()) + 1 or len(text)
    before, through = (text[:at].encode("utf-8", "surrogateescape") for at in (line.start(), end))
    return len(before), len(through)
