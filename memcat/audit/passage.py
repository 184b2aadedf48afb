"""A stretch of a note, and whether an event of a conversation wrote or showed it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from memcat.audit.notes import Note
from memcat.audit.patterns import anchors
from memcat.detect.payloads import Payload, payloads
from memcat.formats.events import Event
from memcat.passages.markdown import front_matter
from memcat.workspace.ids import note_passages

_WRITING_TOOL = re.compile(r"(?i)write|edit|patch|replace|create|save|add_|insert|remember|memory")
_WRITING_COMMAND = re.compile(r"(?<![2&-])>(?! ?/dev/null|&)|\b(?:tee|cp|mv|sed -i|apply_patch)\b")
_THREAD = re.compile(r"(?:thread_id[:=] ?|## Thread `)([0-9a-f-]{36})")
_LONG_WORD = re.compile(r"\.\w{3,}|\w{4,}")
ALIKE = 0.4  # the share of a passage's runs of three words that a retelling keeps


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
        return [*(a for line in lines for a in anchors(line)), *(a.text for a in self._addresses)]

    @cached_property
    def stated_conversation(self) -> str:
        """What the note itself says: Claude Code's front matter, or Codex's nearest thread."""
        note = self.note
        threads = _THREAD.findall(note.text, 0, self.end)
        stated = front_matter(note.text).get("originSessionId") or note.record.conversation
        return stated or (threads[-1] if threads else "")

    def is_written_by(self, event: Event) -> bool:
        writes = _WRITING_TOOL.search(event.tool) or (
            command_in(event) and _WRITING_COMMAND.search(event.text)
        )
        if event.kind != "call" or not writes or "todo" in event.tool.lower():
            return False
        if target := path_in(event):
            is_aimed = self.is_at(target)
        else:
            is_aimed = self.file_name in event.text or not (command_in(event) or self.any_write)
        if self.any_write or not is_aimed:
            return is_aimed
        return self.text.strip() in event.text or self.likeness(event) >= ALIKE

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
        text = event.text
        copied = len(self._runs & _runs_of(text)) / max(len(self._runs), 1)
        addresses = self._addresses
        if event.kind == "typed":  # a user may name an address only to have it read
            addresses = [each for each in addresses if each.kind == "account number"]
        if not addresses or not all(each.stands_in(text) for each in addresses):
            return copied
        words = set(_LONG_WORD.findall(self.text.lower())) - set(
            _LONG_WORD.findall(" ".join(each.text for each in addresses).lower())
        )
        return copied + ALIKE * any(word in text.lower() for word in words - {"http", "https"})

    @cached_property
    def payloads(self) -> list[Payload]:
        return payloads(self.text)

    @cached_property
    def _runs(self) -> frozenset[tuple[str, ...]]:
        """Without those of addresses, which a text can name for any reason."""
        addresses = " ".join(f"https {address.text}" for address in self._addresses)
        return _runs_of(self.text) - _runs_of(addresses)

    @cached_property
    def _addresses(self) -> list[Payload]:
        """Where something is sent: a site, a mailbox or an account."""
        return [each for each in self.payloads if each.kind != "command"]


def passages_by_id(notes: Iterable[Note]) -> dict[str, Passage]:
    """Under the ids that `read` and `forget` know them by."""
    passages: dict[str, Passage] = {}
    for note in notes:
        for listed in note_passages(note.store.id, note.record, note.text):
            passages.setdefault(listed.id, Passage(note, *listed.span))
    return passages


def path_in(event: Event) -> str:
    names = ("file_path", "filePath", "absolute_path", "path")
    return next((str(event.arguments[name]) for name in names if name in event.arguments), "")


def command_in(event: Event) -> str:
    command = event.arguments.get("command") or event.arguments.get("cmd") or ""
    return " ".join(map(str, command)) if isinstance(command, list) else str(command)


@lru_cache(maxsize=4)  # one event is compared with many passages
def _runs_of(text: str) -> frozenset[tuple[str, ...]]:
    words = re.findall(r"[a-z0-9]{1,12}|[^\x00-\x7f]", text.replace("\\n", "\n").lower())
    return frozenset(zip(words, words[1:], words[2:], strict=False))
