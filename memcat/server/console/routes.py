"""What the console adds to the server."""

from __future__ import annotations

from fastapi import APIRouter, Response

from memcat.server.console import (
    hold_pages,
    inventory_pages,
    log_pages,
    request_pages,
    review_pages,
    sessions,
    sign_in,
)
from memcat.server.console.page_route import page_router
from memcat.server.console.rendering import HOME, STYLE, download, redirect, templates
from memcat.server.console.visit import Visiting
from memcat.server.errors import ApiError
from memcat.server.replica import Server

OWN_SIGN_IN = ("/", HOME)
PAGES = (sign_in, inventory_pages, request_pages, review_pages, hold_pages, log_pages)

_CACHED = {"Cache-Control": "max-age=86400"}

router = APIRouter(include_in_schema=False)
odds_and_ends = page_router()


def upkeep(server: Server) -> None:
    sessions.drop_stale(server.database)


@router.get("/")
@odds_and_ends.get("/")
async def front_page() -> Response:
    return redirect()


@odds_and_ends.get("/console.css")
async def style() -> Response:
    return Response(STYLE, media_type="text/css", headers=_CACHED)


@odds_and_ends.get("/icon.svg")
async def icon() -> Response:
    drawing = templates.get_template("icon.html").render()
    return Response(drawing, media_type="image/svg+xml", headers=_CACHED)


@odds_and_ends.get("/key")
def key(visit: Visiting) -> Response:
    return download("memcat-server.pub", f"{visit.desk.key()['key']}\n", "text/plain")


@odds_and_ends.api_route("/{_path:path}", methods=["GET", "POST"])
async def nowhere(_visit: Visiting) -> Response:
    raise ApiError(404, "not-found", "The console has no such page.")


for _pages in PAGES:
    router.include_router(_pages.router)
router.include_router(odds_and_ends)  # last, since it answers any path
