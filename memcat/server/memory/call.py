"""One call on a team store, however it arrived."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from memcat.server.gate import Caller
from memcat.server.limits import too_large
from memcat.server.memory.bodies import LARGEST_MEMORY
from memcat.server.rules import Rules

_INLINE = 2000  # characters; a longer text is checked on a thread, so that others get their turn


@dataclass(slots=True)
class Call:
    caller: Caller
    store: str
    via: str  # "http", "mcp" or "import"
    idempotency_key: str = ""
    replayed: bool = False  # it was stored before, and nothing was added

    @property
    def author(self) -> dict[str, Any]:
        caller = self.caller
        who = caller.identity
        return {
            "user": who.user,
            "teams": who.teams,
            "clients": who.clients,
            "address": caller.address,
            "via": self.via,
            "ref": caller.ref,
        }

    async def screen(
        self, *texts: str | None, metadata: dict[str, Any] | None, agent_id: str = ""
    ) -> dict[str, bool]:
        """The flags for `decide`, from all that a memory would hold."""
        rules = self.caller.server.rules
        if any((of_agent := _agent_flags(rules, agent_id)).values()):
            return of_agent
        text = "\n\n".join([*filter(None, texts), *_lines("", metadata or {})])
        if len(text) < _INLINE:
            return rules.flags(text)
        if len(text.encode()) > LARGEST_MEMORY:
            raise too_large("The memory", LARGEST_MEMORY)
        return await asyncio.to_thread(rules.flags, text)


@lru_cache(256)
def _agent_flags(rules: Rules, agent_id: str) -> dict[str, bool]:
    return rules.flags(agent_id)


def _lines(key: str, value: Any) -> Iterator[str]:
    """Metadata as `key: value`, the form in which a password is recognised."""
    if isinstance(value, dict):
        if key:
            yield key
        for name, item in value.items():
            yield from _lines(name, item)
    elif isinstance(value, list) and value:
        for item in value:
            yield from _lines(key, item)
    else:
        yield f"{key}: {value}"


def usable_stores(caller: Caller) -> list[dict[str, Any]]:
    usable = []
    for name, served in caller.server.rules.stores.items():
        read, write = (caller.decide(action, name).permit for action in ("recall", "remember"))
        if served.entry.type == "team" and (read or write):
            about = {"purpose": served.store.policy.purpose, "clients": served.store.clients}
            usable.append({"name": name, **about, "read": read, "write": write})
    return usable
