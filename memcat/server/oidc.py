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
from memcat.server.errors import ApiError
from memcat.server.settings import OidcSettings
from memcat.server.tokens import is_name

# No HMAC: with it, anyone could sign with the published key.
_ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ROLES = ("admin", "officer", "viewer")  # strongest first
_KEEP_SECONDS = 300
_STALE_SECONDS = 3600  # how long the keys outlast a provider that is down
_RETRY_SECONDS = 2  # unknown key ids must not turn into a flood of fetches
_LEEWAY_SECONDS = 30

log = logging.getLogger(__name__)


class Oidc:
    def __init__(self, settings: OidcSettings) -> None:
        _require_tls(settings.jwks_url or settings.issuer)
        self._settings = settings
        self._keys: dict[str | None, dict[str, Any]] = {}
        self._fetched = self._tried = float("-inf")
        self._fetching = asyncio.Lock()

    async def identify(self, token: str) -> Identity | None:
        settings = self._settings
        try:
            header = jwt.get_unverified_header(token)
            algorithm = header.get("alg")
            if algorithm not in (*_ALGORITHMS, "EdDSA"):
                return None
            key = await self._key(header.get("kid"))
            if not key or key.get("alg", algorithm) != algorithm:
                return None
            claims = jwt.decode(
                token,
                jwt.PyJWK(key, algorithm).key,
                algorithms=[algorithm],
                audience=settings.audience,
                issuer=settings.issuer,
                leeway=_LEEWAY_SECONDS,
                options={"require": ["exp", "iss", "aud"]},
            )
        except (jwt.PyJWTError, TypeError, ValueError):
            return None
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
            message = "The identity provider's keys cannot be fetched. Try again shortly."
            raise ApiError(503, "unavailable", message, headers={"Retry-After": "2"})
        return self._keys.get(key_id)

    async def _fetch(self) -> None:
        discovery = self._settings.issuer.rstrip("/") + "/.well-known/openid-configuration"
        try:
            async with httpx.AsyncClient(timeout=5) as client:
                url = self._settings.jwks_url or (await client.get(discovery)).json()["jwks_uri"]
                _require_tls(url)
                published = (await client.get(url)).raise_for_status().json()["keys"]
            keys = [key for key in published if key.get("use", "sig") == "sig"]
            self._keys = {key.get("kid"): key for key in keys}
            if len(keys) == 1:
                self._keys[None] = keys[0]
            self._fetched = time.monotonic()
        except (httpx.HTTPError, UsageError, AttributeError, KeyError, TypeError, ValueError):
            log.exception("oidc-keys-unavailable")
        self._tried = time.monotonic()


def _names(claim: Any) -> tuple[Any, ...]:
    if claim is None:
        return ()
    return tuple(claim) if isinstance(claim, list) else (claim,)


def _require_tls(url: str) -> None:
    parts = urlsplit(url)
    local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "::1", "localhost")
    if parts.scheme != "https" and not local:
        raise UsageError(
            f"The identity provider's address {url} is not https.",
            "Anyone on the way could swap its keys, so give an https address.",
        )
