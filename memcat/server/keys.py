"""The server's keys. They live in the database, so every replica has the same ones."""

from __future__ import annotations

import base64
import hashlib
import os
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from memcat.catalog.vault import KEY_BYTES, Vault
from memcat.model import UsageError
from memcat.server.database import Database
from memcat.server.tables import settings

KEY_VARIABLE = "MEMCAT_SERVER_KEY"
_SHORTEST = 32
_PLAIN, _WRAPPED = "plain:", "wrapped:"
_NAMES = ("secret.key", "signing.key")


class ServerVault(Vault):
    """With a wrapping key, a copy of the database alone opens no identifier and signs nothing."""

    def __init__(self, folder: Path, database: Database, wrapping_key: str = "") -> None:
        super().__init__(folder)
        if 0 < len(wrapping_key) < _SHORTEST:
            raise UsageError(
                f"{KEY_VARIABLE} is shorter than {_SHORTEST} characters.",
                "Make one with: openssl rand -hex 32",
            )
        derived = base64.urlsafe_b64encode(hashlib.sha256(wrapping_key.encode()).digest())
        self._wrapper = Fernet(derived) if wrapping_key else None
        self._database = database
        self._keys = {name: self._load(name) for name in _NAMES}

    @property
    def is_wrapped(self) -> bool:
        return self._wrapper is not None

    def _key(self, name: str) -> bytes:
        return self._keys[name]

    def _load(self, name: str) -> bytes:
        database = self._database
        with database.read() as connection:
            stored = database.setting(connection, name)
        if stored is None:
            with database.write() as connection:  # the first replica to start wins
                fresh = {"name": name, "value": self._wrap(os.urandom(KEY_BYTES))}
                connection.execute(database.insert(settings).on_conflict_do_nothing(), fresh)
            return self._load(name)
        if stored.startswith(_WRAPPED):
            return self._unwrap(stored)
        key = bytes.fromhex(stored.removeprefix(_PLAIN))
        if self._wrapper:
            with database.write() as connection:
                database.set_setting(connection, name, self._wrap(key))
        return key

    def _wrap(self, key: bytes) -> str:
        if self._wrapper:
            return _WRAPPED + self._wrapper.encrypt(key).decode()
        return _PLAIN + key.hex()

    def _unwrap(self, stored: str) -> bytes:
        try:
            if self._wrapper:
                return self._wrapper.decrypt(stored.removeprefix(_WRAPPED))
        except InvalidToken:
            pass
        raise UsageError(
            f"The keys in {self._database} are locked, and {KEY_VARIABLE} does not open them.",
            "Set it to the value that the other replicas have.",
        )
