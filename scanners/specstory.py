"""SpecStory, which saves other agents' conversations as Markdown in each project."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Entry,
    Env,
    Files,
    LocalScanner,
    Problem,
    Record,
    Source,
    Table,
    is_present,
    paths_in,
    read_text,
    setting_values,
)


class Folder(AgentFolder):
    remarks = ("With cloud sync on, SpecStory's servers keep a copy too.",)
    rules = (
        Files("**/auth.json", skip=True),
        Files("sessions.db*", "transcript", tables={"*": Table(project="origin_cwd")}),
        Files("{history,*.md}", "transcript", single=True),
    )

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        record.fixed_name = False  # a file is named after its first prompt, and found by listing


class SpecStory(LocalScanner):
    title = "SpecStory"
    agent = "specstory"
    folder = Folder
    lists_no_projects = True

    def folders(self, env: Env) -> Iterable[Path | None]:
        return [env.home / ".specstory"]

    def discover_in(self, env: Env, project: Path) -> Iterator[Source | Problem]:
        if not is_present(f"{project}/.specstory"):
            return
        if project != env.home:
            yield Folder(self.agent, env, project / ".specstory", str(project))
        for base in (project, env.home):
            for moved in setting_values(
                "output_dir", read_text(base / ".specstory/cli/config.toml")
            ):
                # The folder may be shared with other projects, and hold the user's own files.
                folder = project / env.rebase(moved)
                files = sorted(paths_in(folder, "*.md")) if env.allows(folder) else []
                if saved := [file for file in files if "by SpecStory" in read_text(file, 512)]:
                    origin = str(project) if folder.is_relative_to(project) else ""
                    yield Folder(self.agent, env, folder, origin, saved)
