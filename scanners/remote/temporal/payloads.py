"""The text in Temporal's messages. Their JSON form would hide every payload in base64."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from google.protobuf.message import DecodeError, Message
from temporalio.api.common.v1 import Memo, Payload, Payloads, SearchAttributes

from memcat.plugin import Part, as_json, distinct, from_json, json_object, owners_in

_PLAIN = (b"json/plain", b"json/protobuf", b"binary/plain", b"binary/protobuf", b"binary/null")
_MOST_UNPACKED = 64 << 20


@dataclass
class Contents:
    payloads: dict[bytes, str] = field(default_factory=dict)  # each once, with where it was
    strings: dict[str, None] = field(default_factory=dict)
    owners: list[str] = field(default_factory=list)
    is_sealed: bool = False  # a payload is encrypted, or stored elsewhere

    def add(self, message: Message, place: str) -> None:
        if isinstance(message, Payload):
            self._add_payload(message, place)
            return
        if isinstance(message, Memo | SearchAttributes):
            fields = message.fields if isinstance(message, Memo) else message.indexed_fields
            self.owners += owners_in({name: _value(fields[name]) for name in fields})
        for descriptor, value in message.ListFields():
            if descriptor.name == "workflow_execution_started_event_attributes":
                self.add_owners_in(value.input)
            if isinstance(value, Mapping):
                value = [*value.keys(), *value.values()]
            elif isinstance(value, Message | str | bytes | int | float):
                value = [value]
            for item in value:
                if isinstance(item, Message):
                    self.add(item, place)
                elif isinstance(item, str):
                    self.strings[item] = None

    def add_owners_in(self, arguments: Payloads) -> None:
        for argument in arguments.payloads:
            self.owners += owners_in(json_object(argument.data))

    def _add_payload(self, payload: Payload, place: str) -> None:
        encoding = payload.metadata.get("encoding", b"binary/plain")
        if encoding == b"binary/zlib":  # the SDKs' own codec, which packs a whole payload
            with suppress(zlib.error, DecodeError):
                stream = zlib.decompressobj()
                inner = Payload.FromString(stream.decompress(payload.data, _MOST_UNPACKED))
                if stream.eof and inner.metadata.get("encoding") in _PLAIN:
                    payload, encoding = inner, inner.metadata["encoding"]
        self.is_sealed |= encoding not in _PLAIN or bool(getattr(payload, "external_payloads", ()))
        if payload.data:
            self.payloads.setdefault(payload.data, place)

    def parts(self) -> list[Part]:
        numbered = enumerate(self.payloads.items(), 1)
        parts = [Part(f"payload {number} ({place})", data) for number, (data, place) in numbered]
        return [*parts, Part("fields", as_json(distinct(self.strings)))]


def _value(payload: Payload) -> object:
    try:
        return from_json(payload.data)
    except (ValueError, RecursionError):
        return None
