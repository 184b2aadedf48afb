"""A client for vendors' JSON APIs.

Its errors quote no header, path or reply, since those may hold the key or the person.
"""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from memcat.records import SourceError
from memcat.sources.pacing import (
    ATTEMPTS_WHEN_DOWN,
    ATTEMPTS_WHEN_THROTTLED,
    LONGEST_WAIT,
    RateLimit,
    retry_delay,
)

if TYPE_CHECKING:
    import ssl

    import httpx

_PASSING = frozenset({408, 409, 500, 502, 503, 504})
_LATER = "Run again later."
_CHECK_ADDRESS = "Check `endpoint_url` in the policy file and the network, then run again."


class HttpError(SourceError):
    """A reply that was not a success."""

    def __init__(self, vendor: str, call: str, status: int) -> None:
        self.status = status
        answer = f"HTTP {status} to {call}"
        if status in (401, 403):
            step = "Check that the key is current and may read and delete, then run again."
            super().__init__("refused", f"{vendor} refused the key ({answer}).", step)
        elif status == 429:
            super().__init__("throttled", f"{vendor} limits requests ({answer}).", _LATER, True)
        elif status >= 500 or status in _PASSING:
            super().__init__("unavailable", f"{vendor} failed ({answer}).", _LATER, True)
        elif status < 400:
            reason = f"{vendor} redirected ({answer}), and the key goes to no other address."
            super().__init__("redirected", reason, _CHECK_ADDRESS)
        else:
            step = "Check `endpoint_url` in the policy file, and that the account has this API."
            super().__init__("rejected", f"{vendor} rejected a request ({answer}).", step)


def trusted_authorities() -> ssl.SSLContext:
    """The system's, among which a company installs its own, and the usual public ones."""
    import ssl

    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(os.getenv("SSL_CERT_FILE") or certifi.where())
    return context


