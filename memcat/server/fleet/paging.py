"""Lists that stay quick however long they are."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypedDict

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from memcat.model import timestamp, well_formed

PAGE_SIZE = 50
_LARGEST_PAGE = 1000

Item = dict[str, Any]


class Page(TypedDict):
    items: list[Item]
    total: int
    page: int
    pages: int


def paginate(
    connection: Connection,
    query: Select[Any],
    describe: Callable[[Row[Any]], Item],
    page: int,
    size: int,
    counted: Select[Any] | None = None,
) -> Page:
    """Pages count from 1, and one past the end is the last. `counted` has as many rows."""
    counted = query.order_by(None) if counted is None else counted
    total = connection.scalar(select(func.count()).select_from(counted.subquery()))
    found, offset, size = window(int(total or 0), page, size)
    rows = connection.execute(query.limit(size).offset(offset)).all() if total else []
    return {**found, "items": [describe(row) for row in rows]}


def window(total: int, page: int, size: int) -> tuple[Page, int, int]:
    """The page without its items, then where they start and how many they are."""
    size = min(max(size, 1), _LARGEST_PAGE)
    pages = max(-(-total // size), 1)
    page = min(max(page, 1), pages)
    offset = (page - 1) * size
    empty: Page = {"items": [], "total": total, "page": page, "pages": pages}
    return empty, offset, min(size, total - offset)


def storable(text: str) -> str:
    """A caller's text as a database takes it: Postgres refuses a NUL."""
    return well_formed(text).replace("\0", "\ufffd")


def equal(table: Any, **filters: str | None) -> list[ColumnElement[bool]]:
    """A condition for each filter that was given."""
    return [table.c[name] == storable(value) for name, value in filters.items() if value]


def has(column: ColumnElement[str], part: str) -> ColumnElement[bool]:
    # The pattern is built here: Postgres would build `column.contains` anew for each row.
    escaped = part.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
    return column.like(f"%{escaped}%", escape="\\")


def containing(column: ColumnElement[str], text: str | None) -> list[ColumnElement[bool]]:
    # The longest first, since it rules out most rows.
    words = sorted(storable(text or "").casefold().split()[:5], key=len, reverse=True)
    return [has(column, word[:200]) for word in words]


def moment(seconds: float | None) -> str | None:
    return None if seconds is None else timestamp(seconds)
