"""Files and folders whose content iCloud or OneDrive keeps. Reading one would download it."""

from __future__ import annotations

import os
from pathlib import Path

from memcat import system
from memcat.records import SourceError


def is_placeholder(path: str, status: os.stat_result) -> bool:
    # Before macOS 14, `.NAME.icloud` stood in for NAME, and copies of such homes still have it.
    is_stub = path.endswith(".icloud") and os.path.basename(path).startswith(".")
    return is_stub or system.current.is_placeholder(status)


def placeholder_error() -> SourceError:
    reason = "It is a placeholder whose content lies in iCloud or OneDrive, so it was not searched."
    step = "Download it (Download Now, or Always keep on this device), and run again."
    return SourceError("placeholder", reason, step, retryable=True)


def refuse_placeholder(path: Path) -> None:
    if os.path.exists(path) and is_placeholder(str(path), path.stat()):
        raise placeholder_error()
