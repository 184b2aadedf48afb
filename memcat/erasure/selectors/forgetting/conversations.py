"""Selects conversations whole, with their side files, their prompts and their summaries."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from memcat.erasure.selectors.whole_records import Verdict, WholeSelector
from memcat.records import Portion, Record, Source
from memcat.workspace import Workspace
from memcat.workspace.ids import conversation_id


class Conversations(WholeSelector):
    action = "forget"
    rule = "conversation"

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = frozenset(ids)

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        return {"kind": "choice", "ids": sorted(self._ids)}

    def judge(self, source: Source, record: Record, origin: Portion) -> Verdict:
        name = origin.conversation
        return "take" if name and conversation_id(source.store, name) in self._ids else "leave"

    def request(self, person: int) -> dict[str, Any]:
        return {"kind": "conversations", "ids": sorted(self._ids)}

    def resume(self, request: dict[str, Any]) -> int | None:
        is_covered = request["kind"] == "conversations" and self._ids.issuperset(request["ids"])
        return 0 if is_covered else None
