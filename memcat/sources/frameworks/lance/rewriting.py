"""Changing a Lance table, and making its files forget."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from lance.query import DocumentGranularity

from memcat.sources.frameworks.lance.files import ROW_ID


def delete_rows(table: Any, ids: Collection[int]) -> None:
    if ids:
        table.delete(_among(ids))


def update_rows(table: Any, ids: Collection[int], texts: Mapping[str, str]) -> None:
    if ids:
        literals = {name: "'" + text.replace("'", "''") + "'" for name, text in texts.items()}
        table.update(literals, _among(ids))


def _among(ids: Collection[int]) -> str:
    return f"{ROW_ID} IN ({', '.join(map(str, ids))})"


def clear_history(table: Any) -> None:
    # By default a file keeps its deleted rows until they are a tenth of it.
    table.optimize.compact_files(materialize_deletions=True, materialize_deletions_threshold=0.0)
    for index in table.describe_indices():
        if not index.name.startswith("__"):  # those are Lance's own
            _build_again(table, index)
    # Files that no version names are spared, as a running writer may be about to commit them.
    table.cleanup_old_versions(timedelta(0), delete_unverified=False)


def _build_again(table: Any, index: Any) -> None:
    """An index keeps the words, values or vectors of rows that are gone."""
    (column,), details = index.field_names, index.details
    kind = index.index_type.upper().replace("LABELLIST", "LABEL_LIST")
    if "metric_type" in details:
        metric, settings = details["metric_type"].lower(), _vector_settings(details)
        table.create_index(column, kind, index.name, metric, replace=True, **settings)
    else:
        settings = _full_text_settings(details) if kind == "INVERTED" else {}
        table.create_scalar_index(column, kind, index.name, replace=True, **settings)


def _vector_settings(details: Mapping[str, Any]) -> dict[str, Any]:
    settings = {k: v for k, v in details.get("compression", {}).items() if k != "type"}
    if graph := details.get("hnsw"):
        settings |= {"m": graph["max_connections"], "ef_construction": graph["construction_ef"]}
    return settings | {"target_partition_size": details.get("target_partition_size")}


def _full_text_settings(details: Mapping[str, Any]) -> dict[str, Any]:
    settings = {name: value for name, value in details.items() if value is not None}
    unit = DocumentGranularity(settings.get("document_granularity", "row"))
    return settings | {"document_granularity": unit}
