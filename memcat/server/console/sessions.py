"""A session stands for the token that opened it, so it ends when that expires or is revoked."""

from __future__ import annotations

import base64
import hmac
import secrets
import time

from cryptography.fernet import Fernet
from sqlalchemy import ColumnElement, delete, insert, select, update

from memcat.server.console.tables import sessions
from memcat.server.database import Database
from memcat.server.tokens import digest_of

IDLE_SECONDS = 3600
LONGEST_SECONDS = 12 * 3600
_TOUCH_SECONDS = 60  # so that most pages write nothing here


def new_cookie() -> str:
    return secrets.token_hex(32)


def csrf_token(cookie: str) -> str:
    return derive(cookie, b"csrf").hex()


def start(database: Database, token: str) -> str:
    """Returns a new cookie, so that one planted before the sign-in is worth nothing."""
    cookie, now = new_cookie(), time.time()
    sealed = cipher(cookie).encrypt(token.encode()).decode()
    row = {"digest": digest_of(cookie), "sealed": sealed, "created": now, "used": now}
    with database.write() as connection:
        connection.execute(insert(sessions), row)
    return cookie


def token_of(database: Database, cookie: str) -> str:
    """Empty unless the cookie has a live session."""
    this = sessions.c.digest == digest_of(cookie)
    with database.read() as connection:
        session = connection.execute(select(sessions).where(this, ~_is_stale())).first()
    if not session:
        return ""
    if session.used < time.time() - _TOUCH_SECONDS:
        with database.write() as connection:
            connection.execute(update(sessions).where(this).values(used=time.time()))
    return cipher(cookie).decrypt(session.sealed).decode()


def end(database: Database, cookie: str) -> None:
    with database.write() as connection:
        connection.execute(delete(sessions).where(sessions.c.digest == digest_of(cookie)))


def drop_stale(database: Database) -> None:
    with database.write() as connection:
        connection.execute(delete(sessions).where(_is_stale()))


def _is_stale() -> ColumnElement[bool]:
    now = time.time()
    return (sessions.c.used < now - IDLE_SECONDS) | (sessions.c.created < now - LONGEST_SECONDS)


def derive(cookie: str, purpose: bytes) -> bytes:
    return hmac.digest(cookie.encode(), purpose, "sha256")


def cipher(cookie: str, purpose: bytes = b"token") -> Fernet:
    return Fernet(base64.urlsafe_b64encode(derive(cookie, purpose)))
