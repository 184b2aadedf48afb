"""Answers requests for the stores in the server's policy file, as a laptop does for its own."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from threading import Event
from typing import Any

from sqlalchemy import Row, exists, or_, select, update

from memcat import system
from memcat.fleet import orders
from memcat.fleet.facts import report_of
from memcat.fleet.messages import About
from memcat.fleet.scope import Scope
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import dispatch, inventory, machines
from memcat.server.fleet.states import APPROVED, IS_OPEN
from memcat.server.fleet.tables import machines as table
from memcat.server.fleet.tables import requests, tasks
from memcat.server.rules import Rules
from memcat.workspace import SearchScope, Workspace, discover, scan

POLL_SECONDS = 1
_LEASE_SECONDS = 600  # if it runs out, a second replica repeats the work, which is harmless
_MEASURE_SECONDS = 3600
_SHORTEST_RETRY = 60

log = logging.getLogger(__name__)


class StoreWorker:
    def __init__(self, backend: Backend, current_rules: Callable[[], Rules]) -> None:
        self._backend, self._database = backend, backend.database
        self._current_rules = current_rules
        self._rules: Rules | None = None
        self._retry_after: dict[str, int] = {}  # by machine
        self._open: set[str] | None = None

    def run(self, stop: Event) -> None:
        while not stop.is_set():
            try:
                self.turn()
            except Exception:
                log.exception("fleet-worker-failed")
                stop.wait(10 * POLL_SECONDS)
            stop.wait(POLL_SECONDS)

    def turn(self) -> None:
        before, rules = self._rules, self._current_rules()
        if not before or rules.stores != before.stores:
            self._register(rules)
        if not before or (rules.holds, rules.stores) != (before.holds, before.stores):
            self._retry_after.clear()  # what stood in the way may be gone
        self._rules = rules
        self._forget_ended(rules.workspace)
        for machine in self._due():
            if machine.id == machines.SERVER or machine.name in rules.stores:
                with self._leased(machine) as is_mine:
                    if is_mine:
                        self._serve(machine, rules)

    def _register(self, rules: Rules) -> None:
        """No vendor is called here, so a server without a fleet calls none."""
        machines.register_stores(self._database, list(rules.stores))
        for name, served in rules.stores.items():
            listed = replace(served.store, items=None, bytes=None)
            inventory.save(
                self._database, machines.store_id(name), report_of(_about(name), [listed])
            )
        with self._database.write() as connection:
            connection.execute(
                update(table).where(table.c.kind == machines.STORE).values(seen=None)
            )

    def _forget_ended(self, workspace: Workspace) -> None:
        with self._database.read() as connection:
            still_open = set(connection.scalars(select(requests.c.id).where(IS_OPEN)))
        if still_open != self._open:
            orders.forget_unfinished(workspace, except_of=still_open)
        self._open = still_open

    def _due(self) -> list[Row[Any]]:
        has_task = exists().where(
            tasks.c.machine == table.c.id, tasks.c.state.in_((*dispatch.ANSWERABLE, APPROVED))
        )
        others = table.alias()
        has_fleet = exists().where(others.c.kind == machines.LAPTOP)
        is_stale = or_(table.c.seen.is_(None), table.c.seen < time.time() - _MEASURE_SECONDS)
        query = select(table, is_stale.label("is_stale")).where(
            table.c.kind == machines.STORE,
            table.c.status == machines.ACTIVE,
            or_(has_task, has_fleet & is_stale),
        )
        with self._database.read() as connection:
            return list(connection.execute(query))

    @contextmanager
    def _leased(self, machine: Row[Any]) -> Iterator[bool]:
        this, now = update(table).where(table.c.id == machine.id), time.time()
        with self._database.write() as connection:
            take = this.where(table.c.leased < now).values(leased=now + _LEASE_SECONDS)
            is_mine = bool(connection.execute(take).rowcount)
        try:
            yield is_mine
        finally:
            if is_mine:
                with self._database.write() as connection:
                    connection.execute(this.values(leased=0))

    def _serve(self, machine: Row[Any], rules: Rules) -> None:
        backend, has_erased = self._backend, False
        wait = self._retry_after.get(machine.id, 0)
        due = dispatch.orders_for(backend, machine, retry_after=wait)
        if not (due or machine.is_stale):
            return
        started = time.monotonic()
        self._retry_after[machine.id] = _SHORTEST_RETRY
        workspace, search_scope = _reach(machine, rules)
        for order in due:
            store = orders.Machine(machine.id, workspace, backend.vault, Scope(search_scope))
            earlier = dispatch.passages_by_earlier_rules(backend, machine.id, order.request)
            answer = orders.answer(store, order, earlier=earlier)
            has_erased |= bool(answer.receipt["erased"])
            try:
                dispatch.accept(backend, machine, answer, dispatch.check(backend, machine, answer))
            except ApiError:  # the request ended meanwhile
                self._open = None
        # A large store that is held for months must not be searched all the time.
        self._retry_after[machine.id] = max(int(20 * (time.monotonic() - started)), _SHORTEST_RETRY)
        if machine.is_stale or has_erased:
            self._measure(machine, workspace, search_scope)

    def _measure(self, machine: Row[Any], workspace: Workspace, search_scope: SearchScope) -> None:
        with self._database.write() as connection:
            connection.execute(
                update(table).where(table.c.id == machine.id).values(seen=time.time())
            )
        found = scan(workspace, search_scope, save=False)
        report = report_of(_about(machine.name), found.stores, problems=found.problems)
        inventory.save(self._database, machine.id, report)


def _reach(machine: Row[Any], rules: Rules) -> tuple[Workspace, SearchScope]:
    """One entry's stores; or what the server keeps that no entry names. Never its home folder."""
    workspace = rules.workspace
    if machine.id != machines.SERVER:
        return workspace, SearchScope(stores=(machine.name,), configured_only=True)
    workspace = replace(workspace, config=replace(workspace.config, stores=[]))
    named = {served.store.id for served in rules.stores.values() if served.entry.type == "team"}
    with discover(workspace, SearchScope(configured_only=True)) as found:
        ids = tuple(store.id for store in found.stores if store.id not in named)
    return workspace, SearchScope(store_ids=ids, configured_only=True)


def _about(name: str) -> About:
    return About(name=name, platform=system.current.name, version=version("agent-memcat"))
