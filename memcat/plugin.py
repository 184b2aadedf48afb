"""All that a scanner may import."""

from memcat.env import Env, is_within
from memcat.formats import fires, rewrite, text_of
from memcat.formats.jsontext import members
from memcat.formats.lines import first_field, json_lines, line_portions, object_cuts, read_json
from memcat.model import Kind, Limit, Outcome, Problem, Scope, Store, epoch, short_hash, timestamp
from memcat.passages.markdown import Markdown, front_matter
from memcat.records import (
    Account,
    Change,
    Cut,
    Editing,
    Hint,
    Layout,
    Part,
    Portion,
    Reach,
    Record,
    Result,
    Source,
    SourceError,
    as_problem,
)
from memcat.sources.folder import Entry, Files, FolderSource
from memcat.sources.git import GitHistory
from memcat.sources.http import HttpClient, HttpError, paged, public_address
from memcat.sources.locks import try_lock
from memcat.sources.pacing import (
    ATTEMPTS_WHEN_DOWN,
    ATTEMPTS_WHEN_THROTTLED,
    LONGEST_WAIT,
    RateLimit,
    polls,
    retry_delay,
    side_by_side,
)
from memcat.sources.places import PathOption, config_folders, configured_path, nested_files
from memcat.sources.processes import describe_process, writer_of
from memcat.sources.scanner import Scanner, StoreConfig
from memcat.sources.sqlite import RowKey, SqliteSource, Table, is_sqlite, read_rows
from memcat.sources.sqlite.changes import failure
from memcat.sources.sqlite.connect import quoted, reading, writing
from memcat.sources.sqlite.rows import as_text, searchable, wanted_rows
from memcat.sources.sqlite.schema import Schema
from memcat.sources.sqlite.source import Row

__all__ = [
    "ATTEMPTS_WHEN_DOWN",
    "ATTEMPTS_WHEN_THROTTLED",
    "LONGEST_WAIT",
    "Account",
    "Change",
    "Cut",
    "Editing",
    "Entry",
    "Env",
    "Files",
    "FolderSource",
    "GitHistory",
    "Hint",
    "HttpClient",
    "HttpError",
    "Kind",
    "Layout",
    "Limit",
    "Markdown",
    "Outcome",
    "Part",
    "PathOption",
    "Portion",
    "Problem",
    "RateLimit",
    "Reach",
    "Record",
    "Result",
    "Row",
    "RowKey",
    "Scanner",
    "Schema",
    "Scope",
    "Source",
    "SourceError",
    "SqliteSource",
    "Store",
    "StoreConfig",
    "Table",
    "as_problem",
    "as_text",
    "config_folders",
    "configured_path",
    "describe_process",
    "epoch",
    "failure",
    "fires",
    "first_field",
    "front_matter",
    "is_sqlite",
    "is_within",
    "json_lines",
    "line_portions",
    "members",
    "nested_files",
    "object_cuts",
    "paged",
    "polls",
    "public_address",
    "quoted",
    "read_json",
    "read_rows",
    "reading",
    "retry_delay",
    "rewrite",
    "searchable",
    "short_hash",
    "side_by_side",
    "text_of",
    "timestamp",
    "try_lock",
    "wanted_rows",
    "writer_of",
    "writing",
]
