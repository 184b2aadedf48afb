"""What `memcat serve` can be told."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class OidcSettings:
    issuer: str
    audience: str
    jwks_url: str | None = None  # found through the issuer's discovery document by default
    user_claim: str = "sub"
    teams_claim: str = "groups"
    clients_claim: str = "memcat_clients"
    role_claim: str = "memcat_role"
    client_id: str | None = None  # the console's, which lets people sign in by redirect
    client_secret: str | None = field(default=None, repr=False)
    scope: str = "openid profile email"


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8750
    max_body: int = 2**20  # bytes
    rate_limit: float = 200  # requests a second from one caller to one replica; 0 for no limit
    oidc: OidcSettings | None = None
    tls_cert: str | None = None
    tls_key: str | None = None
    public_url: str | None = None  # scheme and host, as browsers see them
