"""What a search found, and so what a purge would do."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from memcat.erasure.review.approval import Approval
from memcat.erasure.review.decisions import Review
from memcat.erasure.review.kept_passages import taken_along
from memcat.erasure.review.open_reviews import OpenReview
from memcat.erasure.review.undecided import Answers, undecided
from memcat.erasure.selector import Selector
from memcat.erasure.target import Target
from memcat.model import Hit, Limit, Problem, Skipped, Store, Suggestion
from memcat.receipts.model import Receipt
from memcat.workspace import Inventory, SearchScope, Workspace


class EarlierRules(Selector):
    """Finds the passages that an earlier release listed, so that their review still applies."""

    limits: list[Limit]

    def restate(self, today: list[Target], earlier: list[Target]) -> list[Target]:
        raise NotImplementedError


class Progress:
    """Told how the work goes, from several threads."""

    def start(self, activity: str, total: int | None) -> None: ...

    def advance(self, amount: int) -> None: ...


@dataclass
class Job:
    workspace: Workspace
    selector: Selector
    search_scope: SearchScope = field(default_factory=SearchScope)
    review: Review | None = None
    progress: Progress = field(default_factory=Progress)
    approval: Approval | None = None  # if somebody was asked; otherwise all that is found goes
    resumable: bool = True  # False keeps `watch` from finishing it without being asked
    suppress: bool = False  # put erased people on the suppression list
    # By agent, the conversations whose related changes have yet to be made.
    pending: dict[str, set[str]] = field(default_factory=dict)
    resumed: dict[str, int] = field(default_factory=dict)  # earlier requests' ids, and whose
    answers: Answers = field(default_factory=Answers)  # on possible and shared passages
    earlier: EarlierRules | None = None  # if the review was of an earlier release's passages
    strict: bool = False  # an undecided passage makes it incomplete
    sweep: bool = False  # every program's folder is searched too, whatever its shape
    reviewing: OpenReview | None = None  # what it decides on, if it follows a purge
    amends: Receipt | None = None  # the receipt of that purge


@dataclass
class Plan:
    """Close it to release its stores' connections."""

    job: Job
    inventory: Inventory
    targets: list[Target] = field(default_factory=list)
    read_problems: list[Problem] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    user_files: list[tuple[int, Limit]] = field(default_factory=list)  # by person
    # By agent, the conversations for which a source could not say what else must go.
    unasked: dict[str, set[str]] = field(default_factory=dict)
    holds: set[str] = field(default_factory=set)  # the ids of those that its statuses heed

    @property
    def stores(self) -> list[Store]:
        return self.inventory.stores

    @property
    def hits(self) -> list[Hit]:
        return [each.hit for each in self.targets if each.hit.status != "kept"]

    @property
    def kept(self) -> list[Hit]:
        return [each.hit for each in self.targets if each.hit.status == "kept"]

    @property
    def kept_but_going(self) -> list[Target]:
        """Copies of kept passages, in a snapshot or git history that can only go whole."""
        return taken_along(self.targets, self.erasable)

    @property
    def erasable(self) -> list[Target]:
        """One that is in use may be free by the time the purge gets to it."""
        return [each for each in self.targets if each.hit.status in ("erase", "in-use")]

    @property
    def undecided(self) -> list[Target]:
        """The possible and shared passages that would stay, and that nobody has answered for."""
        return undecided(self.targets, self.erasable, self.job.answers)

    @property
    def problems(self) -> list[Problem]:
        """What could not be read, and what stands in the way of erasing."""
        return list(dict.fromkeys([*self.read_problems, *self.obstacles()]))

    def suggestions(self) -> list[Suggestion]:
        """Also marks the hits that may be a namesake's."""
        return self.job.selector.suggestions(self.targets)

    def obstacles(self, person: int | None = None) -> Iterator[Problem]:
        for each in self.targets:
            problem = each.obstacle if person in (None, each.person) else None
            is_open = each.hit.status == "possible" and problem and problem.code == "needs-choice"
            if problem and (each.is_wanted or is_open):
                yield problem

    def pending_conversations(self, *, failed_only: bool) -> dict[str, set[str]]:
        """The value for `Job.pending`."""
        pending = {agent: set(conversations) for agent, conversations in self.unasked.items()}
        for each in self.targets:
            if each.is_related_change and each.is_wanted and (each.obstacle or not failed_only):
                pending.setdefault(each.source.store.agent, set()).add(each.record.conversation)
        return pending

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.inventory.close()
