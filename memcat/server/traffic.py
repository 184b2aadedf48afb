"""What happens around every request: size limits, metrics and the log line."""

from __future__ import annotations

import time
from collections.abc import Mapping

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memcat.server import metrics
from memcat.server.errors import as_api_error
from memcat.server.gate import CALLER
from memcat.server.limits import MOST_IN_FLIGHT, too_large, too_many
from memcat.server.logs import log_event
from memcat.server.status import HEALTH_CHECKS


class Traffic:
    def __init__(self, app: ASGIApp, max_body: int, larger: Mapping[str, int]) -> None:
        """`larger` gives path prefixes a body limit of their own."""
        self._app, self._max_body, self._larger = app, max_body, larger
        self._in_flight = 0
        metrics.IN_FLIGHT.set_function(lambda: self._in_flight)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 0

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        self._in_flight += 1
        try:
            if self._in_flight > MOST_IN_FLIGHT:
                raise too_many("The server is busy.")
            await self._app(scope, self._limited(scope, receive), watched)
        except ClientDisconnect:
            pass
        except Exception as error:
            answer = as_api_error(error).response()
            if not status:
                await answer(scope, receive, watched)
        finally:
            self._in_flight -= 1
            _account(scope, status, time.perf_counter() - started)

    def _limited(self, scope: Scope, receive: Receive) -> Receive:
        path = scope["path"]
        own = (size for prefix, size in self._larger.items() if path.startswith(prefix))
        limit = next(own, self._max_body)
        for name, value in scope["headers"]:
            if name == b"content-length":
                if int(value) > limit:
                    raise too_large("The request", limit)
                return receive
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large("The request", limit)
            return message

        return counted


def _account(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, because the path itself is the caller's text.
    route = getattr(scope.get("route"), "path", "other")
    metrics.labelled(metrics.REQUESTS, route, status).inc()
    metrics.labelled(metrics.SECONDS, route).observe(seconds)
    if route not in HEALTH_CHECKS:
        ref, took = getattr(scope.get(CALLER), "ref", None), round(seconds * 1000, 1)
        log_event("request", method=scope["method"], route=route, status=status, ms=took, ref=ref)
