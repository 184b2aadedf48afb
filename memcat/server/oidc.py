"""A company's own OIDC tokens, checked against its published keys."""

from __future__ import annotations

import asyncio
import logging
import time
from typing import Any
from urllib.parse import urlsplit

import httpx
import jwt

from memcat.model import UsageError
from memcat.policy.decide import Identity
from memcat.server.address import LOOPBACK
from memcat.server.errors import ApiError
from memcat.server.settings import OidcSettings
from memcat.server.tokens import is_name
from memcat.sources.http import trusted_authorities

# No HMAC: with it, anyone could sign with the published key.
_ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ROLES = ("admin", "officer", "viewer")  # strongest first
_KEEP_SECONDS = 300
_STALE_SECONDS = 3600  # how long the keys outlast a provider that is down
_RETRY_SECONDS = 2  # unknown key ids must not turn into a flood of fetches
_LEEWAY_SECONDS = 30
_BAD_ANSWERS = (httpx.HTTPError, UsageError, AttributeError, KeyError, TypeError, ValueError)

log = logging.getLogger(__name__)


class Oidc:
    def __init__(self, settings: OidcSettings) -> None:
        _require_tls(settings.jwks_url or settings.issuer)
        self._settings = settings
        self._keys: dict[str | None, dict[str, Any]] = {}
        self._fetched = self._tried = float("-inf")
        self._fetching = asyncio.Lock()

    async def identify(self, token: str, *, in_session: bool = False) -> Identity | None:
        """An ID token is meant for the console alone, so it counts only `in_session`."""
        audiences = [self._settings.audience]
        if in_session and self._settings.client_id:
            audiences.append(self._settings.client_id)
        claims = await self._claims(token, audiences)
        return self._identity(claims) if claims else None

    async def answers(self, id_token: str, nonce: str) -> bool:
        """Whether the provider made this ID token for the console's sign-in with this nonce."""
        client = self._settings.client_id or ""
        claims = await self._claims(id_token, [client]) or {}
        return bool(claims.get("nonce") == nonce and claims.get("azp", client) == client)

    async def endpoint(self, name: str) -> str:
        """An address from the provider's discovery document, such as `token_endpoint`."""
        try:
            async with _client() as client:
                return await self._discover(client, name)
        except _BAD_ANSWERS:
            log.exception("oidc-discovery-unavailable")
            raise unavailable() from None

    async def _claims(self, token: str, audiences: list[str]) -> dict[str, Any] | None:
        try:
            header = jwt.get_unverified_header(token)
            algorithm = header.get("alg")
            if algorithm not in (*_ALGORITHMS, "EdDSA"):
                return None
            key = await self._key(header.get("kid"))
            if not key or key.get("alg", algorithm) != algorithm:
                return None
            return jwt.decode(
                token,
                jwt.PyJWK(key, algorithm).key,
                algorithms=[algorithm],
                audience=audiences,
                issuer=self._settings.issuer,
                leeway=_LEEWAY_SECONDS,
                options={"require": ["exp", "iss", "aud"]},
            )
        except (jwt.PyJWTError, TypeError, ValueError):
            return None

    def _identity(self, claims: dict[str, Any]) -> Identity | None:
        settings = self._settings
        user = claims.get(settings.user_claim, "")
        teams, clients, roles = (
            _names(claims.get(claim))
            for claim in (settings.teams_claim, settings.clients_claim, settings.role_claim)
        )
        unverified = settings.user_claim == "email" and claims.get("email_verified") is False
        if unverified or not all(map(is_name, (user, *teams, *clients))):
            return None
        return Identity(user, teams, clients, next((r for r in _ROLES if r in roles), "member"))

    async def _key(self, key_id: str | None) -> dict[str, Any] | None:
        if key_id not in self._keys or time.monotonic() > self._fetched + _KEEP_SECONDS:
            async with self._fetching:
                if time.monotonic() > self._tried + _RETRY_SECONDS:
                    await self._fetch()
        if time.monotonic() > self._fetched + _STALE_SECONDS:
            raise unavailable()
        return self._keys.get(key_id)

    async def _fetch(self) -> None:
        try:
            async with _client() as client:
                url = self._settings.jwks_url or await self._discover(client, "jwks_uri")
                published = (await client.get(url)).raise_for_status().json()["keys"]
            keys = [key for key in published if key.get("use", "sig") == "sig"]
            self._keys = {key.get("kid"): key for key in keys}
            if len(keys) == 1:
                self._keys[None] = keys[0]
            self._fetched = time.monotonic()
        except _BAD_ANSWERS:
            log.exception("oidc-keys-unavailable")
        self._tried = time.monotonic()

    async def _discover(self, client: httpx.AsyncClient, name: str) -> str:
        document = self._settings.issuer.rstrip("/") + "/.well-known/openid-configuration"
        _require_tls(document)
        url: str = (await client.get(document)).json()[name]
        _require_tls(url)
        return url


def unavailable() -> ApiError:
    message = "The identity provider cannot be reached. Try again shortly."
    return ApiError(503, "unavailable", message, headers={"Retry-After": "2"})


def _names(claim: Any) -> tuple[Any, ...]:
    if claim is None:
        return ()
    return tuple(claim) if isinstance(claim, list) else (claim,)


def _require_tls(url: str) -> None:
    parts = urlsplit(url)
    local = parts.scheme == "http" and parts.hostname in LOOPBACK
    if parts.scheme != "https" and not local:
        raise UsageError(
            f"The identity provider's address {url} is not https.",
            "Anyone on the way could swap its keys, so give an https address.",
        )


def _client() -> httpx.AsyncClient:
    return httpx.AsyncClient(timeout=5, verify=trusted_authorities())
