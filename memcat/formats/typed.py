"""Files that people write for memcat, however their editor saved them."""

from __future__ import annotations

from pathlib import Path

from memcat.formats.limits import Unreadable
from memcat.formats.segment import decode
from memcat.formats.wrappers import unwrapped
from memcat.model import UsageError, well_formed


def read_typed_file(path: Path, what: str) -> str:
    try:
        return typed_text(path.read_bytes(), f"{what} {path}")
    except OSError as error:
        message = f"The {what} {path} cannot be read: {error.strerror}."
        raise UsageError(message, "Check the path and its permissions.") from None


def typed_text(data: bytes, what: str) -> str:
    """UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark; lines end in a newline."""
    try:
        with unwrapped(data) as plain:
            text = well_formed(decode(b"".join(plain.chunks)))
            is_text = plain.editable and "\0" not in text
    except Unreadable:
        is_text = False
    if not is_text:
        raise UsageError(f"The {what} is not a text file.", "Save it as UTF-8 text or CSV.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
