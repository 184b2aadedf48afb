"""Runs a selector over every store, and makes a plan of what it finds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import chain

from memcat.erasure.barriers import report_barriers
from memcat.erasure.origins import origins_of
from memcat.erasure.own_files import STORE_ID, OwnFiles
from memcat.erasure.plan import Job, Plan
from memcat.erasure.recovery import open_requests
from memcat.erasure.selections import Selection, Selections
from memcat.erasure.selector import Selector
from memcat.erasure.statuses import decide
from memcat.erasure.target import Target
from memcat.model import Limit, Problem, Skipped, Store
from memcat.records import FAILURES, Hint, Record, Source, as_problem
from memcat.sources.reading_ahead import reading_ahead
from memcat.threads import across_stores
from memcat.workspace import Inventory, SearchScope, discover
from memcat.workspace.discovery import accept_gaps

Found = Target | Problem | Limit | Skipped


def search(job: Job, *, to_erase: bool = False, again: bool = False) -> Plan:
    """Discover afresh and search. `to_erase` adds what only a purge needs: holds, and related
    changes. `again` marks the look after a purge."""
    workspace, search_scope, selector = job.workspace, job.search_scope, job.selector
    if not again:
        open_requests.resume(job)
    inventory = discover(workspace, search_scope, again=again, unrecognised=True, sweep=job.sweep)
    plan = Plan(job, inventory)
    try:
        plan.limits += () if again else _unknown_origins(plan)
        _leave_out_other_origins(plan)
        if not selector.whole and not search_scope.leaves_stores_out:
            plan.inventory.sources.append(OwnFiles(workspace))
        plan.read_problems += plan.inventory.problems
        plan.skipped += plan.inventory.skipped
        activity = "Looking again" if again else "Searching"
        plan.targets = _until_nothing_is_learnt(plan, selector, activity)
        if further := selector.follow_up(plan.targets):
            more = _run(plan, further, activity)
            plan.targets += more if further.whole else _in_scope(plan, more)
        if job.earlier:
            listed = _in_scope(plan, _run(plan, job.earlier, activity))
            plan.targets = job.earlier.restate(plan.targets, listed)
            plan.limits += job.earlier.limits
        report_barriers(plan)
        decide(plan, to_erase, again)
    except BaseException:
        plan.inventory.close()
        raise
    plan.read_problems, accepted = accept_gaps(workspace, plan.read_problems, plan.stores)
    plan.skipped = list(dict.fromkeys([*plan.skipped, *accepted]))
    plan.limits = _summed_up(plan.limits)
    if not any(each.hit.store == STORE_ID for each in plan.targets):
        plan.inventory.sources = [s for s in plan.inventory.sources if s.store.id != STORE_ID]
    return plan


def search_in(job: Job, sources: Sequence[Source]) -> Plan:
    """One pass of the selector over these sources, with no discovery."""
    plan = Plan(job, Inventory(list(sources)))
    plan.targets = _run(plan, job.selector, "Searching")
    return plan


def _until_nothing_is_learnt(plan: Plan, selector: Selector, activity: str) -> list[Target]:
    selections = Selections(selector)
    while True:
        targets = _in_scope(plan, _run(plan, selector, activity, selections))
        if not selector.learn(targets):
            return targets


def _run(
    plan: Plan, selector: Selector, activity: str, selections: Selections | None = None
) -> list[Target]:
    """One round. `selections` are those of the same selector's earlier rounds."""
    job, sources = plan.job, plan.inventory.sources
    selections = selections or Selections(selector)
    job.progress.start(activity, None)
    plan.read_problems += selector.prepare(job.workspace, sources)
    hints = {source: hint for source in sources if (hint := selector.hint(source))}
    job.progress.start(activity, sum(map(_size, hints)))
    read = partial(_read, job, selections, hints)
    with reading_ahead(hints) as has_children:
        by_source = across_stores(
            read, list(hints), lambda source: source.store.remote, in_turn=has_children
        )
    selections.finish(job.progress)
    targets = []
    for item in _flattened(chain.from_iterable(by_source)):
        if isinstance(item, Target):
            targets.append(item)
        elif isinstance(item, Problem):
            plan.read_problems.append(item)
        elif isinstance(item, Limit):
            plan.limits.append(item)
        else:
            plan.skipped.append(item)
    return selector.conclude(targets)


