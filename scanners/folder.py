"""Any folder or file of notes that the policy file names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from memcat.plugin import (
    Env,
    Files,
    FolderSource,
    Kind,
    PathOption,
    Scanner,
    Scope,
    Source,
    Store,
    StoreConfig,
    configured_folder,
)


@dataclass
class Options(PathOption):
    kind: Kind = "memory"
    scope: Scope | None = None
    projects: list[str] = field(default_factory=list)  # where all in it came from


class Folder(Scanner):
    title = "A folder of notes"
    evidence = "real files"
    automatic = False
    options = Options

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source]:
        assert entry is not None
        path, options = configured_folder(env, entry, "the folder of notes itself"), entry.options
        projects = [str(entry.path(env, project)) for project in options.projects]
        scope: Scope = options.scope or ("project" if projects else "user")
        store = Store("folder", str(path), scope, [options.kind], projects)
        yield FolderSource(store, env, path, [Files("**/.git", skip=True)], kind=options.kind)
