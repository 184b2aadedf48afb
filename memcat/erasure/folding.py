"""Reads a plan as people would: the things that are known, each once."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from memcat.model import Hit
from memcat.passages.markdown import body_start
from memcat.passages.sentences import after_prefix

_MOST_COMPARED = 1000


@dataclass
class Folded:
    """Copies of one passage."""

    store: str
    text: str
    certainty: str
    hits: list[Hit] = field(default_factory=list)


def fold(hits: Iterable[Hit], *, exactly: bool = False) -> list[Folded]:
    """By store, ignoring bullets, blanks and digits, so a log's thousand lines are one."""
    groups: dict[tuple[str, str, str, bool], Folded] = {}
    shapes: dict[str, tuple[str, str]] = {}
    for hit in hits:
        if hit.text not in shapes:
            body = hit.text[body_start(hit.text) :].strip() or hit.text
            text = " ".join(body[after_prefix(body, 0, len(body)) :].split())
            shapes[hit.text] = text, text if exactly else shape_of(text)
        text, shape = shapes[hit.text]
        # A note or a vendor's record that goes whole must not hide among copies that are only cut.
        key = (hit.store, shape, hit.certainty, hit.action == "delete" and hit.kind != "cache")
        if key not in groups:
            groups[key] = Folded(hit.store, text, hit.certainty)
        groups[key].hits.append(hit)
    return list(groups.values())


def shape_of(text: str) -> str:
    return re.sub(r"\d+", "0", text.casefold()).strip(" .…")


def condensed(passages: list[Folded]) -> list[Folded]:
    """Each passage that another one contains is folded into that: a title, a preview, a quote."""
    if len(passages) > _MOST_COMPARED:
        return passages
    longest: dict[str, Folded] = {}
    for passage in sorted(passages, key=lambda passage: -len(passage.text)):
        shape = shape_of(passage.text)
        if whole := next((each for text, each in longest.items() if shape in text), None):
            whole.hits += passage.hits
        else:
            longest[shape] = replace(passage, hits=list(passage.hits))
    order = {passage.text: number for number, passage in enumerate(passages)}
    return sorted(longest.values(), key=lambda passage: order[passage.text])
