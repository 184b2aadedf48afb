"""When a request must be answered."""

from __future__ import annotations

from calendar import monthrange
from datetime import date, timedelta
from typing import Literal

Law = Literal["gdpr", "ccpa"]


def due_date(law: Law, received: date, *, extended: bool = False) -> date:
    """Counted from the day of receipt. A weekend or holiday never moves it later."""
    if law == "ccpa":
        return received + timedelta(days=90 if extended else 45)
    return _months_later(received, 3 if extended else 1)


def _months_later(day: date, months: int) -> date:
    """The same day of the month, or the last day of a month that is too short."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
