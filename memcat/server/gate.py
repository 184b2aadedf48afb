"""Who is calling, whether they may, and the ledger entry that comes before anything else."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from anyio import from_thread
from fastapi import Depends, Request
from starlette.types import Scope

from memcat.catalog.chain import Entry
from memcat.model import well_formed
from memcat.policy.decide import NO_STORE, Decision, Identity, decide
from memcat.server import metrics
from memcat.server.errors import ApiError, Refused
from memcat.server.journal import Answer, Write

if TYPE_CHECKING:
    from memcat.server.replica import Server

CALLER = "memcat.caller"


class Caller:
    """One request, once it is known whose it is. `identity` is None for a stranger."""

    def __init__(
        self, server: Server, scope: Scope, identity: Identity | None, token_id: str = ""
    ) -> None:
        self.server = server
        self.identity = identity or Identity("", role="stranger")
        self.token_id = token_id  # empty for an OIDC token
        self.address: str = (scope.get("client") or [""])[0]
        self.ref = f"req-{secrets.token_hex(8)}"
        self.recorded = False
        self._known = identity
        scope[CALLER] = self

    def decide(self, action: str, store: str | None = None, **flags: bool) -> Decision:
        """What `clear` would say. Nothing may happen on this answer alone."""
        resource = NO_STORE if store is None else self.server.rules.resource(store)
        if flags.pop("held", False):
            resource = resource._replace(held=True)
        raised = {name: True for name, value in flags.items() if value}  # one cache entry for all
        return decide(self.identity, action, resource, **raised)

    async def clear(
        self,
        action: str,
        store: str | None = None,
        *,
        detail: Mapping[str, Any] | None = None,
        **flags: bool,
    ) -> None:
        """Decide and write the ledger. Returns only if permitted, and the entry is committed.

        `store` is a name in the policy file. The flags are those of `decide`, and `held` if a
        hold on a person covers what would change.
        """
        decision = self.decide(action, store, **flags)
        await self.commit(decision, Write(self.entry(decision, action, store, detail)))

    def clear_from_thread(self, action: str, store: str | None = None, **options: Any) -> None:
        """`clear`, for a route written with a plain `def`."""
        from_thread.run(partial(self.clear, action, store, **options))

    async def commit(self, decision: Decision, write: Write) -> Answer | None:
        """Record a decision and, if it permits, the row that goes with it."""
        entry = write.entry
        metrics.labelled(metrics.DECISIONS, entry.action, entry.outcome, entry.rule).inc()
        self.recorded = True
        if decision.permit:
            return await self.server.journal.write(write)
        await self.server.journal.write(Write(entry))
        raise Refused(decision, self.ref)

    async def turn_away(self, action: str, rule: str, store: str | None = None) -> None:
        """Record a refusal that no rule was needed for, such as an expired token."""
        metrics.labelled(metrics.DECISIONS, action, "refuse", rule).inc()
        self.recorded = True
        await self.server.journal.write(Write(self.entry(Decision(False, rule, ""), action, store)))

    def entry(
        self,
        decision: Decision,
        action: str,
        store: str | None = None,
        detail: Mapping[str, Any] | None = None,
    ) -> Entry:
        store, detail = store or "", dict(detail or {})
        if store and store not in self.server.rules.stores:
            # It is the caller's own text, so it stays out of the chain.
            store, detail["store"] = "", well_formed(store[:64])
        return self.server.backend.entry(
            self._known,
            action,
            "permit" if decision.permit else "refuse",
            ref=self.ref,
            store=store,
            rule=decision.rule,
            detail=detail,
        )


async def _caller(request: Request) -> Caller:
    if not isinstance(caller := request.scope.get(CALLER), Caller):
        raise ApiError(401, "unauthorized", "Sign in first.")
    return caller


Calling = Annotated[Caller, Depends(_caller)]


def cleared(action: str) -> Any:
    """A dependency that gives the caller once they are cleared, before the body is checked.

    The store is the path's `{name}`, on a route under /v1/stores.
    """

    async def clear(request: Request, caller: Calling) -> Caller:
        on_store = request.scope["path"].startswith("/v1/stores/")
        await caller.clear(action, request.path_params["name"] if on_store else None)
        return caller

    return Depends(clear)
