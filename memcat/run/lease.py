"""One writer at a time: an object that its holder keeps rewriting. No two clocks are compared."""

from __future__ import annotations

import json
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from secrets import token_hex
from typing import Any

from memcat.model import UsageError
from memcat.records import SourceError
from memcat.run.bucket import LEASE, Bucket, Overtaken, Stored

_RENEWALS = 5  # in each term


class Lease:
    def __init__(self, bucket: Bucket, seconds: float) -> None:
        self._bucket, self._seconds, self._id = bucket, seconds, token_hex(8)
        self._stored: Stored | None = None
        self._good_until = 0.0
        self._done = threading.Event()
        self._keeper = threading.Thread(target=self._keep, daemon=True)
        self.is_lost = False

    @property
    def is_held(self) -> bool:
        """False also while the store is out of reach for so long that another may take it."""
        return not self.is_lost and time.monotonic() < self._good_until

    def acquire(self, patience: float, tell: Callable[[str], None]) -> None:
        """Wait out a dead holder's term, and a living holder for `patience` seconds."""
        give_up, watched, since = time.monotonic() + patience, "", 0.0
        while True:
            self._stored = stored = self._bucket.get(LEASE)
            terms = _terms(stored)
            holder = str(terms.get("holder"))
            if stored and terms.get("seconds") and terms.get("id") != self._id:
                if stored.etag != watched:
                    if watched and time.monotonic() > give_up:
                        step = "End that run, or add --wait SECONDS."
                        raise UsageError(f"The store is leased to {holder}.", step)
                    if not watched:
                        tell(f"Waiting for the lease of {holder}.")
                    # The server's dates are cut to the second.
                    watched, since = stored.etag, time.monotonic() - max(stored.age - 1, 0)
                if time.monotonic() - since < terms["seconds"]:
                    time.sleep(0.25)
                    continue
            with suppress(Overtaken):
                self._write(self._seconds)
                break
            time.sleep(0.25)
        self._check_server()
        self._keeper.start()

    def _check_server(self) -> None:
        try:
            self._bucket.put(LEASE, b"{}", "0" * 32, time.time())
        except Overtaken:
            return
        reason = "The storage server ignores conditional writes, so no lease could hold."
        raise UsageError(reason, "Use one that honours If-Match, such as S3, MinIO or SeaweedFS.")

    def release(self) -> None:
        self._done.set()
        self._keeper.join()
        if not self.is_lost:
            with suppress(SourceError, Overtaken):  # it then ends with its term
                self._write(0)

    def _keep(self) -> None:
        while not (self.is_lost or self._done.wait(self._seconds / _RENEWALS)):
            with suppress(SourceError, UsageError):
                self._renew()

    def _renew(self) -> None:
        try:
            self._write(self._seconds)
        except Overtaken:
            # A renewal may have arrived although its reply did not.
            self._stored = self._bucket.get(LEASE)
            self.is_lost = _terms(self._stored).get("id") != self._id

    def _write(self, seconds: float) -> None:
        holder = f"process {os.getpid()} on {socket.gethostname()}"
        terms = {"id": self._id, "holder": holder, "seconds": seconds, "renewal": token_hex(4)}
        data = json.dumps(terms if seconds else {}).encode()
        old, asked = self._stored, time.monotonic()
        self._stored = self._bucket.put(LEASE, data, old.etag if old else None, time.time())
        self._good_until = asked + seconds
        if old and old.version and old.version != (self._stored.version or "null"):
            with suppress(SourceError):  # only so that versions do not pile up
                self._bucket.delete(LEASE, old.version)


def _terms(stored: Stored | None) -> dict[str, Any]:
    """Empty if the lease is free, or is not one that memcat wrote."""
    with suppress(ValueError):
        terms = json.loads(stored.data) if stored else None
        if isinstance(terms, dict) and isinstance(terms.get("seconds"), int | float):
            return terms
    return {}
