"""basic-memory: Markdown notes named after their titles, and a database that repeats them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Change,
    Entry,
    Env,
    Files,
    LocalScanner,
    Record,
    Row,
    Source,
    SqliteSource,
    Table,
    is_present,
    read_json,
    read_rows,
    text_at,
)

_VECTORS = (("search_vector_embeddings", "rowid", "id"),)
_TABLES = {
    "project": Table(fixed=("path",)),
    "note_content": Table("memory", notes=("markdown_content",)),
    "search_vector_chunks": Table("memory", editing="whole", dependents=_VECTORS, prefilter=False),
    "*": Table("memory"),
}


class Database(SqliteSource):
    def new_values(self, change: Change, row: Row) -> dict[str, object]:
        """The search columns also list each word alone, so they are made anew from the rest."""
        values = super().new_values(change, row)
        if values and "content_stems" in row:
            texts = (text_at({**row, **values}, name) for name in ("title", "content_snippet"))
            values["content_stems"] = "\n".join(texts)
            if row.get("script_ngrams"):
                values["script_ngrams"] = ""
        return values


class Index(AgentFolder):
    pooled = True
    rules = (
        Files("{*cloud*.json,.env,fastembed_cache}", skip=True),
        Files("config.json", fixed=("",), follow=True),
        Files("memory.db*", "memory", tables=_TABLES),
    )

    @cached_property
    def titles(self) -> dict[object, str]:
        return dict(read_rows(self.base / "memory.db", "SELECT id, title FROM entity"))

    def database(self, entry: Entry) -> Source:
        path, tables = Path(entry.path), entry.rule.tables
        return Database(self.store, path, kind="memory", tables=tables, describe=self.describe_row)

    def describe_row(self, record: Record, row: Row) -> Record | None:
        """Each row made from a note has that note's title, and so goes whole with it."""
        note = row.get("id" if record.key.table == "entity" else "entity_id")
        record.title = str(self.titles.get(note) or "")
        return super().describe_row(record, row)


class Notes(AgentFolder):
    pooled = True
    rules = (Files(".obsidian/{plugins,themes}", skip=True), Files("**", "memory"))


class BasicMemory(LocalScanner):
    title = "basic-memory"
    agent = "basic-memory"
    evidence = "real program, outside CI"

    def folders(self, env: Env) -> Iterator[Path | None]:
        settings = [env.variable("BASIC_MEMORY_CONFIG_DIR"), env.home / ".basic-memory"]
        settings += [base / "basic-memory" for base in env.xdg("config")]
        yield from (*settings, env.variable("BASIC_MEMORY_HOME"))
        # A clone of the program's own source would have this name too.
        if not is_present(env.home / "basic-memory/pyproject.toml"):
            yield env.home / "basic-memory"
        for folder in filter(None, settings):
            projects = read_json(folder / "config.json").get("projects")
            if isinstance(projects, dict):
                for project in projects.values():
                    notes = env.locate(text_at(project) or text_at(project, "path"))
                    yield notes if notes and not env.home.is_relative_to(notes) else None

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        is_index = is_present(root / "memory.db") or "projects" in read_json(root / "config.json")
        yield (Index if is_index else Notes)(self.agent, env, root)
