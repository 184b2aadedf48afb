from __future__ import annotations

from dataclasses import dataclass


@dataclass(kw_only=True)
class Options:
    address: str  # host:port
    namespace: str | None = None  # all by default; Temporal Cloud needs one
    api_key_env: str | None = None
    tls: bool | None = None  # by default on with a key or a certificate
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    timeout_seconds: float = 30
    wait_seconds: float = 60  # a run that has just closed takes half a minute to go
