"""Each schema that holds memory is a store."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.plugin import (
    Env,
    Problem,
    Source,
    SourceError,
    Store,
    StoreConfig,
    TableLayouts,
    is_present,
    mem0_folder,
    unmatched_tables,
)

from .catalog import databases, relations
from .connection import Server
from .options import Options
from .source import PostgresSchema


def discover(env: Env, entry: StoreConfig) -> Iterator[Source | Problem]:
    options: Options = entry.options
    server = Server.of(entry)
    history = mem0_folder(env) / "history.db"
    if options.mem0_history:
        history = entry.path(env, options.mem0_history)
    has_history = env.allows(history) and (options.mem0_history or is_present(history))
    histories = [history] if has_history else []

    sources, others = [], []
    matched: set[str] = set()
    seen: set[str] = set()
    for database in _databases(server):
        try:
            with server.connect(database) as connection:
                schemas = relations(connection)
        except SourceError as error:
            if server.parameters.get("dbname"):
                raise
            yield error.problem(None, f"{server.address}/{database}")
            continue
        seen.update(schemas)
        for schema, tables in schemas.items():
            if options.schemas and schema not in options.schemas:
                continue
            layouts = TableLayouts({n: t.types for n, t in tables.items()}, options.tables, schema)
            matched |= layouts.matched
            if not layouts.tables:
                others += [f"{schema}.{name}" for name in layouts.others]
                continue
            location = f"{server.address}/{database}/{schema}"
            store = Store("postgres", location, "pooled", layouts.kinds, name=entry.name)
            store.remote = True
            sources.append(
                PostgresSchema(store, server, database, schema, tables, layouts, options, histories)
            )
    if not sources:
        reason = "There are no tables of a known framework here, and none that `tables` names."
        step = "Check the database in `url`, or name your own tables under `tables`."
        raise SourceError("no-tables", reason, step)
    sources[0].layouts.others += others
    yield from sources
    absent = ", ".join(schema for schema in options.schemas if schema not in seen)
    no_schema = absent and f"The policy file names schemas that hold no tables: {absent}."
    for reason in filter(None, (no_schema, unmatched_tables(options.tables, matched))):
        yield Problem("misconfigured", sources[0].store.id, None, reason, "Correct the entry.")


def _databases(server: Server) -> list[str]:
    if named := server.parameters.get("dbname"):
        return [named]
    with server.connect("postgres") as connection:
        return databases(connection)
