"""Passages that are to be kept, where they lie inside something that goes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from memcat.erasure.protected_passages import split_off
from memcat.erasure.review.undecided import Going, all_cuts, is_history
from memcat.erasure.target import Target
from memcat.model import Limit, Problem
from memcat.records import Cut

_INSEPARABLE = "Erasing it would also take a passage that is to be kept."
_ONLY_COPY = "It can only be erased whole, and has the only copy of a passage that is to be kept."


def spare_kept_passages(
    going: Iterable[Target], targets: Iterable[Target], reviewed: Collection[str]
) -> None:
    """Cuts what goes around the kept ones among `targets`, or else blocks it. `reviewed` are the
    ids that somebody chose to keep, among them shared sentences that lose only the identifier."""
    kept: dict[object, list[Target]] = defaultdict(list)
    for each in targets:
        if each.hit.status == "kept" or each.hit.id in reviewed:
            kept[_unit(each)].append(each)
    originals = (each for own in kept.values() for each in own if each.record.kind != "cache")
    lasting = "\n".join(set(map(_words, originals)))
    for each in going:
        if not kept or not each.is_wanted or each.hit.action in ("scrub", "rename"):
            continue
        others = [other for other in kept.get(_unit(each), ()) if other is not each]
        if not others:
            continue
        if is_snapshot(each) or each.is_related_change:
            taken = taken_along(others, [each])
            if any(t.hit.id in reviewed and _words(t) not in lasting for t in taken):
                each.obstacle = _conflict(each, _ONLY_COPY)
        elif not _cut_around(each, others):
            each.obstacle = _conflict(each, _INSEPARABLE)


def _cut_around(going: Target, kept: Sequence[Target]) -> bool:
    """Says whether it could."""
    if going.cuts and going.record.can_apply(going.cuts):
        going.hit.action = "edit"
        return split_off(going, _cuts_at_risk(kept, going), "") is not going
    return all(each.is_wanted for each in kept)


def taken_along(targets: Iterable[Target], going: Iterable[Target]) -> list[Target]:
    """The kept passages that these changes destroy, such as the copies in a snapshot."""
    kept = [each for each in targets if each.hit.status == "kept" and each.hit.action != "scrub"]
    if not kept:
        return []
    return list(filter(Going(going).takes, kept))


def as_limits(taken: Iterable[Target]) -> list[Limit]:
    places = Counter((each.hit.store, each.record.path) for each in taken)
    reason = "It can only be erased whole, with the copies of kept passages in it: {:,}."
    return [Limit("kept-copy-erased", reason.format(n), *place) for place, n in places.items()]


def _unit(target: Target) -> object:
    return target.record.path if is_history(target.record) else target.key


def is_snapshot(target: Target) -> bool:
    """An agent's own copy of other files, such as a checkpoint or a git history."""
    return target.record.kind == "cache" and target.record.editing == "whole"


def _words(target: Target) -> str:
    """Without the bullets and diff marks in which copies differ."""
    return " ".join(re.findall(r"\w+", target.hit.text))


def _cuts_at_risk(kept: Iterable[Target], going: Target) -> list[Cut]:
    """A kept passage does not protect a smaller one inside it, which has its own decision."""
    return [
        cut
        for each in kept
        for cut in all_cuts(each)
        if not any(_is_smaller_part(own, cut) for own in going.cuts)
    ]


def _is_smaller_part(inner: Cut, outer: Cut) -> bool:
    return outer.covers(inner) and not inner.covers(outer)


def _conflict(target: Target, reason: str) -> Problem:
    step = "Decide the same for both in a reviewed plan, or edit it yourself."
    return Problem("needs-choice", target.hit.store, target.record.path, reason, step)
