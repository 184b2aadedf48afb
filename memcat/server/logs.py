"""JSON logs on stderr. They hold no remembered text, names or tokens."""

from __future__ import annotations

import json
import logging
import sys
import traceback
from typing import Any

from memcat.model import timestamp


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": timestamp(record.created),
            "level": record.levelname.lower(),
        }
        if record.name.startswith("memcat"):
            line |= {"event": record.msg, **getattr(record, "facts", {})}
        else:  # a library's message may quote a request, so only its origin is kept
            line |= {"event": "library", "at": f"{record.name}:{record.lineno}"}
        if record.exc_info and record.exc_info[1]:
            error = record.exc_info[1]
            frames = traceback.extract_tb(error.__traceback__)[-8:]
            line["error"] = type(getattr(error, "orig", error)).__name__
            line["trace"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return json.dumps(line)


def log_event(event: str, **facts: Any) -> None:
    """An info line, written directly: `logging` would cost a tenth of a request's time."""
    line = {"time": timestamp(), "level": "info", "event": event, **facts}
    sys.stderr.write(json.dumps(line) + "\n")


def start_logging() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
