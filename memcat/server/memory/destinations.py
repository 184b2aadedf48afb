"""Where `memcat import` writes: through a server, or on its machine through the same code."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from memcat.client.transport import Rejected, Transport
from memcat.model import UsageError
from memcat.records import SourceError
from memcat.server import link, location

if TYPE_CHECKING:
    from memcat.workspace import Workspace

_ABOUT_ONE_MEMORY = (403, 413, 422)  # after any other refusal, the next would be refused too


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
def over_http(url: str, token: str, ca_file: str | None, store: str) -> Iterator[Destination]:
    if not token:
        raise UsageError("--server needs a token.", "Set MEMCAT_TOKEN or give --token.")

    def remember(body: dict[str, Any]) -> bool:
        try:
            reply = transport.exchange("POST", f"/v1/stores/{store}/remember", lambda: body, {})
        except Rejected as refusal:
            rule, reason = refusal.facts.get("rule", refusal.code), refusal.facts.get("message")
            is_final = refusal.status not in _ABOUT_ONE_MEMORY
            raise NotStored(rule, str(reason), final=is_final) from None
        except SourceError as error:
            raise NotStored("unavailable", error.reason, final=True) from None
        return not reply.is_replay

    with closing(Transport(url, token, ca_file)) as transport:
        writable = _writable_stores(transport)
        if store not in writable:
            step = f"It may write to: {', '.join(writable) or 'none'}."
            raise UsageError(f"This token may not write to a team store {store!r}.", step)
        yield Destination(store, writable[store], remember)


def _writable_stores(transport: Transport) -> dict[str, Sequence[str]]:
    """Each with its clients."""
    step = "Check --server and the token."
    try:
        stores = transport.send("GET", "/v1/stores")["stores"]
        return {each["name"]: each["clients"] for each in stores if each["write"]}
    except Rejected as refusal:
        raise UsageError(refusal.message, step) from None
    except SourceError as error:
        raise UsageError(error.reason, error.next_step) from None
    except (KeyError, TypeError):
        raise UsageError("No memcat server answers there.", step) from None
