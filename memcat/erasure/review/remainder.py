"""Follows the undecided passages through one purge, into the reviews that it leaves open."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from memcat.erasure.plan import Job, Plan, Progress
from memcat.erasure.review.open_reviews import OpenReview, open_reviews, save
from memcat.erasure.review.places import Marks, Place, places_of
from memcat.erasure.review.undecided import Going, all_cuts
from memcat.erasure.search import search
from memcat.erasure.selectors.chosen import Chosen
from memcat.erasure.target import Target
from memcat.sources.looking import is_surely_absent
from memcat.subject.masking import MASK
from memcat.workspace import SearchScope, Workspace


class Remainder:
    """Made before anything is erased: afterwards, no search by name would find these passages."""

    def __init__(self, plan: Plan, receipt_ids: Sequence[str]) -> None:
        job = self._job = plan.job
        self._marks, self._going = Marks(job.workspace.vault.fingerprint), Going(plan.erasable)
        self._open = {*plan.undecided, *filter(job.answers.covers, plan.targets)}
        self._earlier = reviews_by_person(job)
        self.reviews = [self._review(plan, *each) for each in enumerate(receipt_ids)]

    def add(self, plan: Plan) -> None:
        """The shared sentences that a later round is the first to meet."""
        known = {place.key for review in self.reviews for place in review.places}
        shared = [each for each in plan.undecided if each.is_wanted]
        for each, place in self._places(shared, Going(plan.erasable)).items():
            if place.key not in known:
                self.reviews[each.person].places.append(place)

    def drop_erased(self, tried: Sequence[Target], last: Plan) -> None:
        """A passage that was to go and did not, say under a hold, can be decided again."""
        erased = {each.hit.id for each in tried if not each.obstacle} & self._job.answers.erase
        erased -= {each.hit.id for each in last.targets if each.is_wanted}
        self.drop(erased)

    def drop(self, ids: set[str]) -> None:
        for review in self.reviews:
            review.places = [place for place in review.places if place.id not in ids]

    def save(self) -> None:
        for review in self.reviews:
            if self._job.reviewing:
                review.pending = {
                    agent: sorted(names) for agent, names in self._job.pending.items()
                }
            save(self._job.workspace, review)

    def _review(self, plan: Plan, person: int, receipt_id: str) -> OpenReview:
        job = self._job
        if job.reviewing:
            receipts = [*job.reviewing.receipts, receipt_id]
            left = self._found_again(job.reviewing.places, plan)
            review = replace(job.reviewing, receipts=receipts, places=left)
        else:
            earlier = _taken_over(job, self._earlier[person])
            receipts = [*(name for each in earlier for name in each.receipts), receipt_id]
            home, limits = job.workspace.home_key, asdict(job.search_scope)
            review = OpenReview(receipt_id, receipts, home, _who(job, person), limits, job.strict)
            own = [each for each in plan.targets if each.person == person]
            places = self._places([each for each in own if each in self._open], self._going)
            inherited = self._inherited([place for each in earlier for place in each.places], own)
            review.places = list({p.id: p for p in (*inherited, *places.values())}.values())
            own_stores = {place.store for place in review.places}
            agents = {store.agent for store in plan.stores if store.id in own_stores}
            review.stores = [s.id for s in plan.stores if s.agent in agents and not s.remote]
        for place in review.places:
            place.kept = job.answers.keep.get(place.id, place.kept)
        return review

    def _inherited(self, places: list[Place], own: list[Target]) -> list[Place]:
        """What earlier purges of the person left, unless this one has found it again by name."""
        if not places:
            return []
        with search(job_for(places, self._job.workspace, self._job.progress)) as plan:
            known = {_spot(each) for each in own if each in self._open}
            twice = {each.hit.id for each in plan.targets if _spot(each) in known}
            return [place for place in self._found_again(places, plan) if place.id not in twice]

    def _found_again(self, sought: Sequence[Place], plan: Plan) -> list[Place]:
        """The plan's places as this purge will leave them, without those that are gone."""
        answers = self._job.answers
        found = [each for each in plan.targets if each.hit.role == "match"]
        staying = [each for each in found if answers.covers(each) or not self._going.takes(each)]
        fresh = {place.id: place for place in self._places(staying, self._going).values()}
        found_ids, places = {each.hit.id for each in found}, []
        for old in sought:
            if old.id in fresh:
                places.append(replace(fresh[old.id], path=old.path, key=old.key, kept=old.kept))
            elif old.id not in found_ids and not is_gone(old, plan):
                places.append(old)
        return places

    def _places(self, targets: list[Target], going: Going) -> dict[Target, Place]:
        return places_of(targets, going, self._marks, self._job.selector.mask)


def reviews_by_person(job: Job) -> list[list[OpenReview]]:
    """What they kept stays kept, whichever stores this job searches."""
    reviews = open_reviews(job.workspace) if job.selector.people else []
    people = (_who(job, person) if reviews else [] for person in range(job.selector.receipts))
    return [[review for review in reviews if review.is_about(who)] for who in people]


def _taken_over(job: Job, reviews: list[OpenReview]) -> list[OpenReview]:
    """One that reached further than this job stays open by itself."""
    return [
        review
        for review in reviews
        if job.search_scope in (SearchScope.restored(review.search_scope), SearchScope())
    ]


def job_for(
    places: Sequence[Place],
    workspace: Workspace,
    progress: Progress,
    more_stores: Sequence[str] = (),
    erasing: Collection[str] = (),
) -> Job:
    """A search for these places, which calls no vendor that has none of them."""
    selector = Chosen(places, Marks(workspace.vault.fingerprint), erasing)
    search_scope = SearchScope(
        store_ids=tuple(sorted({*more_stores, *(place.store for place in places)}))
    )
    return Job(workspace, selector, search_scope, progress=progress)


def is_gone(place: Place, plan: Plan) -> bool:
    """Of a place that was not found. What could not be read is never taken for gone."""
    if any(problem.store in (None, place.store) for problem in plan.read_problems):
        return False
    if place.store not in {store.id for store in plan.stores}:
        return not (place.is_remote or MASK in place.path) and is_surely_absent(place.path)
    return not plan.job.selector.has_changed(place.id)


def _who(job: Job, person: int) -> list[str]:
    people = job.selector.people
    given = people[person].saved() if people else {"subjects": [], "ids": []}
    texts = (*given["subjects"], *given["ids"])
    return [job.workspace.vault.fingerprint(text.casefold()) for text in texts]


def _spot(target: Target) -> object:
    return target.key, tuple(cut[:3] for cut in all_cuts(target)), target.name_span
