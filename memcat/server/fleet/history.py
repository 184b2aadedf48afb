"""What officers changed about a request. It goes into the receipt, so it names no identifier."""

from __future__ import annotations

import json
from typing import Any

from sqlalchemy import Connection, Row, update

from memcat.model import timestamp
from memcat.server.fleet.tables import requests

Event = dict[str, str]  # `action`, `text`, `by`, `time` and `reason`


def history_of(request: Row[Any]) -> list[Event]:
    return list(json.loads(request.history or "[]"))


def record(
    connection: Connection, request: Row[Any], action: str, text: str, by: str, reason: str
) -> None:
    """Once in a transaction that holds the request's lock. `by` and `reason` are masked."""
    event = {"action": action, "text": text, "by": by, "time": timestamp(), "reason": reason}
    history = json.dumps([*history_of(request), event])
    connection.execute(update(requests).where(requests.c.id == request.id).values(history=history))
