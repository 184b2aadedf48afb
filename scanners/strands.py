"""The Strands Agents SDK: its sessions, snapshots and memories in files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import count
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Entry,
    Env,
    Files,
    Hint,
    Limit,
    LocalScanner,
    Origin,
    Problem,
    Record,
    Source,
    is_folder,
    is_owned,
    owners_of_conversation,
    resembles_owned,
    similar_ids,
)

_SESSION = re.compile(r"(?:^|/)session[_/]([^/]+)/")
_MESSAGE = re.compile(r"(.*/message_)(\d+)\.json")
_SESSIONS = Files(
    "**/session{_*,/*}/**", "transcript", fixed=("session_id", "agent_id"), fixed_name=True
)


class Folder(AgentFolder):
    pooled = signed = True
    rules = (_SESSIONS, Files("memory", "memory"))

    def origin(self, entry: Entry) -> Origin:
        session = _SESSION.search(entry.name)
        return Origin("", session[1], self._last_changed[session[1]]) if session else Origin()

    @cached_property
    def _last_changed(self) -> dict[str, float]:
        """A session ages as a whole."""
        times: dict[str, float] = {}
        for entry in self.entries:
            if session := _SESSION.search(entry.name):
                times[session[1]] = max(times.get(session[1], 0), entry.modified_ns / 1e9)
        return times

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        """Only its id says whose a session is, so the person's are wanted whatever they say."""
        owned, similar = set(), set()
        # Strands refuses an id of which an empty folder is left.
        empty_folders = [entry for entry in self.entries if entry.form == "name"]
        if hint.owners:
            for entry in (*self.plain_files(), *empty_folders):
                record = _with_owners(self.record(entry), hint)
                if is_owned(record, hint):
                    owned.add(record.path)
                    yield record
                elif resembles_owned(record, hint):
                    similar.add(record.conversation)
        yield from similar_ids(len(similar), "sessions", self.store.id)
        for found in super().records(hint):
            if not isinstance(found, Record):
                yield found
            elif found.path not in owned:
                found.later = partial(self._messages_after, found.name, hint)
                yield _with_owners(found, hint)

    def _messages_after(self, name: str, hint: Hint) -> Iterator[Record]:
        """Each message has a file of its own, and the next may go on about the person."""
        if message := _MESSAGE.fullmatch(name):
            for number in count(int(message[2]) + 1):
                if not (entry := self._by_name.get(f"{message[1]}{number}.json")):
                    return
                yield _with_owners(self.record_to_edit(entry), hint)

    @cached_property
    def _by_name(self) -> dict[str, Entry]:
        return {entry.name: entry for entry in self.entries}


def _with_owners(record: Record, hint: Hint) -> Record:
    if _SESSION.search(record.name):
        record.owners = owners_of_conversation(record.conversation, (), hint)
    return record


class Strands(LocalScanner):
    title = "Strands Agents"
    evidence = "real library"
    agent = "strands"
    folder = Folder

    def folders(self, env: Env) -> list[Path]:
        return [env.home / ".strands"]

    def discover_in(self, env: Env, project: Path) -> Iterator[Source]:
        folder = project / ".strands"
        if project != env.home and is_folder(folder) and env.allows(folder):
            yield Folder(self.agent, env, folder, str(project))
