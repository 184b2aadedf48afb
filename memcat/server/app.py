"""Puts the routes of every subpackage behind the door."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from starlette.types import ASGIApp

from memcat.server import address, status
from memcat.server.console import routes as console
from memcat.server.door import Door
from memcat.server.errors import EXPECTED, as_api_error
from memcat.server.fleet import routes as fleet
from memcat.server.journal import drop_old_replays
from memcat.server.memory import routes as memory
from memcat.server.objects import routes as objects
from memcat.server.replica import Server
from memcat.server.scrubbing import scrub
from memcat.server.traffic import Traffic

UPKEEP_SECONDS = 60

log = logging.getLogger(__name__)


def create_app(server: Server) -> ASGIApp:
    chores = [console.upkeep, memory.upkeep, _tidy]

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(_keep_up(server, chores))
        yield
        task.cancel()

    app = FastAPI(
        title="memcat",
        version=version("agent-memcat"),
        openapi_url=None,  # `status` serves it, to those who are cleared
        redirect_slashes=False,
        # Its records would quote requests, and they hold remembered text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
        exception_handlers=dict.fromkeys(EXPECTED, _answer_error),
    )
    app.state.server = server
    for part in (address, console, fleet, memory, objects, status):
        app.include_router(part.router)
    own_sign_in = [
        address.METADATA,
        *status.HEALTH_CHECKS,
        *console.OWN_SIGN_IN,
        *fleet.OWN_SIGN_IN,
    ]
    door = Door(memory.Shortcut(app), server, own_sign_in)
    return Traffic(door, server.settings.max_body, fleet.BODY_LIMITS)


async def _answer_error(_request: Request, error: Exception) -> Response:
    return as_api_error(error).response()


async def _keep_up(server: Server, chores: Sequence[Callable[[Server], object]]) -> None:
    while True:
        for chore in chores:
            try:
                await server.look_up("")
                await asyncio.to_thread(chore, server)
            except Exception:
                log.exception("upkeep-failed")
        await asyncio.sleep(UPKEEP_SECONDS)


def _tidy(server: Server) -> None:
    drop_old_replays(server.database)
    scrub(server.database)