def _read(
    job: Job, selections: Selections, hints: dict[Source, Hint], source: Source
) -> list[Found | Selection]:
    found: list[Found | Selection] = []
    try:
        for item in source.records(replace(hints[source], advance=job.progress.advance)):
            if not isinstance(item, Record):
                found.append(item)
            elif (selection := selections.of(source, item)).found is None:
                found.append(selection)
            else:
                found += selection.found
    except FAILURES as error:
        found.append(as_problem(error, source.store.id))
    return found


def _flattened(found: Iterable[Found | Selection]) -> Iterator[Found]:
    for item in found:
        if isinstance(item, Selection):
            yield from item.found or ()
        else:
            yield item


def _size(source: Source) -> int:
    try:
        return source.size()
    except FAILURES:
        return 0  # reading it fails too, and says why


def _unknown_origins(plan: Plan) -> Iterator[Limit]:
    """A mistyped path finds nothing, which must not read as if all were gone."""
    config = plan.job.workspace.config
    if config.env.confined and not plan.stores:
        reason = "No store was found. --home takes a home folder, not an agent's own."
        yield Limit("no-stores", reason, None, str(config.env.home))
    known = sorted({project for store in plan.stores for project in store.projects})
    for typed in plan.job.search_scope.projects:
        if not any(SearchScope(projects=(typed,)).wants_project(each, config) for each in known):
            reason = "No agent has a record of this project."
            if near := get_close_matches(typed, known, 1, 0.8):
                reason += f" The nearest that one has is {near[0]}."
            yield Limit("unknown-project", reason, None, typed)


def _leave_out_other_origins(plan: Plan) -> None:
    """A store that is not searched must not stand on the receipt as clean."""
    inventory, job = plan.inventory, plan.job
    if not job.search_scope.by_origin:
        return
    others = {store.id: store for store in inventory.stores if not _may_hold_wanted(job, store)}
    reason = "Nothing says which project it belongs to. Its entry can name a `client`."
    inventory.skipped += [
        Skipped(store.id, reason) for store in others.values() if not store.projects + store.clients
    ]
    inventory.leave_out(others.keys())


def _may_hold_wanted(job: Job, store: Store) -> bool:
    search_scope, config = job.search_scope, job.workspace.config
    if search_scope.wants_all_of(store, config):
        return True
    if any(search_scope.wants_project(project, config) for project in store.projects):
        return True
    return not store.remote and not (store.scope == "project" and store.projects)


def _in_scope(plan: Plan, targets: list[Target]) -> list[Target]:
    """Only what is known to come from the wanted projects."""
    search_scope, workspace = plan.job.search_scope, plan.job.workspace
    if plan.job.selector.whole or not search_scope.by_origin:
        return targets
    wanted: list[Target] = []
    unknown: list[Target] = []
    remnant: list[Target] = []
    for each in targets:
        origins = origins_of(each, workspace.env)
        projects = {
            project for origin in origins if not origin.merged for project in origin.projects
        }
        if search_scope.wants_all_of(each.source.store, workspace.config) or any(
            search_scope.wants_project(project, workspace.config) for project in projects
        ):
            wanted.append(each)
        elif not projects:
            is_remnant = each.hit.action == "scrub" or each.record.kind == "cache"
            (remnant if is_remnant and each.record.via else unknown).append(each)
    # A store's free pages and history would bring back what is erased from it.
    touched = {each.hit.store for each in wanted}
    unknown += [each for each in remnant if each.hit.store not in touched]
    reason = "It has hits whose project is unknown, and the search was limited to a project."
    plan.skipped += [Skipped(each.hit.store, reason, each.record.path) for each in unknown]
    return wanted + [each for each in remnant if each.hit.store in touched]


def _summed_up(limits: list[Limit]) -> list[Limit]:
    """A store's pictures are one line."""
    pictures = Counter(limit.store for limit in set(limits) if limit.code == "picture")
    return [
        *dict.fromkeys(limit for limit in limits if limit.code != "picture"),
        *(
            Limit("picture", f"{number} picture or PDF files were not searched inside.", store)
            for store, number in pictures.items()
        ),
    ]
