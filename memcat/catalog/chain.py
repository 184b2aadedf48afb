"""The ledger's hash chain, whatever stores it.

An entry chains only opaque ids and codes. Paths, names and reasons are its `detail`, kept in a
side table, so that erasing them breaks no chain.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from memcat.model import timestamp

GENESIS = "0" * 64


@dataclass(slots=True)
class Entry:
    action: str  # "purge", "hold-add", "recall"...
    outcome: str  # "intent", "complete", "permit", "refuse"...
    ref: str = ""  # the receipt, hold or request
    store: str = ""
    actor: str = ""  # opaque
    rule: str = ""
    time: str = field(default_factory=timestamp)
    chain: str = ""  # one a writer
    seq: int = 0
    previous: str = GENESIS
    hash: str = ""
    detail: dict[str, Any] = field(default_factory=dict)

    def digest(self) -> str:
        chained = [self.chain, self.seq, self.previous, self.time, self.action]
        chained += [self.outcome, self.ref, self.store, self.actor, self.rule]
        return hashlib.sha256(json.dumps(chained).encode()).hexdigest()

    def seal(self, chain: str, last_seq: int, last_hash: str) -> Entry:
        """Link this entry to the end of a chain; an empty one ends in `(0, GENESIS)`."""
        self.chain, self.seq, self.previous = chain, last_seq + 1, last_hash
        self.hash = self.digest()
        return self


def breaks(entries: Iterable[Entry], heads: dict[str, tuple[int, str]]) -> Iterator[str]:
    """Each way in which entries, ordered by `seq` within a chain, were tampered with.

    `heads` holds the last `(seq, hash)` recorded for each chain, which shows a cut-off end.
    """
    ends: dict[str, tuple[int, str]] = {}
    for entry in entries:
        seq, previous = ends.get(entry.chain, (0, GENESIS))
        if entry.seq != seq + 1 or entry.previous != previous:
            yield f"Chain {entry.chain}: an entry before {entry.seq} is missing or was replaced."
        elif entry.hash != entry.digest():
            yield f"Chain {entry.chain}: entry {entry.seq} was changed."
        ends[entry.chain] = (entry.seq, entry.hash)
    for chain in sorted(heads.keys() | ends.keys()):
        if heads.get(chain) != ends.get(chain):
            yield f"Chain {chain}: its end is missing or was replaced."
