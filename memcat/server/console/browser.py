"""What a browser sends and is sent: its cookie, its forms, and the headers that protect it."""

from __future__ import annotations

import hmac
import re

from fastapi import Request, Response
from starlette.datastructures import ImmutableMultiDict

from memcat.server.console import sessions

Form = ImmutableMultiDict[str, str]

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self';"
        " frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",  # pages hold passages, which must not outlive their request
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_COOKIE = re.compile("[0-9a-f]{64}")


class Browser:
    def __init__(self, request: Request) -> None:
        self._headers = request.headers
        # Whoever fakes the proxy's header only makes their own cookie stricter.
        forwarded = request.headers.get("x-forwarded-proto", "").partition(",")[0].strip()
        self._is_secure = "https" in (request.scope["scheme"], forwarded)
        # With this prefix, no other host of the domain can plant the cookie.
        self._name = "__Host-memcat" if self._is_secure else "memcat"
        self._sent = request.cookies.get(self._name, "")
        self.cookie = self._sent if _COOKIE.fullmatch(self._sent) else sessions.new_cookie()

    @property
    def csrf_token(self) -> str:
        return sessions.csrf_token(self.cookie)

    def sent_own_form(self, form: Form) -> bool:
        """Whether the form came from one of the console's pages, in this browser."""
        given = form.get("csrf", "").encode("utf-8", "replace")
        return hmac.compare_digest(given, self.csrf_token.encode()) and self._is_same_origin()

    def protect(self, response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def keep_cookie(self, response: Response) -> Response:
        if self.cookie != self._sent:
            path = "/" if self._is_secure else "/console"
            response.set_cookie(
                self._name, self.cookie, path=path, secure=self._is_secure, httponly=True
            )
        return response

    def _is_same_origin(self) -> bool:
        if site := self._headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        origin = self._headers.get("origin")
        return origin is None or origin.partition("://")[2] == self._headers.get("host")


def browser_of(request: Request) -> Browser:
    if not hasattr(request.state, "browser"):
        request.state.browser = Browser(request)
    browser: Browser = request.state.browser
    return browser


async def read_form(request: Request) -> Form:
    async with request.form(max_files=0) as form:
        return ImmutableMultiDict((name, str(value)) for name, value in form.multi_items())
