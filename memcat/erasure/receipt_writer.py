"""The signed record of a purge. It names no person and holds no remembered text."""

from __future__ import annotations

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, cast

from memcat.catalog.chain import Entry
from memcat.catalog.private import write_private
from memcat.erasure.erased_counts import erased_by_store
from memcat.erasure.plan import Plan
from memcat.erasure.review.decisions import passage_key
from memcat.erasure.review.places import Place
from memcat.erasure.target import Target
from memcat.model import WORST_FIRST, Outcome, Problem, Store, timestamp, to_json
from memcat.receipts.files import receipt_path
from memcat.receipts.model import (
    ALWAYS,
    FORMAT,
    NOT_FOUND,
    KeptLine,
    Receipt,
    undecided_problem,
)
from memcat.receipts.superseding import add_earlier_run, add_reviewed_purge, latest_of
from memcat.subject.masking import MASK, Mask, masked
from memcat.subject.person import Person

_COUNTS = ("hits", "erased", "erased_earlier", "remaining", "possible", "shared", "kept")
_OPTION = re.compile(r"""(--[a-z-]+) ((?:'[^']*'|"[^"]*"|[^\s`'"])+)""")  # and its value
_WHERE_TO_LOOK = "(The value names the person. A purge of them with --dry-run shows it.)"


def new_receipt_id() -> str:
    return f"{timestamp().replace('-', '').replace(':', '')}-{os.urandom(4).hex()}"


