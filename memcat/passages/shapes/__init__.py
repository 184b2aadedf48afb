"""Records in text."""

from collections.abc import Callable

from memcat.passages.model import Passage, Text


def in_records(text: Text, read: Callable[[Text], list[Passage]]) -> list[Passage]:
    return []
