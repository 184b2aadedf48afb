from datetime import date

import pytest

from memcat.fleet.deadlines import due_date


@pytest.mark.parametrize(
    ("law", "received", "due", "extended"),
    [
        ("gdpr", "2026-03-05", "2026-04-05", "2026-06-05"),
        ("gdpr", "2026-01-31", "2026-02-28", "2026-04-30"),
        ("gdpr", "2024-01-30", "2024-02-29", "2024-04-30"),
        ("gdpr", "2025-11-30", "2025-12-30", "2026-02-28"),
        ("gdpr", "2025-12-31", "2026-01-31", "2026-03-31"),
        ("ccpa", "2026-01-31", "2026-03-17", "2026-05-01"),
        ("ccpa", "2024-01-31", "2024-03-16", "2024-04-30"),
    ],
)
def test_due_dates(law, received, due, extended):
    day = date.fromisoformat(received)
    assert due_date(law, day).isoformat() == due
    assert due_date(law, day, extended=True).isoformat() == extended
