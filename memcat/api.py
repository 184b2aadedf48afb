"""`scan`, `find` and `purge` for Python programs. Bad input raises `UsageError`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from memcat import workspace as workspaces
from memcat.erasure import purge as purging
from memcat.erasure.plan import Job, Plan
from memcat.erasure.search import search
from memcat.erasure.selectors.person.selector import People
from memcat.erasure.selectors.project import Projects
from memcat.model import Extent, Hit, Known, Limit, Problem, Skipped, Store, Suggestion, UsageError
from memcat.subject.person import Person
from memcat.workspace import Scan, SearchScope, Workspace

PathLike = str | os.PathLike[str]
Texts = str | Sequence[str]


@dataclass
class Found:
    home: str
    hits: list[Hit]
    kept: list[Hit]  # a namesake's
    suggestions: list[Suggestion]
    stores: list[Store]  # those that were searched
    problems: list[Problem]
    skipped: list[Skipped]
    limits: list[Limit]
    identifiers: list[Known] = field(default_factory=list)  # who the person is taken to be

    @classmethod
    def of(cls, plan: Plan, problems: list[Problem]) -> Found:
        limits = [*(limit for _, limit in plan.user_files), *plan.limits]
        home = str(plan.job.workspace.env.home)
        facts = (plan.stores, problems, plan.skipped, limits, identifiers_in(plan.job))
        return cls(home, plan.hits, plan.kept, plan.suggestions(), *facts)


def identifiers_in(job: Job) -> list[Known]:
    """Of all the people that a job has searched for."""
    selector = job.selector
    return [each for person in range(selector.receipts) for each in selector.identifiers(person)]


def scan(
    *,
    local: bool = False,
    home: PathLike | None = None,
    config: PathLike | None = None,
    data_dir: PathLike | None = None,
) -> Scan:
    """Find every store, and update the catalog."""
    return workspaces.scan(Workspace.open(config, data_dir, home), SearchScope(local=local))


def find(
    subjects: Texts,
    *,
    exclude: Texts = (),
    ids: Texts = (),
    follow: bool = True,
    stores: Texts = (),
    projects: Texts = (),
    clients: Texts = (),
    local: bool = False,
    home: PathLike | None = None,
    config: PathLike | None = None,
    data_dir: PathLike | None = None,
) -> Found:
    """All about one person. The result is whole only if its `problems` are empty."""
    workspace = Workspace.open(config, data_dir, home)
    person = Person.parse(_all(subjects), _all(exclude), _all(ids))
    search_scope = SearchScope.typed(
        workspace.env, _all(stores), _all(projects), _all(clients), local
    )
    with search(Job(workspace, People([person], follow=follow), search_scope)) as plan:
        return Found.of(plan, plan.read_problems)


def purge(
    subjects: Texts | None = None,
    *,
    exclude: Texts = (),
    ids: Texts = (),
    extent: Extent = "passage",
    include_possible: bool = False,
    follow: bool = True,
    strict: bool = False,
    allow_short: bool = False,
    suppress: bool = False,
    stores: Texts = (),
    projects: Texts = (),
    clients: Texts = (),
    local: bool = False,
    home: PathLike | None = None,
    config: PathLike | None = None,
    data_dir: PathLike | None = None,
) -> dict[str, Any]:
    """Erase a person, or with no subjects all from `projects` or `clients`, without asking.

    Returns the signed receipt, whose `status` is "complete" or "incomplete". Possible and shared
    passages stay for `memcat review`: `totals` counts them, and `strict` makes that incomplete.
    """
    workspace = Workspace.open(config, data_dir, home)
    search_scope = SearchScope.typed(
        workspace.env, _all(stores), _all(projects), _all(clients), local
    )
    if extent not in get_args(Extent):
        raise UsageError(f"{extent!r} is no extent.", "Use mention, passage or document.")
    if subjects is None and search_scope.by_origin and not (exclude or ids):
        return dict(purging.purge(Job(workspace, Projects(search_scope), search_scope)).receipts[0])
    person = Person.parse(_all(() if subjects is None else subjects), _all(exclude), _all(ids))
    if not allow_short:
        person.refuse_if_too_short()
    selector = People([person], extent, include_possible, follow)
    job = Job(workspace, selector, search_scope, suppress=suppress, strict=strict)
    return dict(purging.purge(job).receipts[0])


def _all(texts: Texts) -> list[str]:
    return [
        os.fspath(text) for text in ([texts] if isinstance(texts, str | os.PathLike) else texts)
    ]
