"""One officer reviews the plans, and another approves them.

Each passes the `revision` that they looked at, so what arrived since is not waved through.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    case,
    exists,
    func,
    select,
    true,
    update,
)

from memcat.fleet.combined import ONLY_POSSIBLE
from memcat.model import UsageError
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import machines
from memcat.server.fleet.intake import required_reason
from memcat.server.fleet.paging import storable
from memcat.server.fleet.plans import INCLUDE, KEEP, UNDECIDED, redacted_of
from memcat.server.fleet.sealed import person_of
from memcat.server.fleet.states import (
    APPROVED,
    DONE,
    INCOMPLETE,
    PILOTS,
    PLANNED,
    REVIEWED,
    is_paused,
    revise,
)
from memcat.server.fleet.tables import passages, requests, tasks

_beside = passages.alias()
_GOING_SNAPSHOTS = select(_beside.c.snapshot).where(
    _beside.c.decision == INCLUDE, _beside.c.snapshot.is_not(None)
)
# Groups of passages, which a choice may name in place of one passage or machine.
GROUPS = {
    "undecided": passages.c.decision == UNDECIDED,
    "possible": passages.c.reason == ONLY_POSSIBLE,
    # To be kept, but in a snapshot that can only go whole, and must for another passage.
    "conflicts": (passages.c.decision == KEEP)
    & passages.c.snapshot.is_not(None)
    & passages.c.snapshot.in_(_GOING_SNAPSHOTS),
}


@dataclass(frozen=True)
class Look:
    """Who looked at a request, and at which revision. None is the request as it is now."""

    officer: str
    revision: int | None = None

    def saw(self) -> ColumnElement[bool]:
        """Holds for a machine whose plan has changed since only by this officer's own marks."""
        if self.revision is None:
            return true()
        marked = (tasks.c.state == PLANNED) & (tasks.c.reviewer == self.officer)
        return (tasks.c.revision <= max(min(self.revision, 2**31 - 1), -1)) | marked


@dataclass(frozen=True)
class Choices:
    """Each names a passage, a whole machine, or one of the `GROUPS`."""

    keep: Sequence[str] = ()
    include: Sequence[str] = ()
    reason: str = ""  # for those that are kept
    all_copies: bool = False  # a passage stands for its copies in any place and on any machine


def mark(backend: Backend, request_id: str, look: Look, choices: Choices) -> None:
    """Decide on passages. Their machines then need a review again."""
    with backend.database.write() as connection:
        _mark(backend, connection, revise(connection, request_id), look, choices)


def review(backend: Backend, request_id: str, look: Look, choices: Choices) -> None:
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        _mark(backend, connection, request, look, choices)
        seen = select(tasks.c.machine).where(tasks.c.request == request.id, look.saw())
        _insist_on_decided(connection, request, seen.where(tasks.c.state == PLANNED))
        done = {"state": REVIEWED, "revision": request.revision, "reviewer": look.officer}
        shown = _of(request, tasks.c.state == PLANNED, look.saw())
        connection.execute(shown.values(done))
        reviewed = (tasks.c.reviewer == look.officer) | look.saw()
        stands = exists().where(tasks.c.request == request.id, tasks.c.state == REVIEWED, reviewed)
        if not connection.scalar(select(stands)):
            message = "No plan that you have seen awaits a review. Look at the request again."
            raise ApiError(409, "conflict", message)


def redact(
    backend: Backend,
    request_id: str,
    look: Look,
    passage: str,
    black_out: Sequence[str],
    restore: Sequence[str],
) -> None:
    """Change what the access report shows of a passage and its copies. They need a review again."""
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        if request.kind != "access":
            raise ApiError(409, "conflict", "Only an access request has a report.")
        if not (black_out or restore):
            raise UsageError("That would change nothing.", "Give words to black out or restore.")
        copies = select(passages).where(*_open(request), _copies_of(request, storable(passage)))
        if not (rows := connection.execute(copies).all()):
            raise ApiError(404, "not-found", "That is not a passage that awaits a decision here.")
        person = person_of(backend, connection, request.id)
        for row in rows:
            sealed = backend.vault.decrypt(row.sealed)
            redacted = redacted_of(sealed, person)
            if not all(map(redacted.has, [*black_out, *restore])):
                raise UsageError("The passage does not have those words.", "Copy them from it.")
            sealed["redacted"] = redacted.changed(black_out, restore).plain()
            sealed["edits"] = [*sealed.get("edits", []), (black_out, restore)]
            same = update(passages).filter_by(request=request.id, id=row.id)
            connection.execute(same.values(sealed=backend.vault.encrypt(sealed)))
        _await_review(connection, request, look, {row.machine for row in rows})


def is_own_review(connection: Connection, officer: str, request_id: str) -> bool:
    """Whether all that awaits approval was reviewed by this officer."""
    reviewers = select(tasks.c.reviewer).where(
        tasks.c.request == storable(request_id), tasks.c.state == REVIEWED
    )
    names = {name.casefold() for name in connection.scalars(reviewers.distinct())}
    return names == {officer.casefold()}


