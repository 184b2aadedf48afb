"""A vendor at which all that one key reaches is one store."""

from __future__ import annotations

from memcat.sources.http import HttpClient
from memcat.sources.remote.account import account_store
from memcat.sources.remote.vendor import VendorSource
from memcat.sources.scanner import StoreConfig


class ProjectSource(VendorSource):
    def __init__(self, entry: StoreConfig, http: HttpClient) -> None:
        store = account_store(entry, f"{http.address}#{entry.name}", ["memory", "transcript"])
        super().__init__(store, entry.options.wait_seconds)
        self._http = http

    def close(self) -> None:
        self._http.close()
