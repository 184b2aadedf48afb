"""All that a scanner may import."""

from memcat.agents import CLAUDE_CODE, CODEX
from memcat.agents.conventions import Conventions
from memcat.agents.names import CONVERSATION_ID, LONGEST_SLUG, project_slug
from memcat.env import Env, is_within
from memcat.formats import fires, rewrite, text_of
from memcat.formats.jsontext import members, spans_to_remove
from memcat.formats.lines import first_field, json_lines, line_portions, object_cuts, read_json
from memcat.formats.segment import byte_positions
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
from memcat.sources.drafts import nameless_file
from memcat.sources.file_times import last_changed
from memcat.sources.folder import Entry, Files, FolderSource
from memcat.sources.frameworks.chroma.source import CHROMA_FILE, ChromaDatabase
from memcat.sources.frameworks.documents import file_chunks, time_in, wanted_texts
from memcat.sources.frameworks.inert import Undecodable, read_pickle
from memcat.sources.frameworks.lance.source import LanceTable, is_lance_table
from memcat.sources.frameworks.layouts import (
    DESCRIBING_COLUMNS,
    THREAD_ROLES,
    NamedTable,
    TableLayout,
    TableLayouts,
    describe_by_layout,
    describe_memory,
    unmatched_tables,
)
from memcat.sources.frameworks.mem0 import linked_memories, mem0_folder, mem0_related_changes
from memcat.sources.frameworks.sqlite import FrameworkDatabase
from memcat.sources.frameworks.threads import LangGraphThreads, ThreadKey
from memcat.sources.git import GitHistory
from memcat.sources.http import HttpClient, HttpError, paged, public_address
from memcat.sources.local.any_agent import AnyAgentFolder
from memcat.sources.local.editors import (
    CURSOR,
    VS_CODE,
    WINDSURF,
    EditorFolder,
    editor_rules,
    editor_sources,
    editor_user_folders,
    editor_workspaces,
    path_of_uri,
)
from memcat.sources.local.folder import AgentFolder, Origin, origins_in, text_at
from memcat.sources.local.processes import running_processes
from memcat.sources.local.project_folder import rest_of_agent_folder
from memcat.sources.local.protobuf import protobuf_strings
from memcat.sources.local.resuming import (
    claude_code_cuts,
    codex_cuts,
)
from memcat.sources.local.scanner import FolderOption, LocalScanner, likely_projects
from memcat.sources.local.settings import read_objects, read_text, setting_values
from memcat.sources.locks import try_lock
from memcat.sources.looking import (
    if_readable,
    is_file,
    is_folder,
    is_present,
    is_users_own,
    paths_in,
)
from memcat.sources.ownership import (
    as_bytes,
    as_json,
    distinct,
    from_json,
    is_id,
    is_owned,
    is_wanted,
    json_object,
    labels_in,
    names_anyone,
    owners_in,
    owners_of_conversation,
    resembles_owned,
    similar_ids,
)
from memcat.sources.pacing import (
    ATTEMPTS_WHEN_DOWN,
    ATTEMPTS_WHEN_THROTTLED,
    LONGEST_WAIT,
    RateLimit,
    polls,
    retry_delay,
)
from memcat.sources.places import (
    PathOption,
    config_folders,
    configured_folder,
    configured_path,
    nested_files,
)
from memcat.sources.processes import describe_process, writer_of
from memcat.sources.remote.account import (
    AccountScanner,
    Unavailable,
    account_store,
    check_positive,
    needing_extra,
    url_and_password,
)
from memcat.sources.remote.api import (
    ApiOptions,
    JsonObject,
    Paging,
    Resources,
    api_address,
    api_client,
    checked_rows,
    fetch_object,
    numbered,
    own_identifiers,
    pick,
)
from memcat.sources.remote.aws import AwsError, AwsOptions, aws_client, aws_error_code, aws_errors
from memcat.sources.remote.items import (
    Item,
    Listing,
    latest,
    listed_items,
    merge_patch,
    nested_values,
)
from memcat.sources.remote.project import ProjectSource
from memcat.sources.remote.sections import (
    Found,
    SectionedSource,
    SectionOptions,
    container_account,
    unless_closed,
)
from memcat.sources.remote.vendor import Progress, VendorSource
from memcat.sources.scanner import Scanner, StoreConfig
from memcat.sources.sqlite import RowKey, SqliteSource, Table, is_sqlite, read_rows
from memcat.sources.sqlite.changes import failure
from memcat.sources.sqlite.connect import quoted, reading, writing
from memcat.sources.sqlite.rows import as_text, searchable, wanted_rows
from memcat.sources.sqlite.schema import Schema
from memcat.sources.sqlite.source import Row
from memcat.system.user_files import open_file, read_file
from memcat.threads import side_by_side

