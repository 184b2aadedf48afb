"""What all the console's routes share: their headers, and errors that are pages."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from memcat.server.console.browser import browser_of
from memcat.server.console.rendering import HOME, redirect, render
from memcat.server.console.wording import plain_words
from memcat.server.errors import EXPECTED, ApiError, as_api_error


class PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                response = await handle(request)
            except EXPECTED as error:
                response = await _failure(request, as_api_error(error))
            if (caller := getattr(request.state, "caller", None)) and not caller.recorded:
                raise RuntimeError("A page answered without a decision.")
            return browser_of(request).protect(response)

        return answer


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=HOME + prefix, route_class=PageRoute, include_in_schema=False)


async def _failure(request: Request, error: ApiError) -> Response:
    if error.status == 401:
        asked = f"{request.url.path}?{request.url.query}".rstrip("?")
        if request.method == "GET":
            return redirect("/sign-in", next=None if asked == HOME else asked)
        return redirect("/sign-in", done="timed-out")
    if (caller := getattr(request.state, "caller", None)) and not caller.recorded:
        await caller.turn_away("connect", error.code)
    about = request.path_params.get("request") if error.status != 404 else None
    message = plain_words(error.message)
    response = render(request, "error", failure=error, message=message, about=about)
    response.status_code = error.status
    response.headers.update(error.headers or {})
    return response
