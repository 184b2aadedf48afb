"""The passages of a plan that only a person can decide on, and that person's answers."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memcat.erasure.changes import changes_of
from memcat.erasure.review.decisions import Fingerprint, passage_key
from memcat.erasure.target import RecordKey, Target
from memcat.records import Change, Cut, Record


@dataclass
class Answers:
    """To erase a shared sentence takes all of it. To keep one takes only the identifier."""

    erase: set[str] = field(default_factory=set)  # hit ids
    keep: dict[str, str] = field(default_factory=dict)  # hit id: reason
    kept_before: dict[str, str] = field(default_factory=dict)  # `answer_key`: reason

    def apply(self, targets: Iterable[Target], fingerprint: Fingerprint) -> None:
        for each in targets:
            hit = each.hit
            if hit.status == "kept" or not (hit.shared or is_possible(each)):
                continue
            if self.kept_before and (reason := self.kept_before.get(answer_key(each, fingerprint))):
                self.keep.setdefault(hit.id, reason)
            if hit.id in self.keep:
                if is_possible(each):
                    each.keep(self.keep[hit.id])
            elif hit.id in self.erase:
                each.cuts = all_cuts(each)
                if hit.status == "possible":
                    hit.status = "erase"
                if each.obstacle is each.question:
                    each.obstacle = None

    def covers(self, target: Target) -> bool:
        return target.hit.id in self.erase or target.hit.id in self.keep


class Going:
    """What a purge is about to do to each record."""

    def __init__(self, erasable: Iterable[Target]) -> None:
        changes = changes_of(erasable)
        self._changes: dict[RecordKey, Change] = {own[0].key: c for c, own in changes.items()}
        self._histories = {c.record.path for c in changes if is_history(c.record)}

    def change_to(self, target: Target) -> Change:
        return self._changes.get(target.key) or Change(target.record)

    def takes(self, target: Target) -> bool:
        """Whether all of the passage goes anyway, as part of something larger."""
        change, cuts = self.change_to(target), all_cuts(target)
        if change.delete or target.record.path in self._histories:
            return True
        return bool(cuts) and all(_is_inside(cut, change.cuts) for cut in cuts)


def undecided(
    targets: Iterable[Target], erasable: Iterable[Target], answers: Answers
) -> list[Target]:
    """Free pages are no passage: they are scrubbed with whatever is erased from their database."""
    unanswered = [
        each
        for each in targets
        if (each.hit.status == "possible" or (each.is_wanted and _leaves_sentence(each)))
        and each.hit.action != "scrub"
        and not answers.covers(each)
    ]
    going = Going(erasable if unanswered else ())
    return [each for each in unanswered if not going.takes(each)]


def is_possible(target: Target) -> bool:
    return target.hit.certainty == "possible" or target.hit.status == "possible"


def is_shared(target: Target) -> bool:
    """It surely names the person, so the only question is how much of it goes."""
    return target.hit.shared and target.hit.certainty == "certain"


def all_cuts(target: Target) -> Sequence[Cut]:
    return target.shared_cuts or target.cuts


def answer_key(target: Target, fingerprint: Fingerprint) -> str:
    """A shared sentence has a key of its own, since keeping it never spares the name in it."""
    text = f"shared\0{target.hit.text}" if is_shared(target) else target.hit.text
    return passage_key(target.hit.store, text, fingerprint)


def is_history(record: Record) -> bool:
    """A git history, which goes or stays as one."""
    return bool(record.via) and record.editing == "whole" and "table" not in record.where


def _leaves_sentence(target: Target) -> bool:
    return bool(target.shared_cuts) and target.hit.action == "edit"


def _is_inside(cut: Cut, merged: Sequence[Cut]) -> bool:
    index = bisect_right(merged, (cut.field, cut.start), key=lambda each: each[:2]) - 1
    return index >= 0 and merged[index].field == cut.field and cut.end <= merged[index].end
