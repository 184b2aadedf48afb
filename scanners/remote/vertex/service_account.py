"""Signs in to Google with a service account's key."""

from __future__ import annotations

import threading
from functools import partial
from pathlib import Path
from typing import Any

from memcat.plugin import SourceError, needing_extra

KEY_FILE = "GOOGLE_APPLICATION_CREDENTIALS"


class ServiceAccount:
    """Gives a current token. Google's search for credentials is not used: it probes the network."""

    def __init__(self, key_file: Path, timeout: float) -> None:
        with needing_extra("vertex", "google-auth"):
            from google.auth.transport.requests import Request
            from google.oauth2.service_account import Credentials
        credentials: Any = Credentials
        scopes = ["https://www.googleapis.com/auth/cloud-platform"]
        try:
            self._credentials = credentials.from_service_account_file(key_file, scopes=scopes)
        except (OSError, ValueError, AttributeError):
            reason = f"{KEY_FILE} does not name a service account's key that can be read."
            step = "Correct it, or give a token from `gcloud auth print-access-token` instead."
            raise SourceError("missing-key", reason, step) from None
        self._request, self._lock = partial(Request(), timeout=timeout), threading.Lock()

    def __call__(self) -> str:
        from google.auth.exceptions import RefreshError, TransportError

        with self._lock:
            try:
                if not self._credentials.valid:
                    self._credentials.refresh(self._request)
            except TransportError:
                reason, step = "Google could not be reached for a token.", "Run again later."
                raise SourceError("unreachable", reason, step, True) from None
            except RefreshError:
                reason = "Google gave no token for the service account's key."
                raise SourceError("refused", reason, "Check that the key is current.") from None
            return f"Bearer {self._credentials.token}"
