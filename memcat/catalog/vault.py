"""The data folder's keys: one signs receipts, one encrypts identifiers."""

from __future__ import annotations

import base64
import hmac
import json
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memcat.catalog.private import write_private
from memcat.model import UsageError

if TYPE_CHECKING:
    from cryptography.fernet import Fernet
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

KEY_BYTES = 32


class Vault:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def encrypt(self, value: Any) -> str:
        return self._cipher.encrypt(json.dumps(value).encode()).decode()

    def decrypt(self, token: str) -> Any:
        from cryptography.fernet import InvalidToken

        try:
            return json.loads(self._cipher.decrypt(token))
        except InvalidToken:
            raise UsageError(
                f"The key in {self.folder} does not open what memcat stored with it.",
                "Restore that folder from a backup.",
            ) from None

    def fingerprint(self, value: str) -> str:
        """A stable id for a name or a secret that, unlike a bare hash, cannot be guessed."""
        message = value.encode("utf-8", "surrogatepass")
        return hmac.digest(self._secret, message, "sha256").hex()[:16]

    def sign(self, document: Mapping[str, Any]) -> dict[str, Any]:
        """The document with a `signature` over all its other fields."""
        value = base64.b64encode(self._signing_key.sign(_signed_bytes(document))).decode()
        signature = {"algorithm": "ed25519", "key": self.public_key, "value": value}
        return {**document, "signature": signature}

    @property
    def public_key(self) -> str:
        return base64.b64encode(self._signing_key.public_key().public_bytes_raw()).decode()

    @cached_property
    def _signing_key(self) -> Ed25519PrivateKey:
        from cryptography.hazmat.primitives import serialization
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        key = Ed25519PrivateKey.from_private_bytes(self._key("signing.key"))
        pem = key.public_key().public_bytes(
            serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        write_private(self.folder / "signing.pub", pem, replace=False)
        return key

    @cached_property
    def _secret(self) -> bytes:
        return self._key("secret.key")

    @cached_property
    def _cipher(self) -> Fernet:
        from cryptography.fernet import Fernet

        # Derived, so that no fingerprint is ever made with the key that encrypts.
        return Fernet(base64.urlsafe_b64encode(hmac.digest(self._secret, b"\xff", "sha256")))

    def _key(self, name: str) -> bytes:
        path = self.folder / name
        write_private(path, os.urandom(KEY_BYTES), replace=False)
        key = path.read_bytes()
        if len(key) != KEY_BYTES:
            raise UsageError(f"The key {path} is damaged.", "Restore it from a backup.")
        return key


def is_signed_by(document: Mapping[str, Any], public_key: str) -> bool:
    """Check a document against a base64 or PEM public key, never the key that it carries."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    body = "".join(line for line in public_key.splitlines() if not line.startswith("-----"))
    try:
        raw = base64.b64decode(body)[-KEY_BYTES:]  # PEM puts a fixed header before the key
        signature = document["signature"]
        value = base64.b64decode(signature["value"])
        Ed25519PublicKey.from_public_bytes(raw).verify(value, _signed_bytes(document))
        return bool(
            signature["algorithm"] == "ed25519" and base64.b64decode(signature["key"]) == raw
        )
    except (InvalidSignature, KeyError, TypeError, ValueError):
        return False


def _signed_bytes(document: Mapping[str, Any]) -> bytes:
    body = {name: value for name, value in document.items() if name != "signature"}
    return json.dumps(body, sort_keys=True, separators=(",", ":")).encode()
