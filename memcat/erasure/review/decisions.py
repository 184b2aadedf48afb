"""A person's decisions on the hits of a plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from memcat.erasure.target import Target
from memcat.model import Problem

Fingerprint = Callable[[str], str]


@dataclass
class Review:
    """Only approved hits are erased. One that is neither approved nor kept is a problem."""

    approved: set[str] = field(default_factory=set)  # hit ids
    kept: dict[str, str] = field(default_factory=dict)  # hit id: reason
    # Ids change when a file is edited, so what was kept is also known by its `passage_key`.
    kept_passages: dict[str, tuple[int, str]] = field(default_factory=dict)  # how many, and why
    strict: bool = True  # False erases whatever is not kept

    def apply(self, targets: Sequence[Target], fingerprint: Fingerprint) -> None:
        counts: Counter[str] = Counter()
        unknown = []
        for each in targets:
            if each.hit.id in self.kept:
                each.keep(self.kept[each.hit.id])
                counts[key := passage_key(each.hit.store, each.hit.text, fingerprint)] += 1
                most = max(counts[key], self.kept_passages.get(key, (0, ""))[0])
                self.kept_passages[key] = (most, each.hit.reason)
            elif each.hit.id in self.approved:
                each.hit.status, each.hit.reason = "erase", ""
            elif each.is_wanted:
                unknown.append(each)
        for each in unknown:
            key = passage_key(each.hit.store, each.hit.text, fingerprint)
            most, reason = self.kept_passages.get(key, (0, ""))
            if counts[key] < most:
                counts[key] += 1
                each.keep(reason)
            elif self.strict:
                each.obstacle = _unreviewed(each)
        _keep_what_kept_notes_need(targets)


def passage_key(store: str, text: str, fingerprint: Fingerprint) -> str:
    return fingerprint(f"{store}\0{text}")


def _keep_what_kept_notes_need(targets: Sequence[Target]) -> None:
    """A note that stays keeps its index line, and its lines in conversations."""
    kept = {
        t.record.path: t for t in targets if t.hit.status == "kept" and t.hit.role == "own-note"
    }
    if not kept:
        return
    for each in targets:
        for path, note in kept.items():
            link = f"]({path.replace(chr(92), '/').rpartition('/')[2]})"
            if each.is_wanted and (each.derived_from == path or link in each.hit.text):
                each.keep(note.hit.reason)


def _unreviewed(target: Target) -> Problem:
    reason = "It is new or changed since the plan was made, so nobody has reviewed it."
    step = "Make a new plan, review it and purge again."
    return Problem("not-in-plan", target.hit.store, target.record.path, reason, step)
