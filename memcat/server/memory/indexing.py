"""What the full-text index holds of a memory: its stems, then a tag for each value to filter by.

With tags in the index, a filter narrows a search as a word does, without reading any memory.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from memcat.server.memory.words import stems

TAGGED_COLUMNS = ("id", "agent_id", "user_id", "type", "source")
_TAG = "§"  # no word has it, and both databases take it for a letter


def indexed(memory: Mapping[Any, Any]) -> str:
    """The `words` column, from the others."""
    tags = [store_tag(memory["store"])]
    tags += [tag(name, memory[name]) for name in TAGGED_COLUMNS if memory[name]]
    tags += [tag(key, value) for key, value in json.loads(memory["metadata"]).items()]
    return " ".join([*stems(memory["content"]), *tags])


def stems_in(words: str) -> list[str]:
    return words.partition(_TAG)[0].split()


def store_tag(store: str) -> str:
    return _hashed(store)


def tag(key: str, value: Any) -> str:
    """Equal values have equal tags. The reverse is only likely, so check what is found."""
    return _hashed(f"{key.rpartition('metadata.')[2]}\0{_canonical(value)!a}")


def _hashed(text: str) -> str:
    return _TAG + blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def _canonical(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _canonical(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return value
