"""A database's tables, from the system catalog, which also lists those that we may not read."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .connection import Connection

_TABLES = """
SELECT n.nspname, c.relname, array_agg(a.attname::text ORDER BY a.attnum),
  array_agg(coalesce(base.typname, t.typname)::text ORDER BY a.attnum),
  array_remove(array_agg(CASE WHEN a.attnum = ANY (i.indkey) THEN a.attname::text END), NULL),
  array_remove(array_agg(CASE WHEN a.attgenerated <> '' THEN a.attname::text END), NULL),
  coalesce((SELECT sum(pg_total_relation_size(relid)) FROM pg_partition_tree(c.oid)),
    pg_total_relation_size(c.oid))::bigint,
  pg_has_role(c.relowner, 'USAGE'), c.relkind = 'm'
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_type base ON base.oid = t.typbasetype
LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisprimary
WHERE c.relkind IN ('r', 'p', 'm') AND NOT c.relispartition
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
GROUP BY n.nspname, c.oid, c.relname, c.relowner, c.relkind
ORDER BY 1, 2
"""


@dataclass(frozen=True)
class Relation:
    types: dict[str, str]
    key: tuple[str, ...]  # the primary key, or else the row's place
    generated: tuple[str, ...]
    size: int
    owned: bool  # only its owner may vacuum it
    is_view: bool  # a materialised one


def relations(connection: Connection) -> dict[str, dict[str, Relation]]:
    """By schema and name."""
    found: dict[str, dict[str, Relation]] = defaultdict(dict)
    for schema, name, columns, types, key, generated, *rest in connection.execute(_TABLES):
        found[schema][name] = Relation(
            dict(zip(columns, types, strict=True)),
            tuple(key or ("tableoid", "ctid")),
            tuple(generated),
            *rest,
        )
    return found


def databases(connection: Connection) -> list[str]:
    query = "SELECT datname FROM pg_database WHERE datallowconn AND NOT datistemplate ORDER BY 1"
    return [name for (name,) in connection.execute(query)]
