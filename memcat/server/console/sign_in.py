"""Signing in with a token, memcat's own or the company's, and out again."""

from __future__ import annotations

import re

from anyio import to_thread
from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from memcat.server import door
from memcat.server.console import sessions
from memcat.server.console.browser import browser_of
from memcat.server.console.page_route import page_router
from memcat.server.console.rendering import HOME, compile_templates, redirect, render
from memcat.server.console.visit import Visiting, checked_form
from memcat.server.errors import ApiError
from memcat.server.gate import Caller

_OWN_PAGE = re.compile(rf"{HOME}(/[\w-]+)*(\?[\w%&=+.~-]*)?", re.ASCII)

router = page_router()


@router.get("/sign-in")
async def form(request: Request) -> Response:
    return render(request, "sign_in")


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    server, browser = request.app.state.server, browser_of(request)
    stranger = Caller(server, request.scope, None)
    server.rate.spend(f"address {stranger.address}")
    token = (await checked_form(request, stranger)).get("token", "").strip()
    try:
        caller = await door.admit(server, request.scope, token)
        await caller.clear("sign-in")
    except ApiError as error:
        if error.status == 401:
            request.state.error = "This token is unknown, has expired or was revoked."
        elif error.status == 403:
            needed = "The console needs the role viewer, officer or admin, for the whole company."
            request.state.error = needed
        else:
            raise
        response = render(request, "sign_in")
        response.status_code = error.status
        return response
    await to_thread.run_sync(sessions.end, server.database, browser.cookie)
    browser.cookie = await to_thread.run_sync(sessions.start, server.database, token)
    # Here, so that no page is slow the first time, and a server without officers pays nothing.
    await to_thread.run_sync(compile_templates)
    asked = request.query_params.get("next", "")
    return browser.keep_cookie(RedirectResponse(asked if _OWN_PAGE.fullmatch(asked) else HOME, 303))


@router.post("/sign-out")
def sign_out(visit: Visiting) -> Response:
    visit.clear("connect", detail={"session": "ended"})
    sessions.end(visit.server.database, browser_of(visit.request).cookie)
    return redirect("/sign-in", done="signed-out")
