"""What `memcat serve` can be told."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class OidcSettings:
    issuer: str
    audience: str
    jwks_url: str | None = None  # found through the issuer's discovery document by default
    user_claim: str = "sub"
    teams_claim: str = "groups"
    clients_claim: str = "memcat_clients"
    role_claim: str = "memcat_role"


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8750
    max_body: int = 2**20  # bytes
    rate_limit: float = 200  # requests a second from one caller to one replica; 0 for no limit
    oidc: OidcSettings | None = None
    tls_cert: str | None = None
    tls_key: str | None = None
