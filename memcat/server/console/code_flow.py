"""OpenID Connect's code flow with PKCE.

An attempt's secrets derive from the browser's cookie, so nothing is stored, any replica can finish
it, and no other browser can.
"""

from __future__ import annotations

from typing import Any

from cryptography.fernet import InvalidToken
from fastapi import Request

from memcat.server import address, oidc
from memcat.server.console import sessions
from memcat.server.console.browser import browser_of
from memcat.server.console.rendering import HOME
from memcat.server.errors import ApiError
from memcat.server.replica import Server

CALLBACK = "/sign-in/callback"
_ATTEMPT_SECONDS = 600


def is_offered(server: Server) -> bool:
    return bool(server.settings.oidc and server.settings.oidc.client_id)


class CodeFlow:
    def __init__(self, request: Request) -> None:
        server: Server = request.app.state.server
        if not (server.oidc and server.settings.oidc and is_offered(server)):
            raise ApiError(404, "not-found", "This server has no sign-in by redirect.")
        self._provider, self._settings = server.oidc, server.settings.oidc
        self._callback = address.own_origin(server.settings, request.scope) + HOME + CALLBACK
        self._cookie = browser_of(request).cookie
        self._states = sessions.cipher(self._cookie, b"state")

    async def start(self, next_page: str) -> str:
        """Where to send the browser."""
        state = self._states.encrypt(next_page.encode()).decode()
        endpoint = await self._provider.endpoint("authorization_endpoint")
        verifier, nonce = self._secrets(state)
        async with self._client() as client:
            url, _ = client.create_authorization_url(endpoint, state, verifier, nonce=nonce)
        return str(url)

    async def finish(self, state: str, code: str) -> tuple[str, str]:
        """The ID token, and the page that was asked for. Raises a 401 whose code says why not."""
        from authlib.common.errors import AuthlibBaseError
        from httpx2 import HTTPError

        try:
            next_page = self._states.decrypt(state, _ATTEMPT_SECONDS).decode()
        except (InvalidToken, ValueError):
            message = "This sign-in took too long, or did not start in this browser. Try again."
            raise ApiError(401, "wrong-state", message) from None
        if not code:
            raise ApiError(401, "no-code", "The identity provider did not sign you in.")
        endpoint = await self._provider.endpoint("token_endpoint")
        verifier, nonce = self._secrets(state)
        try:
            async with self._client() as client:
                tokens = await client.fetch_token(
                    endpoint, grant_type="authorization_code", code=code, code_verifier=verifier
                )
        except AuthlibBaseError:
            message = "The identity provider did not accept this sign-in's code. Try again."
            raise ApiError(401, "refused-code", message) from None
        except (HTTPError, ValueError):
            raise oidc.unavailable() from None
        id_token = str(tokens.get("id_token"))
        if not await self._provider.answers(id_token, nonce):
            message = "The identity provider's token has expired, or is not for this sign-in."
            raise ApiError(401, "wrong-id-token", message)
        return id_token, next_page

    def _secrets(self, state: str) -> tuple[str, str]:
        """The PKCE verifier and the nonce."""
        return (
            sessions.derive(self._cookie, f"verifier {state}".encode()).hex(),
            sessions.derive(self._cookie, f"nonce {state}".encode()).hex(),
        )

    def _client(self) -> Any:
        from authlib.integrations.httpx_client import AsyncOAuth2Client

        return AsyncOAuth2Client(
            self._settings.client_id,
            self._settings.client_secret,
            scope=self._settings.scope,
            redirect_uri=self._callback,
            code_challenge_method="S256",
            timeout=10,
        )
