"""A laptop's signed calls to its server."""

from __future__ import annotations

import time
from typing import Any, Self

from memcat.catalog.vault import Vault
from memcat.client.transport import Rejected, Transport
from memcat.fleet.envelope import ROUTES, Action, is_reply_to, sign_call
from memcat.records import SourceError

STALE_COUNTER = "replayed-call"


class Link:
    def __init__(self, transport: Transport, vault: Vault, server_key: str) -> None:
        """Without `server_key`, the key that signs the first reply is trusted from then on."""
        self._transport, self._vault, self.server_key = transport, vault, server_key
        self._counter = 0
        self._last_call: dict[str, Any] = {}

    def call(self, action: Action, body: dict[str, Any]) -> dict[str, Any]:
        try:
            return self._call(action, body)
        except Rejected as refusal:
            if refusal.code != STALE_COUNTER or not isinstance(refusal.facts.get("counter"), int):
                raise
            self._counter = refusal.facts["counter"]  # this laptop's clock was set back
            return self._call(action, body)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._transport.close()

    def _call(self, action: Action, body: dict[str, Any]) -> dict[str, Any]:
        reply = self._transport.send("POST", f"{ROUTES}/{action}", lambda: self._sign(action, body))
        key = self.server_key or _key_in(reply)
        if not is_reply_to(self._last_call, reply, key) or not isinstance(reply["body"], dict):
            raise SourceError(
                "forged-reply",
                f"The reply from {self._transport.address} lacks the company's signature.",
                "If the company has set up a new server, run `memcat fleet leave` and enrol again.",
            )
        self.server_key = key
        return dict(reply["body"])

    def _sign(self, action: Action, body: dict[str, Any]) -> dict[str, Any]:
        self._counter = max(self._counter + 1, time.time_ns() // 1000)
        self._last_call = sign_call(self._vault, action, self.server_key, self._counter, body)
        return self._last_call


def _key_in(reply: Any) -> str:
    try:
        return str(reply["signature"]["key"])
    except (KeyError, TypeError):
        return ""
