"""What a person said yes to. A purge searches more than once, and may meet more than it showed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from memcat.erasure.target import Target
from memcat.model import Problem


class Approval:
    """Knows a passage by its text, since its line, and so its id, changes as an agent writes."""

    def __init__(self, shown: Sequence[Target]) -> None:
        going = [each for each in shown if each.hit.status in ("erase", "in-use")]
        self._going = set(map(_as_shown, going))
        self._staying = set(map(_in_place, shown)) - set(map(_in_place, going))
        self._kept = _kept_texts(shown)

    def hold_back(self, targets: Sequence[Target]) -> None:
        """Blocks what was not shown as going."""
        still_kept = _kept_texts(targets)
        for each in targets:
            # Scrubbing takes nothing that the store still holds.
            if not each.is_wanted or each.obstacle or each.hit.action == "scrub":
                continue
            # Such as a passage inside it, whose hold has been released since.
            unprotected = self._kept[each.record.path] - still_kept[each.record.path]
            if (
                _as_shown(each) not in self._going
                or _in_place(each) in self._staying
                or any(text in each.hit.text for text in unprotected)
            ):
                each.obstacle = _unshown(each)


def _as_shown(target: Target) -> tuple[object, ...]:
    hit, record = target.hit, target.record
    passage = (target.person, hit.store, hit.action, hit.shared, " ".join(hit.text.split()))
    if hit.action == "delete" and hit.role != "own-note":
        # More may go than its text says, so the yes was to this record alone.
        return (*passage, record.path, record.conversation)
    return passage


def _in_place(target: Target) -> tuple[object, ...]:
    return _as_shown(target), target.record.path


def _kept_texts(targets: Iterable[Target]) -> dict[str, set[str]]:
    by_path = defaultdict(set)
    for each in targets:
        if each.hit.status == "kept":
            by_path[each.record.path].add(each.hit.text)
    return by_path


def _unshown(target: Target) -> Problem:
    reason = "The plan that you approved did not show this as going, so it was left."
    step = "Run the same command again to see it and decide."
    return Problem("not-in-plan", target.hit.store, target.record.path, reason, step)
