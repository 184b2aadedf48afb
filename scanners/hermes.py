"""Hermes Agent, a personal assistant, with each of its profiles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memcat.plugin import (
    Account,
    AgentFolder,
    Change,
    Cut,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    Result,
    SourceError,
    Table,
    origins_in,
    paths_in,
    read_rows,
    rewrite,
)

_TABLES = {
    "schema_version": Table(skip=True),
    "sessions": Table("transcript", "id", owners=("id",), fixed=("id", "cwd")),
    "messages": Table("transcript", "session_id", owners=("session_id",)),
    "*": Table(conversation="session_id"),
}
_SESSION_ID = re.compile(r"\d{8}_\d{6}_[0-9a-f]+")
_MEMORY = re.compile(r"memories/\w+\.md")
_SEPARATOR = re.compile(rb"(?m)^\xc2\xa7\r?$")  # a line with only §


class Folder(AgentFolder):
    pooled = True
    signed = True
    program = "hermes"
    remarks = ("A memory plug-in, such as Honcho or Mem0, keeps a copy with its own service.",)
    rules = (
        Files(
            "**/{.env*,auth.json*,*oauth*.json,*_token*.json,google_client_secret.json}", skip=True
        ),
        Files("{auth,mcp-tokens,whatsapp/session,platforms/whatsapp/session}", skip=True),
        Files("{hermes-agent,bin,node,lsp,mcp-installs,chrome-debug}", skip=True),
        Files("memories", "memory", summary=True),
        Files("SOUL.md", "instructions"),
        Files("skills", "skill"),
        Files("config.yaml", follow=True),
        Files("checkpoints", editing="whole"),
        Files("**/state.db*", "transcript", tables=_TABLES),
        Files("memory_store.db*", "memory"),
        Files("{sessions/sessions.json,.hermes_history}", "transcript"),
        Files("{sessions,pastes,cron/output}", "transcript", single=True),
    )

    def read_conversations(self) -> Iterator[Origin]:
        query = (
            "SELECT cwd, id, coalesce((SELECT max(timestamp) FROM messages"
            " WHERE session_id = sessions.id), started_at) FROM sessions"
        )
        return origins_in(self.base / "state.db", query)

    def accounts(self) -> Iterator[Account]:
        """A direct chat, on WhatsApp or by mail for example, belongs to whoever wrote to Hermes."""
        query = "SELECT id, user_id, display_name FROM sessions WHERE chat_type = 'dm'"
        for session, sender, name in read_rows(self.base / "state.db", query):
            yield Account(str(session), (str(sender),) if sender else (), str(name or ""))

    def origin(self, entry: Entry) -> Origin:
        found = _SESSION_ID.search(entry.name)
        return self.conversations.get(found[0], Origin()) if found else super().origin(entry)

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        for change in changes:
            for result in super().apply([_without_empty_entries(change)]):
                yield replace(result, change=change)


def _without_empty_entries(change: Change) -> Change:
    """Hermes refuses to edit a memory file with an empty entry, or with spaces around one."""
    if change.cuts and _MEMORY.fullmatch(change.record.name):
        with suppress(OSError, SourceError):  # the edit itself says why
            part = change.record.parts[0]
            old, new = rewrite(part, []), rewrite(part, change.cuts)
            end = b"\r\n" if b"\r\n" in old else b"\n"
            entries = filter(None, map(bytes.strip, _SEPARATOR.split(new)))
            text = (end + "§".encode() + end).join(entries)
            return replace(change, cuts=[Cut(part.field, 0, len(old), text)])
    return change


class Hermes(LocalScanner):
    title = "Hermes Agent"
    agent = "hermes"
    evidence = "real program"
    folder = Folder
    in_project = tuple(Files(name, "instructions") for name in (".hermes.md", "HERMES.md"))

    def folders(self, env: Env) -> Iterator[Path]:
        usual = env.home / ".hermes", env.local_app_data / "hermes"
        for root in filter(None, (env.variable("HERMES_HOME"), *usual)):
            yield root
            yield from paths_in(root, "profiles/*/")
