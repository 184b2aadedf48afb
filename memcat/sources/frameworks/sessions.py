"""The tables in which agent SDKs keep sessions, and what they remember about each user."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from memcat.formats import fires
from memcat.model import Kind, epoch
from memcat.records import Hint, Record
from memcat.sources.ownership import distinct, owners_in, owners_of_conversation
from memcat.sources.sqlite import Table

USER = "user_id"
_KEY = re.compile(r"id|key|app_name|\w+_id")
_PICKLED = "actions"  # in ADK's first schema
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class SessionTable:
    name: str  # the usual one. Most can be changed, so the columns tell the table.
    columns: str
    conversation: str = "session_id"
    modified: str = "created_at"
    kind: Kind = "transcript"
    has_no_more: bool = False  # its columns are so plain that it must have no others
    parent: str = ""  # the table whose row it cannot outlive
    link: Mapping[str, str] = field(default_factory=dict)  # its columns, each with the parent's
    is_owned_by_parent: bool = False

    def fits(self, columns: Collection[str]) -> bool:
        needed = set(self.columns.split())
        return needed == set(columns) if self.has_no_more else needed <= set(columns)

    def settings(self, columns: Collection[str]) -> Table:
        return Table(
            self.kind,
            conversation=self.conversation,
            modified=self.modified,
            owners=(USER,),
            fixed=tuple(filter(_KEY.fullmatch, columns)),
            prefilter=not self.is_owned_by_parent,
        )


_BY_SESSION = {"session_id": "session_id"}
_KNOWN = (
    # The OpenAI Agents SDK
    SessionTable(
        "agent_sessions",
        "session_id created_at updated_at",
        modified="updated_at",
        has_no_more=True,
    ),
    SessionTable(
        "agent_messages", "session_id message_data", parent="agent_sessions", link=_BY_SESSION
    ),
    # Google ADK
    SessionTable("sessions", "app_name user_id id state update_time", "id", "update_time"),
    SessionTable(
        "events",
        "app_name user_id session_id invocation_id timestamp",
        modified="timestamp",
        parent="sessions",
        link={"app_name": "app_name", USER: USER, "session_id": "id"},
    ),
    SessionTable("user_states", "app_name user_id state update_time", "", "update_time", "memory"),
    SessionTable("app_states", "app_name state update_time", "", "update_time", "memory"),
    SessionTable(
        "memory_events", "app_name user_id content_json search_text", "", "timestamp", "memory"
    ),
    # Agno
    SessionTable("agno_sessions", "session_id session_type session_data", modified="updated_at"),
    SessionTable(
        "agno_runs", "run_id session_id run_data", parent="agno_sessions", link=_BY_SESSION
    ),
    SessionTable("agno_memories", "memory_id memory user_id topics", "", "updated_at", "memory"),
    SessionTable("agno_learnings", "learning_id learning_type content", "", "updated_at", "memory"),
    SessionTable("agno_knowledge", "id linked_to access_count", "", "updated_at", "memory"),
    SessionTable("agno_traces", "trace_id run_id session_id user_id duration_ms"),
    SessionTable(
        "agno_spans",
        "span_id trace_id span_kind attributes duration_ms",
        "trace_id",
        parent="agno_traces",
        link={"trace_id": "trace_id"},
        is_owned_by_parent=True,
    ),
    # LlamaIndex
    SessionTable("llama_index_memory", "key timestamp role status data", "key", "timestamp"),
    # n8n
    SessionTable("n8n_chat_histories", "id session_id message", has_no_more=True),
)
_ANY = SessionTable("", "")
# Agno has many more, such as for approvals and tool results. Two of them hold credentials.
_ANY_NAMES = re.compile(
    r"\w+\.agno_(?!auth_tokens|service_accounts)\w+|agent_server\.(?:responses|messages)"
)


def session_table(full_name: str, columns: Collection[str]) -> SessionTable | None:
    known = next((each for each in _KNOWN if each.fits(columns)), None)
    return known or (_ANY if _ANY_NAMES.fullmatch(full_name) else None)


def describe_session(table: Table, record: Record, row: Mapping[str, Any], hint: Hint) -> None:
    stated = distinct([*record.owners, *owners_in(row)])
    record.owners = owners_of_conversation(record.conversation, stated, hint)
    # An owner is judged as one, not as text: a user id that spells a name may be a namesake's.
    record.parts = [part for part in record.parts if part.field != USER]
    if _NUMBER.fullmatch(time := str(row.get(table.modified))):
        is_in_nanoseconds = float(time) > 1e17
        record.modified = float(time) / 1e9 if is_in_nanoseconds else epoch(float(time))
    triggers = hint.triggers
    pickles = (part.content for part in record.parts if part.field == _PICKLED)
    if any(isinstance(each, bytes) and triggers and fires(each, triggers) for each in pickles):
        record.editing = "whole"  # a pickle is never loaded, and a cut would break it
