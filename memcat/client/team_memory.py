"""A server's team store, reached over HTTP."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from memcat.client.transport import Transport
from memcat.model import UsageError
from memcat.records import SourceError


@dataclass
class TeamMemory:
    transport: Transport
    store: str

    def call(self, operation: str, **fields: Any) -> Any:
        body = {"agent_id": "memcat-cli"} | {k: v for k, v in fields.items() if v is not None}
        path = f"/v1/stores/{quote(self.store, safe='', errors='replace')}/{operation}"
        return self.transport.send("POST", path, lambda: body)


@contextmanager
def team_memory(
    url: str, token: str | None, ca_file: str | None, store: str | None
) -> Iterator[TeamMemory]:
    """Without `store`, the only one that the token may use."""
    if not token:
        step = "Set MEMCAT_TOKEN or give --token. `memcat token create` makes one."
        raise UsageError("Team memory needs a token.", step)
    try:
        with closing(Transport(url, token, ca_file)) as transport:
            yield TeamMemory(transport, store or _only_store(transport))
    except SourceError as error:
        raise UsageError(error.reason, error.next_step) from None


def _only_store(transport: Transport) -> str:
    names = [str(each["name"]) for each in transport.send("GET", "/v1/stores")["stores"]]
    if not names:
        raise UsageError("This token may use no team store.", "Ask for access in the policy file.")
    if len(names) > 1:
        step = f"Give --store, one of: {', '.join(names)}."
        raise UsageError("This token may use several team stores.", step)
    return names[0]
