"""Calls memcat's server over HTTPS, or over plain HTTP on this machine only."""

from __future__ import annotations

import ipaddress
import json
import ssl
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from memcat.model import UsageError
from memcat.records import SourceError
from memcat.sources.http import is_untrusted, public_address, trusted_authorities
from memcat.sources.pacing import LONGEST_WAIT, retry_delay

_ATTEMPTS = 3
_TIMEOUT = httpx.Timeout(120, connect=10)
_CHECK = "Check the address and the network, then try again."


class Rejected(UsageError):
    """The server understood, and said no."""

    def __init__(self, error: Mapping[str, Any], status: int) -> None:
        super().__init__(f"The server refused: {str(error.get('message'))[:500]}")
        self.code, self.facts, self.status = str(error.get("code")), error, status


class Reply(NamedTuple):
    content: Any
    is_replay: bool  # the server had acted on the same write before


def server_address(url: str) -> str:
    try:
        address = public_address(url)
    except SourceError:
        message = "The server's address is not a URL."
        raise UsageError(message, "Write it as https://memcat.example.com.") from None
    parts = urlsplit(address)
    if parts.scheme == "http" and not _is_loopback(parts.hostname or ""):
        raise UsageError(
            "Tokens and passages would travel unencrypted over http.",
            "Use an https address. --ca-file names a company's own certificate authority.",
        )
    return address


class Transport:
    def __init__(self, url: str, token: str | None = None, ca_file: str | None = None) -> None:
        self.address = server_address(url)
        if token and not (token.isascii() and token.isprintable()):
            raise UsageError("The token holds characters that no token has.", "Copy it again.")
        headers = {"Content-Type": "application/json", "User-Agent": "memcat"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        is_local = _is_loopback(urlsplit(self.address).hostname or "")
        self._client = httpx.Client(
            headers=headers,
            timeout=_TIMEOUT,
            verify=_trust(ca_file) if self.address.startswith("https") else False,
            trust_env=not is_local,  # a proxy cannot reach this machine's loopback
        )

    def send(
        self, method: str, path: str, body: Callable[[], Any] = lambda: None, **params: Any
    ) -> Any:
        return self.exchange(method, path, body, params).content

    def exchange(
        self, method: str, path: str, body: Callable[[], Any], params: Mapping[str, Any]
    ) -> Reply:
        """`body` is called for each attempt. Only a call that was not acted on is repeated."""
        given = {name: value for name, value in params.items() if value is not None}
        for attempt in range(1, _ATTEMPTS + 1):
            content = None if (value := body()) is None else json.dumps(value)
            try:
                url = self.address + path
                response = self._client.request(method, url, content=content, params=given)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise self._unreachable(error) from None
            delay = retry_delay(attempt, response.headers.get("Retry-After"))
            if response.status_code != 429 or attempt == _ATTEMPTS or delay > LONGEST_WAIT:
                break
            time.sleep(delay)
        return Reply(self._read(response), "Idempotent-Replayed" in response.headers)

    def close(self) -> None:
        self._client.close()

    def _read(self, response: httpx.Response) -> Any:
        status = response.status_code
        if status == 429 or status >= 500:
            reason = f"The server at {self.address} is busy or failing (HTTP {status})."
            raise SourceError("unavailable", reason, "Try again later.", True)
        try:
            content = response.json()
            if status >= 300:
                raise Rejected(content["error"], status)
        except (ValueError, KeyError, TypeError, AttributeError):
            reason = f"{self.address} does not answer like a memcat server (HTTP {status})."
            raise SourceError("malformed", reason, _CHECK, True) from None
        return content

    def _unreachable(self, error: Exception) -> SourceError:
        cause, step = "no connection", _CHECK
        if isinstance(error, httpx.TimeoutException):
            cause = "it timed out"
        elif is_untrusted(error):
            cause, step = "its certificate is not trusted", "Name its authority with --ca-file."
        reason = f"The server at {self.address} could not be reached: {cause}."
        return SourceError("unreachable", reason, step, True)


def _trust(ca_file: str | None) -> ssl.SSLContext:
    context = trusted_authorities()
    try:
        if ca_file:
            context.load_verify_locations(ca_file)
    except OSError:
        message = f"{ca_file} cannot be read as a certificate."
        raise UsageError(message, "Give --ca-file a PEM file.") from None
    return context


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
