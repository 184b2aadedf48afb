from __future__ import annotations

from dataclasses import dataclass, field

from memcat.plugin import NamedTable


@dataclass(kw_only=True)
class Options:
    url: str | None = None  # without a password; without a database, it covers them all
    url_env: str | None = None
    password_env: str | None = None
    schemas: list[str] = field(default_factory=list)  # all by default
    tables: list[str | NamedTable] = field(default_factory=list)
    mem0_history: str | None = None  # Mem0's `history_db_path`, if it is not the default
    rewrite_up_to_mb: float = 256  # a rewrite locks the table, so larger ones are only vacuumed
    timeout_seconds: float = 30
