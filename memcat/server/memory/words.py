"""Text as both databases index it, so that a query means the same on each."""

from __future__ import annotations

import re
import unicodedata

MOST_TERMS = 32
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST_WORD = 64
_FILLER = re.compile(
    "an?|and|are|as|at|be|by|did|do|does|for|from|how|in|is|it|of|on|or|our|s|that|the|this|to"
    "|was|we|what|when|where|which|who|why|with"
)


def indexed(text: str) -> str:
    return " ".join(_words(text))


def terms(query: str) -> list[str]:
    """The words to look for. Nothing in a query is an operator."""
    words = list(dict.fromkeys(_words(query[:10_000])))
    return ([word for word in words if not _FILLER.fullmatch(word)] or words)[:MOST_TERMS]


def _words(text: str) -> list[str]:
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).casefold()
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", text))
    words: list[str] = []
    for match in _WORD.finditer(text):
        if run := match[1]:  # a script without spaces: its characters, and each pair of them
            words += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
        else:
            words.append(match[0][:_LONGEST_WORD])
    return words
