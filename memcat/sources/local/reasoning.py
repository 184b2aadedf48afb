"""Reasoning that the model's vendor signed or encrypted. An edit would make it refuse the chat."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memcat.formats import text_of
from memcat.records import Cut, Part

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
# Every string is consumed, so that a brace inside one is never taken for an object.
_TOKEN = re.compile(
    rb'"thoughtSignature"\s*:\s*%s' % _STRING
    + rb'|"(?:anthropic|bedrock|openai)"\s*:\s*(?P<metadata>\{(?:%s|[^{}"])*+\})' % _STRING
    + rb'|(?P<tagged>"Thinking"\s*:\s*\{(?:%s|[^{}"])*+\})' % _STRING
    + rb'|(?P<block>\{(?:%s|[^{}"])*+\})|%s' % (_STRING, _STRING)
)
_SEAL = re.compile(
    rb'"(?:signature|thinkingSignature|redactedData|reasoningEncryptedContent|encrypted)"'
    rb'\s*:\s*"[^"]'
    rb'|"type"\s*:\s*"redacted_?[tT]hinking"'
)
_THINKING = re.compile(rb'"type"\s*:\s*"(?:think|thinking|redacted_?[tT]hinking)"')
_UNTYPED = re.compile(rb'"thinking"\s*:\s*"')  # its type stands in the object around it
_THOUGHT_PART = re.compile(rb'"thought"\s*:\s*true')
_THOUGHT = re.compile(rb'"thoughtSignature"\s*:\s*(%s)' % _STRING)
_UNSIGNED = b'"skip_thought_signature_validator"'  # Gemini's stand-in for a missing signature
ERASED_BLOCK = b'{"type":"text","text":"[erased]"}'


class _Seals:
    overlap = 64
    words: tuple[tuple[str, ...], ...] = ()
    _words = re.compile(rb"ignature|redacted|ncrypted")

    def fires(self, data: bytes) -> bool:
        return self._words.search(data) is not None

    def offsets(self, data: bytes) -> list[int]:
        return [found.start() for found in self._words.finditer(data)]


SIGNED = _Seals()


def reasoning_cuts(part: Part) -> Iterator[Cut]:
    data = text_of(part, limit=-1).encode("utf-8", "surrogateescape")
    for token in _TOKEN.finditer(data):
        if token["metadata"] and _SEAL.search(token[0]):
            yield Cut(part.field, *token.span("metadata"), b"{}")
        elif token["block"] and _THINKING.search(token[0]) and _SEAL.search(token[0]):
            yield Cut(part.field, *token.span(), ERASED_BLOCK)
        elif token["tagged"] and _SEAL.search(token[0]):
            yield Cut(part.field, *token.span(), b'"Text":"[erased]"')
        elif token["block"] and _UNTYPED.search(token[0]) and _SEAL.search(token[0]):
            yield Cut(part.field, *token.span(), b'{"thinking":"","signature":""}')
        elif token["block"] and _THOUGHT_PART.search(token[0]) and _THOUGHT.search(token[0]):
            # It may be another vendor's reasoning in Gemini's form, which takes no stand-in.
            yield Cut(part.field, *token.span(), b'{"text":"[erased]"}')
        elif (found := _THOUGHT.search(data, *token.span())) and found[1] != _UNSIGNED:
            yield Cut(part.field, *found.span(1), _UNSIGNED)
