"""memcat's own bearer tokens. Only their hashes are stored."""

from __future__ import annotations

import hashlib
import json
import secrets
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from memcat.model import UsageError, timestamp, well_formed
from memcat.policy.decide import Identity
from memcat.server.tables import tokens

PREFIX = "memcat_"
ROLES = ("member", "viewer", "officer", "admin", "enroll")
LONGEST_NAME = 256
_BY_DIGEST = select(tokens).where(tokens.c.digest.in_(bindparam("digests", expanding=True)))


@dataclass(frozen=True)
class Token:
    id: str
    identity: Identity
    created: float
    expires: float
    revoked: float | None = None

    @property
    def status(self) -> str:
        if self.revoked is not None:
            return "revoked"
        return "expired" if self.expires <= time.time() else "active"

    def describe(self) -> dict[str, Any]:
        times = {"created": timestamp(self.created), "expires": timestamp(self.expires)}
        return {"id": self.id, **self.identity._asdict(), **times, "status": self.status}


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def is_name(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name.strip()) <= LONGEST_NAME and name.isprintable()


def identity_of(
    user: str, teams: Sequence[str] | None, clients: Sequence[str] | None, role: str
) -> Identity:
    if role not in ROLES:
        raise UsageError(f"There is no role {role!r}.", f"The roles are {', '.join(ROLES)}.")
    return Identity(user, tuple(teams or ()), tuple(clients or ()), role)


def new_token(identity: Identity, days: float) -> Token:
    if not all(map(is_name, (identity.user, *identity.teams, *identity.clients))):
        raise UsageError(
            "A user, team or client name is empty, too long or not printable.",
            f"Give each 1 to {LONGEST_NAME} printable characters.",
        )
    now = time.time()
    return Token(f"tok-{secrets.token_hex(6)}", identity, now, now + days * 86400)


def issue(connection: Connection, token: Token) -> str:
    """Store a token and return its secret, which cannot be had again."""
    secret = PREFIX + secrets.token_hex(24)
    row = {"id": token.id, "created": token.created, "expires": token.expires}
    identity = json.dumps(token.identity._asdict())
    connection.execute(insert(tokens), {**row, "digest": digest_of(secret), "identity": identity})
    return secret


def revoke(connection: Connection, token_id: str) -> None:
    live = (tokens.c.id == token_id) & tokens.c.revoked.is_(None)
    connection.execute(update(tokens).where(live).values(revoked=time.time()))


def all_tokens(connection: Connection) -> list[Token]:
    return [_token(row) for row in connection.execute(select(tokens).order_by(tokens.c.created))]


def named(connection: Connection, id_or_secret: str) -> Token:
    either = (tokens.c.id == well_formed(id_or_secret)) | (
        tokens.c.digest == digest_of(id_or_secret)
    )
    if not (row := connection.execute(select(tokens).where(either)).first()):
        raise UsageError("There is no such token.", "`memcat token list` shows the ids.")
    return _token(row)


def by_digest(connection: Connection, digests: Collection[str]) -> dict[str, Token]:
    rows = connection.execute(_BY_DIGEST, {"digests": list(digests)})
    return {row.digest: _token(row) for row in rows}


def _token(row: Row[Any]) -> Token:
    who = json.loads(row.identity)
    identity = Identity(who["user"], tuple(who["teams"]), tuple(who["clients"]), who["role"])
    return Token(row.id, identity, row.created, row.expires, row.revoked)
