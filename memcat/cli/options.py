"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from memcat.model import KINDS, Kind, UsageError

if TYPE_CHECKING:
    from memcat.subject.person import Person
    from memcat.workspace import SearchScope, Workspace

Many = list[str] | None

Config = Annotated[
    Path | None, Option("--config", metavar="FILE", help="The policy file; also MEMCAT_CONFIG.")
]
DataDir = Annotated[
    Path | None,
    Option("--data-dir", metavar="DIR", help="memcat's own data; also MEMCAT_DATA_DIR."),
]
Home = Annotated[
    Path | None,
    Option("--home", metavar="DIR", help="Work on another home folder, and nothing outside it."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the plan and change nothing.")]
All = Annotated[bool, Option("--all", help="Show every passage, in full.")]
ReceiptFile = Annotated[
    Path | None,
    Option("--receipt", metavar="FILE", help="Also write the receipt here, as .html or .json."),
]
Receipt = Annotated[str, Argument(help="A receipt's .json or .html file, or its id.")]

Stores = Annotated[
    Many, Option("--store", metavar="ID", help="Only this store, policy file entry or agent.")
]
Projects = Annotated[Many, Option("--project", metavar="PATH", help="Only what came from here.")]
Clients = Annotated[
    Many, Option("--client", metavar="NAME", help="Only what came from this client's projects.")
]
Kinds = Annotated[Many, Option("--kind", metavar="KIND", help=f"Only: {', '.join(KINDS)}.")]
Crawl = Annotated[
    list[Path] | None,
    Option("--crawl", metavar="DIR", help="Also look for projects anywhere under this folder."),
]
Sweep = Annotated[
    bool, Option("--sweep", help="Also search every other program's folder, and only report.")
]
Local = Annotated[bool, Option("--local", help="Skip every remote store.")]

Subjects = Annotated[
    Many,
    Option(
        "--subject",
        "-s",
        metavar="TEXT",
        help="A name, address, phone number or id. Repeat it for more of the same person's.",
    ),
]
PlainSubjects = Annotated[
    Many, Argument(metavar="[SUBJECT]...", help="The same as --subject.", show_default=False)
]
NoFollow = Annotated[
    bool,
    Option(
        "--no-follow", help="Search only for the subjects, not for identifiers found with them."
    ),
]
SubjectFile = Annotated[
    Path | None,
    Option("--subject-file", metavar="FILE", help="Subjects, one a line; - is standard input."),
]
Namesakes = Annotated[
    Many,
    Option("--not", metavar="TEXT", help="A namesake's identifier. Passages with it stay."),
]
StoreIds = Annotated[
    Many, Option("--id", metavar="STORE=ID", help="The person's user id in one store.")
]


def open_workspace(
    config: Path | None,
    data_dir: Path | None,
    home: Path | None = None,
    crawl: list[Path] | None = None,
) -> Workspace:
    from memcat.workspace import Workspace

    workspace = Workspace.open(config, data_dir, home)
    workspace.database.refuse_if_lost()
    for folder in map(workspace.env.expand, map(str, crawl or ())):
        if not folder.is_dir():
            raise UsageError(f"{folder} is not a folder.", "Give --crawl one that holds projects.")
        workspace.config.file.crawl.append(str(folder.absolute()))
    return workspace


def person_of(subjects: Many, file: Path | None, exclude: Many = None, ids: Many = None) -> Person:
    from memcat.erasure.selectors.person.request_files import read_subjects
    from memcat.subject.person import Person

    listed = read_subjects(file) if file else []
    return Person.parse([*(subjects or ()), *listed], exclude or (), ids or ())


def kinds_of(typed: Many) -> list[Kind]:
    if unknown := set(typed or ()) - set(KINDS):
        raise UsageError(f"There is no kind {min(unknown)!r}.", f"Choose from {', '.join(KINDS)}.")
    return [kind for kind in KINDS if kind in (typed or ())]


def search_scope_of(
    workspace: Workspace,
    stores: Sequence[str] | None = None,
    projects: Sequence[str] | None = None,
    clients: Sequence[str] | None = None,
    local: bool = False,
) -> SearchScope:
    from memcat.workspace import SearchScope

    return SearchScope.typed(workspace.env, stores or (), projects or (), clients or (), local)
