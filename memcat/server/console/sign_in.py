"""Signing in at the company's identity provider or with a token, and out again."""

from __future__ import annotations

import re

from anyio import to_thread
from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from memcat.server import door
from memcat.server.console import code_flow, sessions
from memcat.server.console.browser import browser_of
from memcat.server.console.page_route import page_router
from memcat.server.console.rendering import HOME, compile_templates, redirect, render
from memcat.server.console.visit import Visiting, checked_form
from memcat.server.errors import ApiError
from memcat.server.gate import Caller

_OWN_PAGE = re.compile(rf"{HOME}(/[\w-]+)*(\?[\w%&=+.~-]*)?", re.ASCII)
_REFUSALS = {
    401: "This token is unknown, has expired or was revoked.",
    403: "The console needs the role viewer, officer or admin, for the whole company.",
}

router = page_router()


@router.get("/sign-in")
async def form(request: Request) -> Response:
    return _form(request)


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    token = (await checked_form(request, _attempt(request))).get("token", "").strip()
    return await _start_session(request, token, request.query_params.get("next", ""))


@router.get("/sign-in/provider")
async def to_the_provider(request: Request, next: str = "") -> Response:
    _attempt(request)
    provider = await code_flow.CodeFlow(request).start(_own_page(next))
    return browser_of(request).keep_cookie(RedirectResponse(provider, 303))


@router.get(code_flow.CALLBACK)
async def from_the_provider(request: Request, state: str = "", code: str = "") -> Response:
    stranger = _attempt(request)
    try:
        id_token, next_page = await code_flow.CodeFlow(request).finish(state, code)
    except ApiError as error:
        if error.status != 401:
            raise
        await stranger.turn_away("sign-in", error.code)
        return _form(request, error.status, error.message)
    return await _start_session(request, id_token, next_page, is_id_token=True)


def _attempt(request: Request) -> Caller:
    """A stranger, whose attempt counts against their address's rate."""
    stranger = Caller(request.app.state.server, request.scope, None)
    stranger.server.rate.spend(f"address {stranger.address}")
    return stranger


async def _start_session(
    request: Request, token: str, next_page: str, *, is_id_token: bool = False
) -> Response:
    server, browser = request.app.state.server, browser_of(request)
    try:
        caller = await door.admit(server, request.scope, token, in_session=is_id_token)
        await caller.clear("sign-in")
    except ApiError as error:
        if error.status not in _REFUSALS:
            raise
        return _form(request, error.status, _REFUSALS[error.status])
    await to_thread.run_sync(sessions.end, server.database, browser.cookie)
    browser.cookie = await to_thread.run_sync(sessions.start, server.database, token)
    # Here, so that no page is slow the first time, and a server without officers pays nothing.
    await to_thread.run_sync(compile_templates)
    return browser.keep_cookie(RedirectResponse(_own_page(next_page), 303))


def _own_page(asked: str) -> str:
    return asked if _OWN_PAGE.fullmatch(asked) else HOME


def _form(request: Request, status: int = 200, error: str | None = None) -> Response:
    request.state.error = error
    has_provider = code_flow.is_offered(request.app.state.server)
    response = render(request, "sign_in", has_provider=has_provider)
    response.status_code = status
    return response


@router.post("/sign-out")
def sign_out(visit: Visiting) -> Response:
    visit.clear("connect", detail={"session": "ended"})
    sessions.end(visit.server.database, browser_of(visit.request).cookie)
    return redirect("/sign-in", done="signed-out")
