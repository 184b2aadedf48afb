"""What the server keeps. Replicas, and commands on the server's machine, open it alike."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from memcat.catalog.chain import Entry
from memcat.policy.decide import Identity, decide
from memcat.server import tokens
from memcat.server.database import Database
from memcat.server.keys import KEY_VARIABLE, ServerVault
from memcat.server.ledger import WHO, ServerLedger
from memcat.server.restrictions import Restrictions


class Backend:
    def __init__(
        self, url: str, data_dir: Path, variables: Mapping[str, str], *, create: bool = True
    ) -> None:
        self.database = Database.open(url, create=create)
        wrapping_key = variables.get(KEY_VARIABLE, "").strip()
        self.vault = ServerVault(data_dir / "server-keys", self.database, wrapping_key)
        self.ledger = ServerLedger(self.database)
        self.restrictions = Restrictions(self.database, self.vault)
        self._actor = lru_cache(16384)(self._fingerprint)

    def entry(self, who: Identity | None, action: str, outcome: str, **fields: Any) -> Entry:
        """A ledger entry whose actor is opaque, and whose detail says who that is."""
        entry = Entry(action, outcome, **fields)
        if who:
            entry.actor = self._actor(who)
            entry.detail = {**entry.detail, WHO: who._asdict()}
        return entry

    def clear(
        self,
        who: Identity,
        action: str,
        *,
        ref: str = "",
        detail: Mapping[str, Any] | None = None,
        **flags: bool,
    ) -> None:
        """Decide and write the ledger, outside any HTTP request. Raises `Refused`."""
        decision = decide(who, action, **flags)
        outcome = "permit" if decision.permit else "refuse"
        facts = {"ref": ref, "rule": decision.rule, "detail": dict(detail or {})}
        self.ledger.append(self.entry(who, action, outcome, **facts))
        if not decision.permit:
            from memcat.server.errors import Refused

            raise Refused(decision, ref)

    def identify(self, secret: str) -> Identity | None:
        """Whose token this is, if it is one of memcat's and still active."""
        with self.database.read() as connection:
            found = tokens.by_digest(connection, [tokens.digest_of(secret)])
        return next((token.identity for token in found.values() if token.status == "active"), None)

    def close(self) -> None:
        self.database.close()

    def _fingerprint(self, who: Identity) -> str:
        return self.vault.fingerprint(json.dumps(who))
