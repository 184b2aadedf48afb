"""The MCP reference memory server, found through its clients' settings and npm's folders."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memcat.plugin import (
    Env,
    FolderOption,
    Problem,
    Scanner,
    Source,
    Store,
    StoreConfig,
    is_file,
    is_folder,
    read_text,
)

from . import places
from .graph import AGENT, Graph, is_graph


class McpMemory(Scanner):
    title = "MCP memory server"
    evidence = "real program"
    options = FolderOption

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source | Problem]:
        if entry is not None:
            if (path := entry.path(env, entry.options.path)).is_file():
                yield Graph(env, path)
            else:
                reason, step = "There is no such file.", "Correct its path in the policy file."
                yield Problem("missing", None, str(path), reason, step)
            return
        own = [env.variables.get(places.SETTING, ""), *places.DEFAULT_NAMES]
        yield from _graphs(env, places.resolve(env, filter(None, own), places.packages(env)))
        for config in places.user_configs(env):
            yield from _configured(env, config, None)

    def discover_in(self, env: Env, project: Path) -> Iterator[Source | Problem]:
        if is_folder(package := f"{project}/{places.PACKAGE}"):
            yield from _graphs(env, (Path(package, name) for name in places.DEFAULT_NAMES), project)
        for name in places.PROJECT_CONFIGS:
            yield from _configured(env, f"{project}/{name}", project)


def _configured(env: Env, config: str | Path, project: Path | None) -> Iterator[Source | Problem]:
    text = read_text(config) if is_file(config) and env.allows(Path(config)) else ""
    if "memory" not in text.lower():
        return
    named, out_of_reach = places.named_in(env, text, project)
    yield from _graphs(env, named, project)
    if out_of_reach:
        yield _OutOfReach(Store(AGENT, str(config), "pooled", ["memory"]), out_of_reach)


def _graphs(env: Env, paths: Iterable[Path], project: Path | None = None) -> Iterator[Source]:
    for path in paths:
        # A project's settings may be anyone's, so they cannot point memcat at just any file.
        if env.allows(path) and (is_graph(path) if project else is_file(path)):
            is_inside = project and project != env.home and path.is_relative_to(project)
            yield Graph(env, path, str(project) if is_inside else "")


class _OutOfReach(Source):
    def __init__(self, store: Store, reason: str) -> None:
        super().__init__(store)
        store.items = store.bytes = None
        store.notes.append(reason)
        step = "Name its file in a `type: mcp-memory` store, and list this one under `accept:`."
        self.problem = Problem("unsupported", store.id, store.location, reason, step)

    def records(self, hint: object) -> Iterator[Problem]:
        yield self.problem
