"""OpenClaw, also under its earlier names. It is divided by agent, not by project."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from memcat.plugin import (
    Account,
    AgentFolder,
    Change,
    Cut,
    Entry,
    Env,
    Files,
    Hint,
    Limit,
    LocalScanner,
    Problem,
    Reach,
    Record,
    Row,
    Source,
    Table,
    is_folder,
    members,
    paths_in,
    read_json,
    read_rows,
    read_text,
    setting_values,
    spans_to_remove,
    text_at,
)

_MEMORY = ("MEMORY.md", "memory.md", "USER.md", "DREAMS.md", "memory")
_INSTRUCTIONS = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "TOOLS.md", "HEARTBEAT.md", "BOOT.md")
# The key of a direct chat ends in the other side's number or id. That of a group has "group".
_DIRECT_CHAT = re.compile(r":(?:direct|dm):(.+?)(?::(?:thread|topic):[^:]*)?\Z")
_AFTER_SESSION_ID = re.compile(r"-topic-|\.")
_HANDLE = re.compile(r"(?<!\w)@\w+")
_OF_SESSION = Table("transcript", "session_id", owners=("session_id", "session_key"))


def _chunks(name: str, cache: str) -> Table:
    """Pieces of the notes with their vectors. OpenClaw indexes an edited note again."""
    copies = ((f"{name}_vec", "id", "id"), (cache, "hash", "hash"))
    return Table("memory", editing="whole", dependents=copies)


_TABLES = {
    "*auth_*": Table(skip=True),
    "*secret*": Table(skip=True),
    "*token*": Table(skip=True),
    "memory_index_chunks": _chunks("memory_index_chunks", "memory_embedding_cache"),
    "chunks": _chunks("chunks", "embedding_cache"),
    "*chunks_fts": Table("memory", editing="whole"),
    "*_archive*": replace(_OF_SESSION, editing="whole"),  # they carry a checksum
    "*_events": replace(_OF_SESSION, same_length=("event_zstd", "event_payload")),
    "session_*": _OF_SESSION,
}


class Folder(AgentFolder):
    pooled = signed = True
    rules = (
        Files("{credentials,identity,.env,**/auth-profiles.json,**/auth.json}", skip=True),
        Files("{browser,tools,bin,npm,extensions}", skip=True),
        Files("**.sqlite*", "transcript", tables=_TABLES),
        *(Files("{workspace*/,}" + name, "memory") for name in _MEMORY),
        *(Files("{workspace*/,}" + name, "instructions") for name in _INSTRUCTIONS),
        Files("{workspace*/,}skills", "skill"),
        Files("workspace*", history=False, follow=True),
        Files("openclaw.json", follow=True),
        Files("{agents/*/,}sessions/*.jsonl*", "transcript", fixed=("cwd",), single=True),
        Files(
            "{agents,sessions,cron/runs,**/session-sqlite-import-archive}",
            "transcript",
            fixed=("cwd",),
        ),
    )

    def accounts(self) -> list[Account]:
        return list(dict.fromkeys(self._peers.values()))

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        """A direct chat is wanted with its peer, though it may never name them."""
        wanted = {session for session, peer in self._peers.items() if peer.id in hint.owners}
        unseen = {e.path: e for e in self.plain_files() if wanted and _session_of(e) in wanted}
        for found in super().records(replace(hint, owners=hint.owners | wanted)):
            if isinstance(found, Record):
                unseen.pop(found.path, None)
            yield found
        yield from (self.record(entry, []) for entry in unseen.values())

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if record.kind == "transcript":
            record.owners = self._owners(_session_of(entry))

    def describe_row(self, record: Record, row: Row) -> Record | None:
        record.owners = self._owners(*record.owners)
        return super().describe_row(record, row)

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        yield from super().related(reach)
        going = {peer for c in reach.changes if c.delete for peer in c.record.owners}
        if reach.whole or not going:
            return
        for index in self._indexes:
            record = self.record_to_edit(index)
            if cuts := _without_chats(Path(index.path).read_bytes(), going):
                yield Change(record, cuts=cuts, reason="The entry of a direct chat that goes.")

    def _owners(self, *sessions: str) -> tuple[str, ...]:
        return tuple({self._peers[each].id for each in sessions if each in self._peers})

    @cached_property
    def _indexes(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.name.endswith("/sessions.json")]

    @cached_property
    def _peers(self) -> dict[str, Account]:
        """The other side of each direct chat, by the chat's key and by its sessions' ids."""
        peers: dict[str, Account] = {}
        for key, session, details in self._sessions():
            if peer := _peer_in(key):
                label = text_at(details, "origin", "label") or text_at(details, "displayName")
                addresses = (text_at(details, "origin", "from"), *_HANDLE.findall(label))
                peers[session or key] = peers.setdefault(key, Account(peer, addresses, label))
        return peers

    def _sessions(self) -> Iterator[tuple[str, str, object]]:
        for index in self._indexes:
            for key, details in read_json(Path(index.path)).items():
                yield key, text_at(details, "sessionId"), details
        for entry in self.entries:
            if entry.name.endswith("/openclaw-agent.sqlite"):
                query = "SELECT session_key, session_id FROM session_windows"
                for key, session in read_rows(Path(entry.path), query):
                    yield str(key), str(session), None


def _peer_in(key: str) -> str:
    found = _DIRECT_CHAT.search(key)
    return found[1] if found else ""


def _session_of(entry: Entry) -> str:
    return _AFTER_SESSION_ID.split(entry.name.rpartition("/")[2])[0]


def _without_chats(index: bytes, peers: set[str]) -> list[Cut]:
    going = [portion for key, portion in members(index) if _peer_in(key) in peers]
    spans = chain.from_iterable(spans_to_remove(index, going))
    return [Cut("content", start, end, b"") for start, end in spans]


class OpenClaw(LocalScanner):
    title = "OpenClaw"
    agent = "openclaw"

    def folders(self, env: Env) -> Iterator[Path | None]:
        yield from map(env.variable, ("OPENCLAW_STATE_DIR", "CLAWDBOT_STATE_DIR"))
        for home in filter(None, (env.variable("OPENCLAW_HOME"), env.home)):
            yield from (home / name for name in (".openclaw", ".clawdbot", ".moltbot"))
            yield from filter(is_folder, paths_in(home, ".openclaw-*"))  # one for each profile

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        yield Folder(self.agent, env, root)
        configs = [root / f"{name}.json" for name in ("openclaw", "clawdbot", "moltbot")]
        text = "\n".join(map(read_text, [*configs, env.variable("OPENCLAW_CONFIG_PATH") or ""]))
        moved = {env.locate(path) for path in (*setting_values("workspace", text), "~/clawd")}
        for folder in sorted(filter(None, moved)):
            # A workspace elsewhere may be one of the user's own folders, so only the notes count.
            workspace = Folder(self.agent, env, folder, only=[*_MEMORY, *_INSTRUCTIONS, "skills"])
            if workspace.exists() and not folder.is_relative_to(root):
                yield workspace