__all__ = [
    "ATTEMPTS_WHEN_DOWN",
    "ATTEMPTS_WHEN_THROTTLED",
    "CHROMA_FILE",
    "CLAUDE_CODE",
    "CODEX",
    "CONVERSATION_ID",
    "CURSOR",
    "DESCRIBING_COLUMNS",
    "LONGEST_SLUG",
    "LONGEST_WAIT",
    "THREAD_ROLES",
    "VS_CODE",
    "WINDSURF",
    "Account",
    "AccountScanner",
    "AgentFolder",
    "AnyAgentFolder",
    "ApiOptions",
    "AwsError",
    "AwsOptions",
    "Change",
    "ChromaDatabase",
    "Conventions",
    "Cut",
    "Editing",
    "EditorFolder",
    "Entry",
    "Env",
    "Files",
    "FolderOption",
    "FolderSource",
    "Found",
    "FrameworkDatabase",
    "GitHistory",
    "Hint",
    "HttpClient",
    "HttpError",
    "Item",
    "JsonObject",
    "Kind",
    "LanceTable",
    "LangGraphThreads",
    "Layout",
    "Limit",
    "Listing",
    "LocalScanner",
    "Markdown",
    "NamedTable",
    "Origin",
    "Outcome",
    "Paging",
    "Part",
    "PathOption",
    "Portion",
    "Problem",
    "Progress",
    "ProjectSource",
    "RateLimit",
    "Reach",
    "Record",
    "Resources",
    "Result",
    "Row",
    "RowKey",
    "Scanner",
    "Schema",
    "Scope",
    "SectionOptions",
    "SectionedSource",
    "Source",
    "SourceError",
    "SqliteSource",
    "Store",
    "StoreConfig",
    "Table",
    "TableLayout",
    "TableLayouts",
    "ThreadKey",
    "Unavailable",
    "Undecodable",
    "VendorSource",
    "account_store",
    "api_address",
    "api_client",
    "as_bytes",
    "as_json",
    "as_problem",
    "as_text",
    "aws_client",
    "aws_error_code",
    "aws_errors",
    "byte_positions",
    "check_positive",
    "checked_rows",
    "claude_code_cuts",
    "codex_cuts",
    "config_folders",
    "configured_folder",
    "configured_path",
    "container_account",
    "describe_by_layout",
    "describe_memory",
    "describe_process",
    "distinct",
    "editor_rules",
    "editor_sources",
    "editor_user_folders",
    "editor_workspaces",
    "epoch",
    "failure",
    "fetch_object",
    "file_chunks",
    "fires",
    "first_field",
    "from_json",
    "front_matter",
    "if_readable",
    "is_file",
    "is_folder",
    "is_id",
    "is_lance_table",
    "is_owned",
    "is_present",
    "is_sqlite",
    "is_users_own",
    "is_wanted",
    "is_within",
    "json_lines",
    "json_object",
    "labels_in",
    "last_changed",
    "latest",
    "likely_projects",
    "line_portions",
    "linked_memories",
    "listed_items",
    "mem0_folder",
    "mem0_related_changes",
    "members",
    "merge_patch",
    "nameless_file",
    "names_anyone",
    "needing_extra",
    "nested_files",
    "nested_values",
    "numbered",
    "object_cuts",
    "open_file",
    "origins_in",
    "own_identifiers",
    "owners_in",
    "owners_of_conversation",
    "paged",
    "path_of_uri",
    "paths_in",
    "pick",
    "polls",
    "project_slug",
    "protobuf_strings",
    "public_address",
    "quoted",
    "read_file",
    "read_json",
    "read_objects",
    "read_pickle",
    "read_rows",
    "read_text",
    "reading",
    "resembles_owned",
    "rest_of_agent_folder",
    "retry_delay",
    "rewrite",
    "running_processes",
    "searchable",
    "setting_values",
    "short_hash",
    "side_by_side",
    "similar_ids",
    "spans_to_remove",
    "text_at",
    "text_of",
    "time_in",
    "timestamp",
    "try_lock",
    "unless_closed",
    "unmatched_tables",
    "url_and_password",
    "wanted_rows",
    "wanted_texts",
    "writer_of",
    "writing",
]
