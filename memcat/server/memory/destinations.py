"""Where `memcat import` writes: through a server, or on its machine through the same code."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from memcat.model import UsageError
from memcat.server import link, location

if TYPE_CHECKING:
    from memcat.workspace import Workspace

_ATTEMPTS = 6


class NotStored(Exception):
    def __init__(self, code: str, reason: str, *, final: bool = False) -> None:
        super().__init__(reason)
        self.code, self.reason, self.final = code, reason, final  # final: nor will the next be


@dataclass
class Destination:
    store: str
    clients: Sequence[str]
    remember: Callable[[dict[str, Any]], bool]  # False if it was there already


@contextmanager
def in_database(workspace: Workspace, url: str | None, store: str) -> Iterator[Destination]:
    if not any(entry.name == store and entry.type == "team" for entry in workspace.config.stores):
        step = f"Add it to {workspace.config.path} with `type: team`, or give --server."
        raise UsageError(f"There is no team store {store!r}.", step)
    location.need_extra("fastapi", "jwt", "prometheus_client")
    from memcat.server.errors import EXPECTED, as_api_error
    from memcat.server.gate import Caller
    from memcat.server.memory.call import Call
    from memcat.server.memory.operations import perform
    from memcat.server.replica import Server
    from memcat.server.settings import Settings

    server = Server(link.open_backend(workspace, url), workspace, Settings())

    async def write(body: dict[str, Any]) -> bool:
        call = Call(Caller(server, {}, link.operator()), store, "import")
        try:
            await server.look_up("")
            await perform(call, "remember", json.dumps(body))
        except EXPECTED as error:
            failure = as_api_error(error)
            rule = failure.facts.get("rule", failure.code)
            raise NotStored(rule, failure.message, final=failure.status >= 500) from None
        return not call.replayed

    with asyncio.Runner() as runner:
        clients = server.rules.resource(store).clients
        yield Destination(store, clients, lambda body: runner.run(write(body)))


@contextmanager
def over_http(url: str, token: str, store: str) -> Iterator[Destination]:
    import httpx

    if not (token and token.isascii() and token.isprintable()):
        raise UsageError("--server needs a token.", "Set MEMCAT_TOKEN or give --token.")

    def send(method: str, path: str, body: object = None) -> httpx.Response:
        try:
            content = json.dumps(body) if body else None
            for _ in range(_ATTEMPTS):
                reply = client.request(method, f"{url.rstrip('/')}{path}", content=content)
                if reply.status_code not in (429, 503):
                    break
                time.sleep(1)
            if reply.is_success:
                return reply
            error = reply.json()["error"]
            final = reply.status_code not in (403, 413, 422)
            raise NotStored(error.get("rule", error["code"]), error["message"], final=final)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError):
            raise NotStored("unavailable", "No memcat server answers there.", final=True) from None

    def remember(body: dict[str, Any]) -> bool:
        reply = send("POST", f"/v1/stores/{store}/remember", body)
        return "Idempotent-Replayed" not in reply.headers

    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60) as client:
        try:
            stores = send("GET", "/v1/stores").json()["stores"]
        except (NotStored, ValueError, KeyError, TypeError) as error:
            reason = getattr(error, "reason", "No memcat server answers there.")
            raise UsageError(reason, "Check --server and the token.") from None
        writable = {each["name"]: each["clients"] for each in stores if each["write"]}
        if store not in writable:
            step = f"It may write to: {', '.join(writable) or 'none'}."
            raise UsageError(f"This token may not write to a team store {store!r}.", step)
        yield Destination(store, writable[store], remember)
