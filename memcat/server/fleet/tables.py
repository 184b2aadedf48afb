"""The fleet's tables. Only `secrets` and `passages` name a person, and only encrypted."""

from typing import Any

from sqlalchemy import BigInteger, Column, Double, Index, Integer, Table, Text

from memcat.server.tables import metadata


def _keys(*names: str) -> list[Column[str]]:
    return [Column(name, Text, primary_key=True) for name in names]


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


# A laptop, or a store that the server searches itself. Both answer requests alike.
machines = Table(
    "fleet_machines",
    metadata,
    *_keys("id"),
    *_required(Text, "kind", "name", "key", "status", "about", "digest", "search"),
    *_required(BigInteger, "counter", "stores", "bytes", "findings", "problems"),
    *_required(Double, "enrolled", "leased"),  # until when a replica works on this store
    *_optional(Double, "seen"),
    Index("fleet_machines_by_name", "name", "id"),
    Index("fleet_machines_by_kind", "kind"),
)

stores = Table(
    "fleet_stores",
    metadata,
    *_keys("machine", "id"),
    *_required(Text, "agent", "scope", "clients", "search"),  # `clients` is one a line
    *_required(BigInteger, "bytes"),
    Index("fleet_stores_by_size", "bytes", "machine", "id"),
)

# Apart from `stores`, so that a filter reads narrow rows.
store_facts = Table(
    "fleet_store_facts", metadata, *_keys("machine", "id"), *_required(Text, "facts")
)

# Sums of `stores`, so that charts need not read it.
totals = Table(
    "fleet_totals",
    metadata,
    *_keys("machine", "agent", "scope", "clients"),
    *_required(BigInteger, "stores", "bytes"),
)

findings = Table(
    "fleet_findings",
    metadata,
    *_keys("machine", "id"),
    *_required(Text, "check", "rule", "severity", "store"),
    *_required(Integer, "rank"),
    Index("fleet_findings_by_rank", "rank", "machine", "id"),
)

requests = Table(
    "fleet_requests",
    metadata,
    *_keys("id"),
    *_required(Text, "kind", "law", "received", "due", "reference", "created_by"),
    *_required(Integer, "revision", "proven"),
    *_required(Double, "created"),
    *_optional(Text, "extension", "ending"),  # the reason; "closed" or "cancelled"
    *_optional(Text, "tally", "outcome"),  # once it has ended: machines by state; the verdict
    *_optional(Text, "history", "duplicates"),  # JSON lists, of events and of requests' ids
    *_optional(Double, "ended", "exported"),
    Index("fleet_requests_by_due", "ending", "due"),
)

# An erasure and an access request about the same person, while both are open.
waits = Table("fleet_waits", metadata, *_keys("erasure", "access"))

tasks = Table(
    "fleet_tasks",
    metadata,
    *_keys("request", "machine"),
    *_required(Text, "state", "step", "outcome"),
    *_required(Integer, "revision", "passages", "erased"),
    *_optional(Text, "order_id", "reviewer", "approver", "reason"),  # no order once it has ended
    *_optional(Double, "ordered", "answered"),
    Index("fleet_tasks_by_machine", "machine", "state"),
    Index("fleet_tasks_by_state", "request", "state", "outcome"),
)

# A request's identifiers (under the machine ""), and each machine's stores and problems.
secrets = Table("fleet_secrets", metadata, *_keys("request", "machine"), *_required(Text, "sealed"))

passages = Table(
    "fleet_passages",
    metadata,
    *_keys("request", "id"),
    *_required(Text, "machine", "decision", "reason", "sealed"),
    *_required(Integer, "position", "hits", "approved"),
    *_optional(Text, "digest"),  # keyed, and the same for copies on any machine
    *_optional(Text, "snapshot"),  # keyed, and the same for all that can only be erased together
    Index("fleet_passages_by_machine", "request", "machine", "position"),
)

# Each machine's signed receipts; once a request has ended, the combined one under the machine "".
receipts = Table(
    "fleet_receipts",
    metadata,
    *_keys("request", "machine"),
    *_required(Text, "signed"),
)
