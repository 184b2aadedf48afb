"""An unfinished purge, kept encrypted, so that a crash loses no target."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from memcat.erasure.plan import Job
from memcat.erasure.sealed_files import SealedFiles
from memcat.receipts.files import receipt_path
from memcat.workspace import SearchScope, Workspace


@dataclass
class OpenRequest:
    id: str  # of the receipt that its run wrote, or would have written
    home: str
    request: dict[str, Any]  # the selector's
    # The search scope and the pending work, under their stored names.
    narrowing: dict[str, Any]
    owed: dict[str, list[str]]
    resumable: bool  # without anyone asking again
    resumed: list[str] = field(default_factory=list)  # the runs that it took over

    def limits(self) -> SearchScope:
        return SearchScope.restored(self.narrowing)


def open_requests(workspace: Workspace) -> list[OpenRequest]:
    """This home's, oldest first."""
    return [OpenRequest(**saved) for saved in _files(workspace).of_this_home()]


def resume(job: Job) -> None:
    """Add what earlier runs derived. One that asked for more than this job stays open."""
    for earlier in open_requests(job.workspace):
        person = job.selector.resume(earlier.request)
        if person is None:
            continue
        for agent, conversations in earlier.owed.items():
            job.pending.setdefault(agent, set()).update(conversations)
        if job.search_scope in (earlier.limits(), SearchScope()):
            # A run that was killed wrote no receipt to stand for those before it.
            if not receipt_path(job.workspace, earlier.id).exists():
                job.resumed |= dict.fromkeys(earlier.resumed, person)
            job.resumed[earlier.id] = person


def save(job: Job, person: int, receipt_id: str) -> None:
    """It takes the place of those that the job resumed."""
    workspace = job.workspace
    resumed = [earlier for earlier, whose in job.resumed.items() if whose == person]
    if request := job.selector.request(person):
        pending = {agent: sorted(conversations) for agent, conversations in job.pending.items()}
        resumable = job.resumable and job.review is None
        saved = OpenRequest(
            receipt_id, workspace.home_key, request, asdict(job.search_scope), pending, resumable
        )
        saved.resumed = resumed
        _files(workspace).save(receipt_id, asdict(saved))
    for earlier in resumed:
        close(workspace, earlier)


def close(workspace: Workspace, receipt_id: str) -> None:
    _files(workspace).remove(receipt_id)


def _files(workspace: Workspace) -> SealedFiles:
    return SealedFiles(workspace, "requests")