def is_untrusted(error: BaseException | None) -> bool:
    """Whether a certificate was refused. Each system words that in its own way and language."""
    import ssl

    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def public_address(url: str) -> str:
    """The URL without the parts that may hold a key, to name a store by."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        step = "Set `endpoint_url` in the policy file to an address like https://api.example.com."
        raise SourceError("misconfigured", "The endpoint is not an HTTP address.", step)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def _segment(identifier: str) -> str:
    # These would address the parent, and a delete there takes everybody's data.
    if identifier.strip() in ("", ".", "..", "*"):
        reason = f"The id {identifier!r} cannot be addressed without reaching other records."
        raise SourceError("unsafe-id", reason, "Remove that record in the vendor's console.")
    return quote(identifier, safe="", errors="surrogatepass")


class HttpClient:
    """Paced, retried requests to one address. Thread-safe.

    `authorization` is that header's value, or a function that renews a token that expires.
    """

    def __init__(
        self,
        vendor: str,
        base_url: str,
        authorization: str | Callable[[], str],
        *,
        requests_per_second: float,
        timeout: float,
    ) -> None:
        if not (
            callable(authorization) or (authorization.isascii() and authorization.isprintable())
        ):
            reason = f"The key for {vendor} holds characters that no key has."
            raise SourceError("refused", reason, "Copy the key again, without line breaks.")
        self.vendor = vendor
        self.address = public_address(base_url)
        self._authorization = authorization
        self._limit = RateLimit(requests_per_second)
        self._timeout = timeout
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()

    def call(
        self,
        route: str,
        *ids: str,
        params: Mapping[str, Any] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        absent: Collection[int] = (),
    ) -> Any:
        """Send a route such as "GET users/{}", with `ids` quoted into it, and return the JSON.

        Returns None for a status in `absent`. Calls are retried, so they must be repeatable.
        """
        content = self.content(
            route, *ids, params=params, body=body, headers=headers, absent=absent
        )
        if content is None:
            return None
        try:
            return json.loads(content) if content.strip() or not route.startswith("DELETE") else {}
        except (ValueError, RecursionError):
            raise self.malformed(route) from None

    def content(
        self,
        route: str,
        *ids: str,
        params: Mapping[str, Any] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        absent: Collection[int] = (),
    ) -> bytes | None:
        """As `call`, but the reply's bytes."""
        method, template = route.split(" ")
        key = self._authorization() if callable(self._authorization) else self._authorization
        request = self._connections().build_request(
            method,
            f"{self.address}/{template.format(*map(_segment, ids))}",
            params={name: value for name, value in (params or {}).items() if value is not None},
            content=None if body is None else json.dumps(body),
            headers={"Authorization": key, "Content-Type": "application/json", **(headers or {})},
        )
        status, content = self._send(request, route)
        if status in absent:
            return None
        if not 200 <= status < 300:
            raise HttpError(self.vendor, route, status)
        return content

    def malformed(self, route: str) -> SourceError:
        reason = f"The reply to {route} is not what {self.vendor} documents."
        return SourceError("malformed", reason, _CHECK_ADDRESS)

    def close(self) -> None:
        with self._lock:
            if self._client:
                self._client.close()
            self._client = None

    def _connections(self) -> httpx.Client:
        import httpx

        with self._lock:
            if self._client is None:
                self._client = httpx.Client(
                    headers={"User-Agent": "memcat"},
                    timeout=self._timeout,
                    follow_redirects=False,
                    verify=trusted_authorities(),
                )
            return self._client

    def _send(self, request: httpx.Request, route: str) -> tuple[int, bytes]:
        import httpx

        attempt = 0
        while True:
            attempt += 1
            self._limit.wait()
            try:
                response, content = self._receive(request)
            except httpx.HTTPError as error:
                slow = isinstance(error, httpx.TimeoutException)
                if attempt >= (2 if slow else ATTEMPTS_WHEN_DOWN):
                    raise self._unreachable(error, route, slow) from None
                time.sleep(retry_delay(attempt))
                continue
            status, asked = response.status_code, response.headers.get("Retry-After")
            self._spare_quota(response.headers)
            if status != 429 and status not in _PASSING:
                return status, content
            allowed = ATTEMPTS_WHEN_THROTTLED if status == 429 else ATTEMPTS_WHEN_DOWN
            delay = retry_delay(attempt, asked)
            if attempt >= allowed or delay > LONGEST_WAIT:
                return status, content
            self._limit.pause(delay)

    def _receive(self, request: httpx.Request) -> tuple[httpx.Response, bytes]:
        import httpx

        # httpx times each read, so a reply that trickles in would never time out.
        deadline = time.monotonic() + 4 * self._timeout
        response = self._connections().send(request, stream=True)
        try:
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply never ended")
            return response, bytes(content)
        finally:
            response.close()

    def _spare_quota(self, headers: httpx.Headers) -> None:
        """Wait for the next window once the vendor says that this one is used up."""
        reset = headers.get("X-RateLimit-Reset", "")
        if headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
            seconds = int(reset) - time.time() if int(reset) > 1e9 else int(reset)
            self._limit.pause(min(seconds, LONGEST_WAIT))

    def _unreachable(self, error: Exception, route: str, slow: bool) -> SourceError:
        if slow:
            reason = f"{self.vendor} timed out on {route} after {self._timeout:g} s."
            return SourceError("timeout", reason, "Run again, or raise `timeout_seconds`.", True)
        cause = "its certificate is not trusted" if is_untrusted(error) else "no connection"
        reason = f"{self.vendor} could not be reached at {self.address}: {cause}."
        return SourceError("unreachable", reason, _CHECK_ADDRESS, True)


def paged(fetch: Callable[[Any], tuple[list[Any], Any]]) -> Iterator[Any]:
    """Every item of a listing. `fetch(token)` returns a page and the next token, if any.

    Only a missing token ends it: an empty page does not.
    """
    token, seen = None, set()
    while True:
        items, token = fetch(token)
        yield from items
        if not token:
            return
        if token in seen:
            raise SourceError("malformed", "The vendor's listing goes in circles.", _LATER, True)
        seen.add(token)
