"""Finds the pictures and documents that a message holds as base64, and takes them out so that
the model's API still accepts the message."""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from memcat.formats.messages import Bracket, Message, String, strings_of
from memcat.records import Cut, Part

_MARKS = (b"base64", b'"mimeType"', b'"mime_type"')
_DATA_URL = re.compile(rb"data:([\w.+-]+\\?/[\w.+-]+)[^,\"]{0,80};base64,")
_BASE64 = re.compile(rb"[A-Za-z0-9+/\\=]{24,}+")
_WORD = re.compile(rb"[A-Za-z0-9]{20}")
_PAYLOAD_KEYS = ("data", "base64")
_MEDIA_KEYS = ("media_type", "mediaType", "mimeType", "mime_type", "mime")
_CALL_KEYS = ("tool_use_id", "call_id", "tool_call_id", "toolCallId")

_TEXT = b'{"type":"text","text":"[erased]"}'
_INPUT_TEXT = b'{"type":"input_text","text":"[erased]"}'
# The block that takes the place of each type of block.
_STAND_INS = {
    "image": _TEXT,
    "document": _TEXT,
    "image_url": _TEXT,
    "file": _TEXT,
    "input_audio": _TEXT,
    "input_image": _INPUT_TEXT,
    "input_file": _INPUT_TEXT,
}
# Gemini takes no text part in a function's response, but takes text as data everywhere.
_INLINE_TEXT = b'{"mimeType":"text/plain","data":"W2VyYXNlZF0="}'


@dataclass(frozen=True)
class Attachment:
    message: Message
    payload: tuple[int, int]  # the base64, in `message.data`
    media_type: str
    block: Bracket  # the object that stands for it
    holder: Bracket  # the message or tool result whose list of blocks it is in
    beside: list[String]  # the other strings of the holder
    edits: list[tuple[int, int, bytes]]

    @property
    def description(self) -> str:
        kind = "Picture" if self.media_type.startswith("image") else "Document"
        kilobytes = max(1, round((self.payload[1] - self.payload[0]) * 0.75 / 1000))
        return f"{kind} ({self.media_type or 'unknown type'}, {kilobytes:,} kB)"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.message.data[slice(*self.payload)]).hexdigest()

    @property
    def sample(self) -> str:
        """A word of the base64, by which a search finds its copies. Files start alike."""
        data, (start, end) = self.message.data, self.payload
        found = _WORD.search(data, (start + end) // 2, end) or _WORD.search(data, start, end)
        return found[0].decode() if found else ""

    @property
    def call_id(self) -> bytes:
        """That of the tool call which it answers."""
        ids = (self.holder.strings[key] for key in _CALL_KEYS if key in self.holder.strings)
        return next((bytes(self.message.data[each.start : each.end]) for each in ids), b"")

    def cuts(self, part: Part) -> list[Cut]:
        base = self.message.start
        return [Cut(part.field, base + start, base + end, new) for start, end, new in self.edits]


def attachments_in(message: Message) -> list[Attachment]:
    if not any(mark in message.data for mark in _MARKS):
        return []
    payloads: list[tuple[String, int, str]] = []
    others: list[String] = []
    for string in strings_of(message):
        if payload := _payload(message, string):
            payloads.append((string, *payload))
        else:
            others.append(string)
    return list(_attachments(message, payloads, others))


def _payload(message: Message, string: String) -> tuple[int, str] | None:
    """Where the base64 of a file starts in a string, and the file's media type."""
    data, fields = message.data, string.parent
    if url := _DATA_URL.match(data, string.start, string.end):
        start, media_type = url.end(), url[1].decode().replace("\\", "")
    elif string.key in _PAYLOAD_KEYS:
        media_types = (_value(message, fields, key) for key in _MEDIA_KEYS)
        start, media_type = string.start, next(filter(None, media_types), "")
        if not media_type and string.key != "base64":
            return None
    else:
        return None
    return (start, media_type) if _BASE64.fullmatch(data, start, string.end) else None


def _attachments(
    message: Message, payloads: list[tuple[String, int, str]], others: list[String]
) -> Iterator[Attachment]:
    beside: dict[Bracket, list[String]] = {}
    for string, start, media_type in payloads:
        block = _block_of(message, string)
        holder = _holder_of(block)
        if holder not in beside:
            span = (holder.start, holder.end)
            first, last = (bisect_left(others, at, key=attrgetter("start")) for at in span)
            beside[holder] = others[first:last]
        edits = _edits(message, string, block)
        payload = (start, string.end)
        yield Attachment(message, payload, media_type, block, holder, beside[holder], edits)


def _block_of(message: Message, string: String) -> Bracket:
    """The payload may lie one object down, as in `{"type": "image", "source": {"data": …}}`."""
    inner = string.parent
    if inner.is_list or _value(message, inner, "type") in _STAND_INS:
        return inner
    return inner.parent if inner.parent and not inner.parent.is_list else inner


def _holder_of(block: Bracket) -> Bracket:
    blocks = block if block.is_list else block.parent
    if blocks is None or not blocks.is_list:
        return block
    return blocks.parent or blocks


def _edits(message: Message, string: String, block: Bracket) -> list[tuple[int, int, bytes]]:
    fields = string.parent
    emptied = (string.start, string.end, b"")
    if fields.key in ("inlineData", "inline_data"):
        return [(fields.start, fields.end, _INLINE_TEXT)]
    if string.key == "url" and fields is block:
        # A stored file part has ids that must stay. As plain text, it is not sent to the model.
        types = [fields.strings[key] for key in _MEDIA_KEYS if key in fields.strings]
        return sorted([emptied, *((each.start, each.end, b"text/plain") for each in types)])
    stand_in = _STAND_INS.get(_value(message, block, "type"))
    if stand_in and block.parent and block.parent.is_list:
        return [(block.start, block.end, stand_in)]
    return [emptied]  # the agent's own copy, which no API reads


def _value(message: Message, fields: Bracket, key: str) -> str:
    string = fields.strings.get(key)
    return message.segment(string).text if string and string.end - string.start < 100 else ""