class ReceiptWriter:
    """`first` is the plan, `tried` what went to the sources, and `last` the final search."""

    def __init__(self, first: Plan, tried: Sequence[Target], last: Plan) -> None:
        self._first, self._last, self._job = first, last, first.job
        self._found, self._tried, self._left = map(_by_person, (first.targets, tried, last.targets))
        self._stores = {store.id: store for store in (*first.stores, *last.stores)}
        # A project's path can name someone who was erased earlier.
        erased = self._job.workspace.suppressions.active()
        mask_erased = Mask([Person.parse(each.subjects) for each in erased])
        self._mask = cache(lambda text: mask_erased(self._job.selector.mask(text)))

    def write(self, draft: Receipt, person: int) -> Receipt:
        """Mask a draft, sign it and keep it."""
        workspace, receipt_id = self._job.workspace, draft["id"]
        touched = {s["id"]: s["outcome"] for s in draft["stores"] if s["outcome"] != "clean"}
        whole = self._with_earlier_runs(self._masked(draft), person)
        receipt = cast(Receipt, workspace.vault.sign(self._masked(whole)))
        write_private(receipt_path(workspace, receipt_id), json.dumps(receipt, indent=2).encode())
        entry = Entry(self._job.selector.action, receipt["status"], receipt_id)
        entry.detail = {"stores": touched}
        workspace.ledger.append(entry)
        return receipt

    def _masked(self, draft: Receipt) -> Receipt:
        receipt: Receipt = masked(draft, self._mask)
        for problem in receipt["problems"]:
            problem["next_step"] = _without_masked_values(problem["next_step"])
        return receipt

    def _with_earlier_runs(self, draft: Receipt, person: int) -> Receipt:
        job = self._job
        runs = [receipt_id for receipt_id, whose in job.resumed.items() if whose == person]
        if job.amends and job.reviewing:
            add_reviewed_purge(draft, job.amends)
            runs = job.reviewing.receipts[-1:]
            draft["supersedes"] = runs[0]  # even if only the caller's copy of it is left
        for earlier in latest_of(job.workspace, runs):
            add_earlier_run(draft, earlier)
        return draft

    def draft(self, person: int, receipt_id: str, places: Sequence[Place]) -> Receipt:
        """It can still name the person. `places` await a decision, or were decided to stay."""
        job, last = self._job, self._last
        unsure = self._unconfirmed(person)
        problems = [*self._unread(), *last.obstacles(person)]
        problems += [each.obstacle for each in unsure if each.obstacle]
        kept = self._kept(person, places)
        staying = [(p.store, "shared" if p.shared else "possible") for p in places if not p.kept]
        if job.strict and staying:
            problems.append(undecided_problem(len(staying), receipt_id))
        staying += [(line["store"], "kept") for line in kept]
        stores = self._store_lines(person, unsure, problems, staying)
        totals = {name: sum(line[name] for line in stores) for name in _COUNTS}
        totals.update(Counter(name for _, name in staying))  # also in stores that were not searched
        limits = [limit for whose, limit in self._first.user_files if whose == person]
        fields = {
            "format": FORMAT,
            "id": receipt_id,
            "action": job.selector.action,
            "created": timestamp(),
            "scope": self._scope(person),
            "identifiers": [replace(each, text=MASK) for each in job.selector.identifiers(person)],
            "status": "incomplete" if problems else "complete",
            "totals": totals,
            "stores": stores,
            "kept": kept,
            "skipped": list(dict.fromkeys([*self._first.skipped, *last.skipped])),
            "problems": list(dict.fromkeys(problems)),
            "limits": list(dict.fromkeys([*limits, *self._first.limits, *last.limits, *ALWAYS])),
            "supersedes": None,
        }
        return cast(Receipt, to_json(fields))

    def _scope(self, person: int) -> dict[str, Any]:
        job, search_scope = self._job, self._job.search_scope
        return job.selector.scope(person, job.workspace) | {
            "home": str(job.workspace.env.home),
            "stores": search_scope.stores
            if search_scope.store_ids is None
            else search_scope.store_ids,
            "projects": search_scope.projects,
            "clients": search_scope.clients,
            "local": search_scope.local,
            "reviewed": bool(job.review and job.review.strict),
        }

    def _unread(self) -> list[Problem]:
        """A vendor that failed in the first search gave no ids to look for in the last."""
        remote = {store.id for store in self._stores.values() if store.remote}
        earlier = (p for p in self._first.read_problems if p.store in remote and not p.path)
        # Once a project's own records are gone, nothing shows that it shared the rest.
        shared = (p for p in self._first.read_problems if p.code == "shared")
        lost = (p for p in self._first.read_problems if p.code == NOT_FOUND)
        return [*shared, *lost, *earlier, *self._last.read_problems]

    def _unconfirmed(self, person: int) -> list[Target]:
        """Changes that failed or wait, although the last search no longer shows their target."""
        left = {each.key for each in self._left[person] if each.is_wanted}
        # A possible passage that was to go may have nothing left by which a search finds it.
        answered = (each for each in self._found[person] if each.hit.id in self._job.answers.erase)
        latest = {each.key: each for each in self._tried[person]}
        latest |= {each.key: each for each in answered if each.hit.status == "held"}
        return [
            each
            for key, each in latest.items()
            if each.obstacle and each.obstacle.code != "changed" and key not in left
        ]

    def _store_lines(
        self,
        person: int,
        unsure: list[Target],
        problems: list[Problem],
        staying: list[tuple[str, str]],
    ) -> list[dict[str, Any]]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        outcomes: dict[str | None, set[str]] = defaultdict(set)
        found = [each for each in self._found[person] if each.is_wanted]
        for each in found:
            counts[each.hit.store]["hits"] += 1
        for store_id, name in staying:
            counts[store_id][name] += 1
        remaining = [*(each for each in self._left[person] if each.is_wanted), *unsure]
        for each in remaining:
            counts[each.hit.store]["remaining"] += 1
            outcomes[each.hit.store].add(each.hit.status)
        for store_id, erased in erased_by_store(found, self._tried[person], remaining).items():
            counts[store_id]["erased"] = erased
            outcomes[store_id].add("erased")
        for own in counts.values():  # a later round can find more than the plan did
            own["hits"] = max(own["hits"], own["erased"] + own["remaining"])
        for problem in set(problems) - {each.obstacle for each in remaining}:
            outcomes[problem.store].add(problem.code if problem.code in WORST_FIRST else "failed")
        return [_line(store, counts[id], outcomes[id]) for id, store in self._stores.items()]

    def _kept(self, person: int, places: Sequence[Place]) -> list[KeptLine]:
        fingerprint = self._job.workspace.vault.fingerprint
        lines = [
            (hit.id, hit.store, hit.path, hit.reason, passage_key(hit.store, hit.text, fingerprint))
            for hit in (each.hit for each in self._found[person] if each.hit.status == "kept")
        ]
        lines += [(p.id, p.store, p.path, p.kept, p.key) for p in places if p.kept]
        kept = list(self._job.amends["kept"]) if self._job.amends else []
        for hit_id, store, path, reason, key in lines:
            kept.append(
                KeptLine(hit=hit_id, store=store, path=path, reason=reason, fingerprint=key)
            )
        return list({line["hit"]: line for line in kept}.values())


def _without_masked_values(step: str) -> str:
    """A command with a masked path would run, find nothing there, and say that all is gone."""
    general = _OPTION.sub(lambda found: f"{found[1]} …" if MASK in found[2] else found[0], step)
    return step if general == step else f"{general} {_WHERE_TO_LOOK}"


def _by_person(targets: Iterable[Target]) -> dict[int, list[Target]]:
    grouped = defaultdict(list)
    for each in targets:
        grouped[each.person].append(each)
    return grouped


def _line(store: Store, counts: Counter[str], outcomes: set[str]) -> dict[str, Any]:
    outcome: Outcome = next((each for each in WORST_FIRST if each in outcomes), "clean")
    facts = {"id": store.id, "name": store.name, "agent": store.agent, "location": store.location}
    return facts | {"outcome": outcome} | {name: counts[name] for name in _COUNTS}
