"""Files that people write for memcat, however their editor saved them."""

from __future__ import annotations

from pathlib import Path

from memcat.model import UsageError

# Left to choose among all encodings, the library misreads a file of one or two names.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_WIDE = ["utf_16", "utf_32", "utf_16_be", "utf_16_le"]  # these alone hold zero bytes
_ANY_MESS = 10.0  # a list of foreign names is not prose, and must not be refused as noise


def read_typed_file(path: Path, what: str) -> str:
    try:
        return typed_text(path.read_bytes(), f"{what} {path}")
    except OSError as error:
        message = f"The {what} {path} cannot be read: {error.strerror}."
        raise UsageError(message, "Check the path and its permissions.") from None


def typed_text(data: bytes, what: str) -> str:
    """UTF-8, Windows-1252 or UTF-16; lines end in a newline."""
    from charset_normalizer import from_bytes

    reading = from_bytes(
        data,
        cp_isolation=_WIDE if 0 in data else _ENCODINGS,
        threshold=_ANY_MESS,
        preemptive_behaviour=False,
    ).best()
    if reading is None or "\0" in str(reading):
        raise UsageError(f"The {what} is not a text file.", "Save it as UTF-8 text or CSV.")
    return str(reading).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
