"""Searching and editing SQLite databases: rows, full-text indexes and left-over bytes."""

from memcat.sources.sqlite.connect import read_rows
from memcat.sources.sqlite.pages import is_sqlite
from memcat.sources.sqlite.rows import RowKey
from memcat.sources.sqlite.source import SqliteSource
from memcat.sources.sqlite.tables import Table

__all__ = ["RowKey", "SqliteSource", "Table", "is_sqlite", "read_rows"]
