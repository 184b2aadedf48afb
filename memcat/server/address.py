"""The server's own address, and how an MCP client finds out from it where to sign in."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Request
from starlette.requests import HTTPConnection
from starlette.types import Scope

from memcat.server.errors import ApiError
from memcat.server.settings import Settings

LOOPBACK = ("127.0.0.1", "::1", "localhost")
METADATA = "/.well-known/oauth-protected-resource"  # RFC 9728
MCP = "/mcp"

router = APIRouter(tags=["server"])


def own_origin(settings: Settings, scope: Scope) -> str:
    """The public address, or else the one that this request used."""
    url = HTTPConnection(scope).url
    return settings.public_url or f"{url.scheme}://{url.netloc}"


def is_mcp(scope: Scope) -> bool:
    return bool(scope["path"].rstrip("/") == MCP)


def has_foreign_origin(settings: Settings, scope: Scope) -> bool:
    """Whether another site's page sent this request. Programs send no Origin."""
    connection = HTTPConnection(scope)
    if "origin" not in connection.headers:
        return False
    # A site that points its own name at this server sets Host and Origin alike.
    is_known = settings.public_url or connection.url.hostname in LOOPBACK
    return not is_known or connection.headers["origin"] != own_origin(settings, scope)


def challenge(settings: Settings, scope: Scope) -> dict[str, str]:
    """The header of a 401."""
    value = 'Bearer realm="memcat"'
    if settings.oidc:
        metadata = own_origin(settings, scope) + METADATA + (MCP if is_mcp(scope) else "")
        value += f', resource_metadata="{metadata}"'
    return {"WWW-Authenticate": value}


@router.get(METADATA, openapi_extra={"security": []})
@router.get(METADATA + MCP, include_in_schema=False)
async def protected_resource(request: Request) -> dict[str, Any]:
    """Which identity provider's tokens this server takes."""
    settings: Settings = request.app.state.server.settings
    if not settings.oidc:
        raise ApiError(404, "not-found", "This server takes only its own tokens.")
    return {
        "resource": own_origin(settings, request.scope) + request.url.path.removeprefix(METADATA),
        "resource_name": "memcat",
        "authorization_servers": [settings.oidc.issuer],
        "bearer_methods_supported": ["header"],
    }
