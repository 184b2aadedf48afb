"""Keeps one passage out of a larger one that goes: a held person's, a namesake's, a kept one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from memcat.erasure.target import Target
from memcat.model import short_hash
from memcat.records import Cut


def split_off(target: Target, protected: Iterable[Cut], text: str) -> Target | None:
    """Takes the protected bytes out of the target's cuts, and returns them as a target that shows
    `text`. It is the target itself if that cannot be split, and None if none was in it."""
    inside: list[Cut] = []
    outside = list(target.cuts)
    for stretch in protected:
        inside += [_within(cut, stretch) for cut in outside if cut.overlaps(stretch)]
        outside = [piece for cut in outside for piece in _around(cut, stretch)]
    if not inside:
        return None
    # A related change replaces a whole structure, such as a signed block.
    if not outside or target.is_related_change or _touch(inside, target.identifier):
        return target
    target.cuts = outside
    part = replace(
        target, hit=replace(target.hit, id=short_hash(target.hit.id, text), text=text), cuts=inside
    )
    part.sighting, part.identifier, part.shared_cuts = None, None, ()
    return part


def _within(cut: Cut, stretch: Cut) -> Cut:
    return cut._replace(start=max(cut.start, stretch.start), end=min(cut.end, stretch.end))


def _around(cut: Cut, stretch: Cut) -> list[Cut]:
    if not cut.overlaps(stretch):
        return [cut]
    pieces = (cut._replace(end=stretch.start), cut._replace(start=stretch.end))
    # A gap too short for the mark, such as a line ending, holds nothing.
    return [piece for piece in pieces if piece.end - piece.start > len(cut.replacement) // 2]


def _touch(cuts: Sequence[Cut], identifier: Cut | None) -> bool:
    """The rest may not go while the name stays, or it would read as if nothing had been there."""
    return identifier is not None and any(map(identifier.overlaps, cuts))
