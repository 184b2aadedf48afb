"""The server's `Desk`, reached over HTTP from an officer's own machine."""

from __future__ import annotations

import re
from functools import partial
from typing import Any
from urllib.parse import quote

from memcat.client.transport import Transport

_ONE = "/v1/requests/{request}"
_ACTS = ("extend", "review", "approve", "resume", "close", "cancel")
_CORRECTIONS = ("amend", "redact", "withdraw", "reopen")
_ROUTES = {
    "key": "GET /v1/fleet/key",
    "machines": "GET /v1/fleet/machines",
    "stores": "GET /v1/fleet/stores",
    "findings": "GET /v1/fleet/findings",
    "log": "GET /v1/fleet/log",
    "holds": "GET /v1/holds",
    "hold": "GET /v1/holds/{hold}",
    "revoke": "POST /v1/fleet/revoke",
    "create": "POST /v1/requests",
    "requests": "GET /v1/requests",
    "request": f"GET {_ONE}",
    "tasks": f"GET {_ONE}/machines",
    **{name: f"GET {_ONE}/{name}" for name in ("passages", "report", "receipt")},
    **{name: f"POST {_ONE}/{name}" for name in _ACTS + _CORRECTIONS},
}


class RemoteDesk:
    """Has the methods of `Desk` that commands use, with keyword arguments only."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def __getattr__(self, name: str) -> Any:
        if name not in _ROUTES:
            raise AttributeError(name)
        return partial(self._call, *_ROUTES[name].split())

    def _call(self, method: str, path: str, /, **arguments: Any) -> Any:
        ids = {name: arguments.pop(name, "") for name in re.findall(r"{(\w+)}", path)}
        path = path.format(**{name: _segment(written) for name, written in ids.items()})
        if method == "GET":
            return self._transport.send(method, path, **arguments)
        return self._transport.send(method, path, lambda: arguments)


def _segment(written: str) -> str:
    return quote(written, safe="", errors="replace").replace(".", "-") or "-"
