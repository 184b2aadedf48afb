"""What a purge left to be decided, and what was decided to stay. It holds no name and no text."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from memcat.erasure.review.places import Place
from memcat.erasure.sealed_files import SealedFiles
from memcat.workspace import Workspace


@dataclass
class OpenReview:
    purge: str  # the id of the latest purge's receipt
    receipts: list[str]  # all that lead to it, the latest last
    home: str
    person: list[str]  # keyed fingerprints of the identifiers that were given
    search_scope: dict[str, Any]
    strict: bool = False
    places: list[Place] = field(default_factory=list)
    # All stores of the places' agents, since a change in one may call for a change in another.
    stores: list[str] = field(default_factory=list)
    pending: dict[str, list[str]] = field(
        default_factory=dict
    )  # `Job.pending`, as a review left it

    @property
    def awaiting(self) -> list[Place]:
        return [place for place in self.places if not place.kept]

    def is_about(self, person: list[str]) -> bool:
        """The same name with another address may be somebody else."""
        own, other = set(self.person), set(person)
        return bool(own and other) and (own <= other or other <= own)


def open_reviews(workspace: Workspace) -> list[OpenReview]:
    """This home's, oldest first."""
    reviews = []
    for saved in _files(workspace).of_this_home():
        saved["places"] = [Place.restored(place) for place in saved["places"]]
        reviews.append(OpenReview(**saved))
    return reviews


def review_of(workspace: Workspace, receipt_id: str) -> OpenReview | None:
    return next((each for each in open_reviews(workspace) if receipt_id in each.receipts), None)


def save(workspace: Workspace, review: OpenReview) -> None:
    """It takes the place of those whose receipts it has taken over."""
    files = _files(workspace)
    if review.places or len(review.receipts) > 1:
        files.save(review.purge, asdict(review))
    else:  # it may have been saved with passages that have gone since
        files.remove(review.purge)
    for earlier in set(review.receipts) - {review.purge}:
        files.remove(earlier)


def _files(workspace: Workspace) -> SealedFiles:
    return SealedFiles(workspace, "reviews")
