"""Plan, apply, look again. Only the last search may say that something is gone."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain

from memcat.catalog.chain import Entry
from memcat.catalog.private import open_lock_file
from memcat.erasure.apply import apply, mark_in_use
from memcat.erasure.interruption import Interrupted
from memcat.erasure.plan import Job, Plan
from memcat.erasure.receipt_writer import ReceiptWriter, new_receipt_id
from memcat.erasure.recovery import open_requests
from memcat.erasure.recovery.pending_work import PendingWork
from memcat.erasure.review.kept_passages import as_limits, is_snapshot, taken_along
from memcat.erasure.review.open_reviews import review_of
from memcat.erasure.review.remainder import Remainder, reviews_by_person
from memcat.erasure.search import search
from memcat.erasure.statuses import decide
from memcat.erasure.target import RecordKey, Target
from memcat.model import Hit, Problem, UsageError
from memcat.receipts.model import UNDECIDED, Receipt
from memcat.records import SourceError
from memcat.sources.drafts import remove_drafts
from memcat.sources.locks import try_lock
from memcat.sources.looking import is_surely_absent
from memcat.workspace import Workspace

_ROUNDS = 3  # a file that changed under one round is planned afresh in the next
_LOCK_SECONDS = 600


@dataclass
class Purged:
    receipts: list[Receipt]  # one a person
    remaining: list[Hit]  # what the last search found
    problems: list[Problem]  # as in the receipts, but unmasked, so that their commands can be run


def plan_purge(job: Job) -> Plan:
    """Changes nothing."""
    job.answers.kept_before |= _kept_before(job)
    plan = search(job, to_erase=True)
    mark_in_use(plan.erasable)
    plan.user_files = list(job.selector.user_files(plan.targets, plan.inventory))
    return plan


def decide_anew(plan: Plan) -> None:
    """For when there are more answers or holds than the plan was made with."""
    plan.targets = [each for each in plan.targets if not each.is_related_change]
    for each in plan.erasable:  # what is in use has related changes too
        each.obstacle, each.hit.status, each.hit.reason = None, "erase", ""
    decide(plan, to_erase=True, again=False)
    mark_in_use(plan.erasable)


def purge(job: Job) -> Purged:
    with plan_purge(job) as plan:
        return carry_out(plan)


def carry_out(plan: Plan) -> Purged:
    """Ctrl-C raises `Interrupted`, which says what has gone."""
    tried: list[Target] = []  # what went to the sources
    try:
        with _only_purge(plan.job) as has_queued:
            _catch_up(plan)
            has_waited = has_queued or plan.job.approval is not None
            return _carry_out_alone(plan, tried, has_waited)
    except KeyboardInterrupt as stop:
        erased = [each.hit for each in tried if not each.obstacle]
        latest = stop if isinstance(stop, Interrupted) else Interrupted([], [])
        raise Interrupted(erased + latest.erased, latest.unsure) from None


def _kept_before(job: Job) -> dict[str, str]:
    reviews = chain.from_iterable(reviews_by_person(job))
    return {place.key: place.kept for review in reviews for place in review.places if place.kept}


def _catch_up(plan: Plan) -> None:
    """Heed what was held or kept while the plan waited at its prompt, or for the lock."""
    job, workspace = plan.job, plan.job.workspace
    if job.reviewing:
        latest = review_of(workspace, job.reviewing.purge)
        if (latest.places if latest else []) != job.reviewing.places:
            reason = "Nothing was erased: another review or purge has dealt with these passages."
            raise UsageError(reason, "Run `memcat review` again to see what is still undecided.")
    holds = [hold for hold in workspace.holds.active() if hold.id not in plan.holds]
    for hold in holds:
        if hold.client and hold.client not in workspace.config.client_names:
            reason = f"Nothing was erased: the new hold {hold.id} is on a client that is new too."
            raise UsageError(reason, "Run the same command again, so that it knows that client.")
    kept = _kept_before(job)
    if holds or kept.keys() - job.answers.kept_before.keys():
        job.answers.kept_before |= kept
        decide_anew(plan)


def _carry_out_alone(plan: Plan, tried: list[Target], has_waited: bool) -> Purged:
    job = plan.job
    ids = [new_receipt_id() for _ in range(job.selector.receipts)]
    with ExitStack() as plans:
        remainder = Remainder(plan, ids)
        _begin(plan, ids, remainder)
        try:
            last = _erase(plan, plans, remainder, tried, has_waited)
            return _end(plan, tried, last, ids, remainder)
        except (OSError, UsageError) as error:
            raise _unrecorded(job.workspace, error) from None


def _erase(
    plan: Plan, plans: ExitStack, remainder: Remainder, tried: list[Target], has_waited: bool
) -> Plan:
    """Adds to `tried` after each round, and returns the last search."""
    job, last, pending_work = plan.job, plan, PendingWork(plan.job.workspace)
    is_stale = pending_work.settle(store.id for store in plan.stores)
    for _ in range(1 if job.review else _ROUNDS):
        # A plan that has waited is too old to say that nothing is there.
        is_outdated = is_stale or (has_waited and last is plan) or _was_disturbed(last)
        if not ((targets := last.erasable) or is_outdated):
            break
        if last is not plan:
            remainder.add(last)
        apply(targets, job.progress, pending_work)
        tried += targets
        # Related changes that went are not asked for again: an agent's log refills all the time.
        job.pending = job.pending if is_stale else last.pending_conversations(failed_only=True)
        last, is_stale = plans.enter_context(search(job, to_erase=True, again=True)), False
        _explain_survivors(last, tried)
        if last.erasable and all(each.hit.status == "in-use" for each in last.erasable):
            break
    for each in last.erasable:
        if not each.obstacle:
            each.block(_still_there(each))
    if job.resumed or job.reviewing or job.selector.whole:  # else they are another request's
        last.read_problems += pending_work.problems
    return last


@contextmanager
def _only_purge(job: Job) -> Iterator[bool]:
    """Says whether it had to wait for another."""
    try:
        lock = open_lock_file(job.workspace.data_dir / "purge.lock")
    except OSError as error:
        raise _cannot_record(job.workspace, error) from None
    with lock:
        job.progress.start("Waiting for another purge", None)
        is_taken = not try_lock(lock.fileno(), 0)
        if is_taken and not try_lock(lock.fileno(), _LOCK_SECONDS):
            raise UsageError("Another purge is still running.", "Run this one when it has ended.")
        yield is_taken


def _cannot_record(workspace: Workspace, error: OSError) -> UsageError:
    return UsageError(
        f"Nothing was erased: memcat cannot write to {workspace.data_dir} ({error.strerror}).",
        "Free some space or check its permissions, or choose another folder with --data-dir.",
    )


def _unrecorded(workspace: Workspace, error: OSError | UsageError) -> SourceError:
    """Not a usage error, which would say that nothing was done."""
    cause = error.message if isinstance(error, UsageError) else f"{error.strerror}."
    reason = f"The purge began, but could not be recorded in {workspace.data_dir}. {cause}"
    step = "Free some space or check its permissions, then run the same command again."
    return SourceError("unrecorded", reason, step, retryable=True)


def _was_disturbed(plan: Plan) -> bool:
    """A file went while it was searched, such as an agent's temp file or another purge's draft."""
    return any(problem.code == "changed" for problem in plan.read_problems)


def _begin(plan: Plan, ids: list[str], remainder: Remainder) -> None:
    """All that a rerun needs is on disk before the first write."""
    job = plan.job
    job.pending = plan.pending_conversations(failed_only=False)
    _tidy(plan)  # first, as a left-over draft may be what fills the disk
    try:
        for person, receipt_id in enumerate(ids):
            open_requests.save(job, person, receipt_id)
            job.workspace.ledger.append(Entry(job.selector.action, "intent", receipt_id))
        remainder.save()
        if job.suppress:
            _suppress(plan)
        assert job.workspace.vault.public_key
    except OSError as error:
        raise _cannot_record(job.workspace, error) from None


def _tidy(plan: Plan) -> None:
    data_dir = plan.job.workspace.data_dir
    for folder in (data_dir, *filter(os.path.isdir, data_dir.iterdir())):
        remove_drafts(folder)
    for source in plan.inventory.sources:
        with suppress(Exception):  # what stays is searched like any file
            source.tidy()


def _suppress(plan: Plan) -> None:
    job = plan.job
    with_namesake = {each.person for each in plan.targets if each.hit.status == "kept"}
    for person in range(job.selector.receipts):
        # Where a reviewer kept a namesake, only they can tell the two apart by name.
        by_name = not (job.review and person in with_namesake)
        job.selector.suppress(person, job.workspace, job.search_scope, by_name=by_name)


def _explain_survivors(plan: Plan, tried: list[Target]) -> None:
    """Only what is new, or changed under the last round, is worth another."""
    outcomes: dict[RecordKey, Target] = {each.key: each for each in tried}
    for each in plan.erasable:
        earlier = outcomes.get(each.key)
        if earlier and earlier.obstacle and earlier.obstacle.code != "changed":
            each.block(earlier.obstacle)
            each.hit.status = earlier.hit.status
        elif earlier and not earlier.obstacle and each.source.store.remote:
            each.block(_still_there(each))


def _still_there(target: Target) -> Problem:
    store, path = target.hit.store, target.record.path
    if target.source.store.remote:
        reason = "The store accepted the change, but a new search still finds this."
        step = "Run `memcat verify` on the receipt later; if it stays, ask the vendor."
        return Problem("pending", store, path, reason, step, retryable=True)
    reason = "A new search after the purge still finds this."
    step = "Stop whatever writes to it, and run again."
    return Problem("remains", store, path, reason, step, retryable=True)


def _end(
    first: Plan, tried: list[Target], last: Plan, ids: list[str], remainder: Remainder
) -> Purged:
    job = first.job
    # Before a request is closed, so that a rerun still has cause to do this.
    if tried or job.resumed:
        _forget_stores(first, last)
    remainder.drop_erased(tried, last)
    remainder.drop(_unlist_kept_copies(first, tried))
    remainder.save()
    writer = ReceiptWriter(first, tried, last)
    purged = Purged([], last.hits, [])
    for person, receipt_id in enumerate(ids):
        draft = writer.draft(person, receipt_id, remainder.reviews[person].places)
        receipt = writer.write(draft, person)
        # To decide on a passage needs no name, so that alone keeps no request open.
        if all(problem["code"] == UNDECIDED for problem in receipt["problems"]):
            open_requests.close(job.workspace, receipt_id)
        else:
            open_requests.save(job, person, receipt_id)
        purged.receipts.append(receipt)
        purged.problems += [Problem(**problem) for problem in draft["problems"]]
    return purged


def _unlist_kept_copies(first: Plan, tried: list[Target]) -> set[str]:
    """What went with a snapshot or a git history is no longer kept. Returns its ids."""
    erased = [each for each in tried if not each.obstacle]
    taken = taken_along(first.targets, erased)
    ids = {each.hit.id for each in taken}
    first.targets = [each for each in first.targets if each.hit.id not in ids]
    first.limits += as_limits(taken)
    if earlier := first.job.amends:
        gone = {t.hit.path for t in erased if is_snapshot(t) and "table" not in t.record.where}
        earlier["kept"] = [
            line for line in earlier["kept"] if line["hit"] not in ids and line["path"] not in gone
        ]
    return ids


def _forget_stores(first: Plan, last: Plan) -> None:
    """memcat's own lists of stores may name what was erased."""
    job, catalog = first.job, first.job.workspace.catalog
    (job.workspace.data_dir / "guard/snapshot.json").unlink(missing_ok=True)  # the hook rebuilds it
    if not job.selector.whole or last.read_problems:
        return
    known, gone = catalog.stores(), {store.id for store in first.stores}
    if job.resumed:  # the run that was cut short may have removed them
        gone |= {s.id for s in known if not s.remote and is_surely_absent(s.location)}
    gone -= {store.id for store in last.stores}
    if gone:
        catalog.replace([store for store in known if store.id not in gone])