def approve(backend: Backend, request_id: str, look: Look) -> None:
    officer = look.officer
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        chosen = [tasks.c.state == REVIEWED, look.saw()]
        chosen.append(func.lower(tasks.c.reviewer) != func.lower(officer))
        covered = select(tasks.c.machine).where(tasks.c.request == request.id, *chosen)
        theirs = (passages.c.request == request.id) & passages.c.machine.in_(covered)
        connection.execute(update(passages).where(theirs).values(approved=1))
        approved = 0
        if request.kind == "erasure":
            to_erase = exists().where(
                passages.c.request == request.id,
                passages.c.machine == tasks.c.machine,
                passages.c.decision == INCLUDE,
            )
            erase = _of(request, *chosen, to_erase)
            values = {"state": APPROVED, "step": "erase", "approver": officer}
            approved += connection.execute(erase.values(values)).rowcount
        searched_all = tasks.c.outcome == "found"
        result = "kept" if request.kind == "erasure" else "found"
        finish = _of(request, *chosen).values(
            state=case((searched_all, DONE), else_=INCOMPLETE),
            outcome=case((searched_all, result), else_=tasks.c.outcome),
            approver=officer,
        )
        if not approved + connection.execute(finish).rowcount:
            raise ApiError(
                409,
                "conflict",
                "No plan that you have seen is waiting for approval."
                " Another officer reviews each first, with `memcat request review`.",
            )
        # An access report that was exported before this lacks what was just approved.
        connection.execute(
            update(requests).where(requests.c.id == request.id).values(exported=None)
        )


def resume(backend: Backend, request_id: str) -> None:
    """Let every machine erase, though one of the first failed."""
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        if not is_paused(connection, request):
            raise ApiError(409, "conflict", "The request is not paused.")
        connection.execute(
            update(requests).where(requests.c.id == request.id).values(proven=PILOTS)
        )


def _of(request: Row[Any], *conditions: ColumnElement[bool]) -> Any:
    return update(tasks).where(tasks.c.request == request.id, *conditions)


def _mark(
    backend: Backend, connection: Connection, request: Row[Any], look: Look, choices: Choices
) -> None:
    _await_review(connection, request, look, _decide(backend, connection, request, look, choices))


def _await_review(
    connection: Connection, request: Row[Any], look: Look, concerned: set[str]
) -> None:
    changed = _of(request, tasks.c.machine.in_(concerned))
    marker = case((look.saw(), look.officer), else_=None)
    connection.execute(changed.values(state=PLANNED, revision=request.revision, reviewer=marker))


def _decide(
    backend: Backend, connection: Connection, request: Row[Any], look: Look, chosen: Choices
) -> set[str]:
    """Returns the machines concerned."""
    keep, include = chosen.keep, chosen.include
    if set(keep) & set(include):
        raise UsageError("The same passage is both kept and included.", "Choose one.")
    why = required_reason(person_of(backend, connection, request.id), chosen.reason) if keep else ""
    choices = [(each, INCLUDE, "") for each in include] + [(each, KEEP, why) for each in keep]
    changed: set[str] = set()
    # The widest first, so that a choice about one passage overrides that about its machine.
    for written, decision, note in sorted(choices, key=lambda choice: _is_passage(choice[0])):
        name = storable(written)
        meant: ColumnElement[bool]
        if name in GROUPS:
            seen = select(tasks.c.machine).where(tasks.c.request == request.id, look.saw())
            meant = GROUPS[name] & passages.c.machine.in_(seen)
        elif not _is_passage(name):
            meant = passages.c.machine == machines.resolve(connection, name)
        else:
            meant = _copies_of(request, name) if chosen.all_copies else passages.c.id == name
        statement = update(passages).where(*_open(request), meant)
        marked = statement.values(decision=decision, reason=note).returning(passages.c.machine)
        if not (concerned := set(connection.scalars(marked))):
            message = f"{name[:40]} is not a passage or a machine that awaits a decision here."
            raise ApiError(404, "not-found", message)
        changed |= concerned
    return changed


def _open(request: Row[Any]) -> list[ColumnElement[bool]]:
    """Holds for the passages on which officers may still decide."""
    unapproved = select(tasks.c.machine).where(
        tasks.c.request == request.id, tasks.c.state.in_((PLANNED, REVIEWED))
    )
    own = passages.c.request == request.id
    return [own, passages.c.approved == 0, passages.c.machine.in_(unapproved)]


def _copies_of(request: Row[Any], passage: str) -> ColumnElement[bool]:
    one = passages.alias()
    digest = select(one.c.digest).where(one.c.request == request.id, one.c.id == passage)
    return passages.c.digest == digest.scalar_subquery()


def _insist_on_decided(connection: Connection, request: Row[Any], seen: Select[Any]) -> None:
    undecided = exists().where(
        passages.c.request == request.id, GROUPS["undecided"], passages.c.machine.in_(seen)
    )
    if connection.scalar(select(undecided)):
        raise ApiError(
            409,
            "undecided",
            "Passages that may be a namesake's are undecided, so the review cannot be finished."
            " Give each to --keep or --include, or all of them as `undecided`.",
        )


def _is_passage(written: str) -> bool:
    return written.startswith("passage-")
