"""What the fleet adds to the server."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Event, Thread

from fastapi import APIRouter, FastAPI

from memcat.fleet.envelope import ROUTES
from memcat.fleet.messages import LARGEST_MESSAGE
from memcat.server.fleet import desk_routes, laptop_routes
from memcat.server.fleet.worker import StoreWorker
from memcat.server.replica import Server
from memcat.server.rules import Rules

OWN_SIGN_IN = laptop_routes.SIGNED
BODY_LIMITS = {f"{ROUTES}/{action}": LARGEST_MESSAGE for action in ("report", "answer")}


@asynccontextmanager
async def _working_the_stores(app: FastAPI) -> AsyncIterator[None]:
    server: Server = app.state.server
    loop, stop = asyncio.get_running_loop(), Event()

    def current_rules() -> Rules:
        asyncio.run_coroutine_threadsafe(server.look_up(""), loop).result()
        return server.rules

    # A slow vendor must not hold up a shutdown, and a purge that is cut short resumes.
    worker = StoreWorker(server.backend, current_rules)
    Thread(target=worker.run, args=[stop], name="fleet-stores", daemon=True).start()
    yield
    stop.set()


router = APIRouter(lifespan=_working_the_stores)
router.include_router(laptop_routes.router)
router.include_router(desk_routes.router)
