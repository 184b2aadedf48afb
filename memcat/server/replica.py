"""One running server. All that it must not lose is in the database."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memcat.server import tokens
from memcat.server.backend import Backend
from memcat.server.batching import Batcher
from memcat.server.journal import Journal
from memcat.server.limits import RateLimiter
from memcat.server.oidc import Oidc
from memcat.server.rules import Rulebook
from memcat.server.scrubbing import scrub
from memcat.server.settings import Settings
from memcat.workspace import Workspace

if TYPE_CHECKING:
    from memcat.server.memory.vectors import Vectors


class Server:
    def __init__(
        self,
        backend: Backend,
        workspace: Workspace,
        settings: Settings,
        vectors: Vectors | None = None,
    ) -> None:
        self.backend, self.settings = backend, settings
        self.database, self.vault, self.ledger = backend.database, backend.vault, backend.ledger
        self.vectors = vectors  # with --semantic
        self.journal = Journal(backend)
        self.rate = RateLimiter(settings.rate_limit)
        self.oidc = Oidc(settings.oidc) if settings.oidc else None
        self._rulebook = Rulebook(workspace, backend)
        self._lookups = Batcher(self._look_up)
        self._scrubs: Batcher[None, bool] = Batcher(lambda asks: [scrub(self.database)] * len(asks))
        with self.database.read() as connection:
            self.rules = self._rulebook.current(connection)

    @property
    def workspace(self) -> Workspace:
        """With the policy file as it now stands. Its holds and suppressions are all replicas'."""
        return self.rules.workspace

    async def look_up(self, digest: str) -> tokens.Token | None:
        """The token with this digest. It also brings `rules` up to date.

        Nothing is cached, so a revocation or a hold binds the next request on every replica.
        """
        return await self._lookups.submit(digest)

    async def scrub(self) -> bool:
        """Drop what deleted rows left on the disk. Callers at one time share one pass."""
        return await self._scrubs.submit(None)

    def _look_up(self, digests: Sequence[str]) -> list[tokens.Token | None]:
        with self.database.read() as connection:
            self.rules = self._rulebook.current(connection)
            found = tokens.by_digest(connection, set(digests))
        return [found.get(digest) for digest in digests]
