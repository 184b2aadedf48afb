"""With `--extent document`, a conversation with a hit goes with all that belongs to it."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.erasure.selectors.whole_records import Verdict, WholeSelector
from memcat.erasure.target import Target
from memcat.model import NOTE_KINDS
from memcat.records import Hint, Portion, Record, Source


def goes_whole(record: Record, source: Source) -> bool:
    """Settings, instructions, indexes and merged summaries are nobody's one document."""
    is_shared = record.shared or record.portions or record.summary or record.editing == "residue"
    if is_shared or source.conventions.is_note_index(record.name):
        return False
    return record.kind in ("memory", "transcript") or bool(record.conversation)


def names_them(found: Target) -> bool:
    """An index line is loaded into every conversation, which does not make each one theirs."""
    return found.is_wanted and (found.hit.role != "note-copy" or bool(found.note_text))


def whole_conversations(targets: Sequence[Target]) -> dict[str, int]:
    """Each with its person. One that a namesake's passage shares, or that others build on, loses
    only passages."""
    shared = {
        each.record.conversation
        for each in targets
        if each.hit.status == "kept" or (each.record.summary and each.hit.kind == "transcript")
    }
    shared.add("")
    conversations: dict[str, int] = {}
    for each in filter(names_them, targets):
        record = each.record
        if record.kind == "transcript" and not record.shared and record.conversation not in shared:
            conversations.setdefault(record.conversation, each.person)
    return conversations


class Documents(WholeSelector):
    rule = "document"

    def __init__(self, conversations: dict[str, int]) -> None:
        self._conversations = conversations

    def hint(self, source: Source) -> Hint | None:
        return None if source.store.remote else Hint()

    def judge(self, source: Source, record: Record, origin: Portion) -> Verdict:
        is_note = record.kind in NOTE_KINDS
        return "take" if origin.conversation in self._conversations and not is_note else "leave"

    def person_of(self, origin: Portion) -> int:
        return self._conversations[origin.conversation]
