"""Checks who signed one machine's receipt."""

from __future__ import annotations

from pathlib import Path

from memcat.catalog.vault import Vault, is_signed_by
from memcat.formats.typed import read_typed_file
from memcat.receipts.model import FORMAT, Receipt


def read_public_key(given: str) -> str:
    """`given` is the key itself, or its file."""
    if Path(given[:250]).exists() or not given.endswith("="):
        return read_typed_file(Path(given), "key")
    return given


def signature_faults(receipt: Receipt, vault: Vault, public_key: str | None = None) -> list[str]:
    """Each reason not to trust it. Without a key, the signer must be this data folder."""
    if not public_key and not (vault.folder / "signing.key").exists():
        return ["This machine did not sign it. Give --key the signer's keys/signing.pub."]
    if is_signed_by(receipt, public_key or vault.public_key):
        return [] if receipt["format"] == FORMAT else ["A newer memcat wrote it. Upgrade memcat."]
    signature = receipt.get("signature")
    if isinstance(signature, dict) and is_signed_by(receipt, str(signature.get("key"))):
        return ["Another key signed it. If that is expected, give --key the signer's signing.pub."]
    return ["It was changed after it was signed."]
