"""What sources and the engine hand to each other."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from memcat import system
from memcat.agents.conventions import Conventions
from memcat.model import Kind, Limit, Outcome, Problem, Store
from memcat.system.user_files import PlaceholderError

Editing = Literal[
    "edit",  # cuts can be applied to its parts
    "whole",  # it can only be deleted whole
    "residue",  # left-over bytes (free pages, a stale index): deleting it scrubs them
    "never",  # it cannot be erased; `Record.obstacle` says why
]


class Prefilter(Protocol):
    """A quick test on raw bytes that may fire too often, never too rarely. Thread-safe."""

    overlap: int  # bytes that consecutive chunks must share
    words: tuple[tuple[str, ...], ...]  # each spelling's tokens, for full-text indexes

    def fires(self, data: bytes) -> bool: ...

    def offsets(self, data: bytes) -> list[int]: ...


@dataclass(frozen=True)
class Hint:
    """What a selector looks for. A source may return too many records, never too few.

    Without triggers, every record is wanted. With them, a record is wanted if they fire on its
    content, path, title or owner, or if one of its owners is in `owners`.
    """

    triggers: Prefilter | None = None
    owners: frozenset[str] = frozenset()  # the person's identifiers, and ids linked in this store
    before: float | None = None  # only records last changed before this time are wanted
    advance: Callable[[int], None] = lambda size: None  # reports bytes searched


@dataclass(frozen=True, slots=True)
class Layout:
    """How a part is read and edited, beyond what its bytes show."""

    note: bool = False  # Markdown whose passages are removed; otherwise they become [erased]
    fixed: frozenset[str] = frozenset()  # dotted JSON paths never rewritten; "" is the whole part
    same_length: bool = False  # each line keeps its byte length
    speech: frozenset[str] = frozenset()  # JSON keys, besides the APIs' own, that hold a turn


@dataclass(slots=True)
class Part:
    """One body of bytes in a record: a file's content, a cell, a vendor's field.

    Its format (text, JSON, JSON Lines, gzip, zstd, UTF-16) is told from the bytes and `name`.
    """

    field: str
    content: bytes | Path
    layout: Layout = Layout()
    name: str = ""  # a file name, whose extension helps to tell the format
    offsets: list[int] | None = None  # where the hint's triggers fired, if already known


class Cut(NamedTuple):
    """Replace bytes of a part, counted after decompression. Apply cuts with `rewrite`."""

    field: str
    start: int
    end: int
    replacement: bytes

    def overlaps(self, other: Cut) -> bool:
        """Whether they share a byte, which an empty cut never does."""
        start, end = max(self.start, other.start), min(self.end, other.end)
        return self.field == other.field and start < end

    def covers(self, other: Cut) -> bool:
        return self.field == other.field and self.start <= other.start and other.end <= self.end


@dataclass(frozen=True, slots=True)
class Portion:
    """A stretch of a shared record with its own origin, such as a line of a prompt history."""

    start: int
    end: int
    projects: tuple[str, ...] = ()
    conversation: str = ""
    modified: float | None = None
    member: bool = False  # of a JSON object or array, so a comma goes with it
    merged: bool = False  # blends its projects, and the agent rebuilds it: it goes with any of them


@dataclass(slots=True, eq=False)
class Record:
    """The unit that a source can edit or delete: a file, a row, a vendor's record."""

    path: str  # with `where`, it identifies the record within its store
    kind: Kind
    parts: Sequence[Part] = ()
    where: dict[str, Any] = field(default_factory=dict)
    key: Any = None  # the source's own handle
    version: Any = None  # for the source to check that the record is still what was planned
    modified: float | None = None
    title: str = ""  # if it is the person, the record goes whole
    name: str = ""  # a file name or key, searched too; the source renames it on request
    owners: tuple[str, ...] = ()  # user ids or addresses; the person's records go whole
    projects: tuple[str, ...] = ()
    conversation: str = ""
    portions: Callable[[], Iterable[Portion]] | None = None  # of its first part, in order
    editing: Editing = "edit"
    obstacle: Problem | None = None  # a code of "held" or "in-use" becomes the outcome
    summary: bool = False  # merges several people's facts, so its name never takes it whole
    fixed_name: bool = False  # the agent finds it by `name`, which must stay
    via: Source | None = None  # applies its changes, if not the source that yielded it
    # Where a conversation is kept as many records. Called only while its source is being read.
    later: Callable[[], Iterator[Record]] | None = None  # the next few, in order
    same_message: Callable[[], Iterator[Record]] | None = None  # the other blocks of its message
    shared: bool = False  # not known to be one note or conversation, so it is no one's document
    whole_fields: Collection[str] = ()  # parts that cannot be edited: a hit there takes the record
    forks: Sequence[str] = ()  # conversations that read their beginning from this one

    def can_apply(self, cuts: Iterable[Cut]) -> bool:
        return self.editing == "edit" and not any(cut.field in self.whole_fields for cut in cuts)


@dataclass(frozen=True, slots=True)
class Account:
    """A vendor's user. If an address or the id is the person's, so is all that it owns."""

    id: str  # as in `Record.owners`
    identifiers: tuple[str, ...] = ()  # addresses, phone numbers, other ids
    name: str = ""  # only suggests the link


@dataclass(slots=True, eq=False)
class Change:
    """Delete a record, or else apply cuts to it and perhaps rename it."""

    record: Record
    delete: bool = False
    cuts: list[Cut] = field(default_factory=list)
    rename: str | None = None  # the new `Record.name`
    reason: str = ""  # shown in the plan for a derived change


@dataclass(slots=True)
class Result:
    change: Change
    outcome: Outcome
    problem: Problem | None = None  # required unless the outcome is "erased"
    ticket: Any = None  # for `settle` to poll


@dataclass(frozen=True)
class Reach:
    """What an erasure touches in one agent's stores."""

    changes: Sequence[Change]
    conversations: frozenset[str]  # those with a hit
    whole: bool  # records go by origin or age, not because of what they say


class Source:
    """Reads and changes one store. It never matches, checks holds or writes receipts.

    Each search discovers new sources, so an instance may cache what it has listed. An exception
    from any method fails this store alone; raise `SourceError` to say why.
    """

    roots: Sequence[Path] = ()  # the files and folders on this machine that it searches
    database_file: Path | None = None  # the SQLite file that keeps old text until `settle`
    gives_way = False  # it is dropped if other sources start from all its roots
    barrier: Problem | None = None  # why it is only searched; any hit in it is this problem
    claimed: Collection[str] = ()  # set by discovery: the real paths of all sources' roots
    real_roots: Sequence[str] = ()  # set by discovery: where each of `roots` leads
    conventions = Conventions()  # what its agent calls an index of notes, or a tool's arguments

    def __init__(self, store: Store) -> None:
        self.store = store

    def size(self) -> int:
        """The bytes that a search will report to `Hint.advance`, if known."""
        return 0

    def measure(self) -> Iterable[Problem]:
        """Fill in the store's `items`, `bytes`, `modified` and `controls`, for `scan`."""
        return ()

    def recognises(self, project: str) -> bool:
        """Whether a store that could not tell its project belongs to this one."""
        return False

    def accounts(self) -> Iterable[Account]:
        """The vendor's users. Called before `records`, to link the person to their ids."""
        return ()

    def notes(self, hint: Hint = Hint()) -> Iterable[Record]:
        """The files that the agent loads into conversations, where their lines are copied."""
        return ()

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        raise NotImplementedError

    def related(self, reach: Reach) -> Iterable[Change | Problem]:
        """What must go with these changes though no search finds it: owned rows, fragments.

        Called on every source of an agent that has a hit. Yields nothing once they are gone.
        """
        return ()

    def user_of(self, record: Record) -> str | None:
        """The running process that holds this record, if any."""
        return None

    def locked(self, changes: Sequence[Change]) -> AbstractContextManager[object]:
        """Hold the agent's own locks while the changes are applied and settled."""
        return nullcontext()

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        """One result a change, in order of application. Idempotent; checks each version.

        Called for the copies first, then for the records that are the person.
        """
        raise NotImplementedError

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        """Vacuum, prune or poll, once, and yield each result as it now stands."""
        return iter(results)

    def tidy(self) -> None:
        """Remove what a killed purge left behind. Called by every purge."""

    def close(self) -> None:
        """Release connections."""


class SourceError(Exception):
    """A whole store failed. The engine turns it into a problem, and the others go on."""

    def __init__(self, code: str, reason: str, next_step: str, retryable: bool = False) -> None:
        super().__init__(reason)
        self.code, self.reason, self.next_step, self.retryable = code, reason, next_step, retryable

    def problem(self, store: str | None, path: str | None = None) -> Problem:
        return Problem(self.code, store, path, self.reason, self.next_step, self.retryable)


# A plugin that calls sys.exit() must not end memcat as if all were well.
FAILURES = (Exception, SystemExit)


def as_problem(error: BaseException, store: str | None, path: str | None = None) -> Problem:
    """Name the cause of any failure, and the next step."""
    if isinstance(error, SourceError):
        return error.problem(store, path)
    if isinstance(error, PlaceholderError):
        return Problem("placeholder", store, error.filename, error.reason, error.next_step, True)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        if "space" in cause or "quota" in cause or "too large" in cause:
            return Problem("disk-full", store, path, cause, "Free some space and run again.", True)
        if system.current.is_in_use(error):
            reason = "It is in use by another program."
            return Problem("in-use", store, path, reason, "Close it there, and run again.", True)
        step = system.current.step_after(error)
        step = step or "Check that you can read and write it, then run again."
        # Not as its path: more than that file was left unread, and `accept:` must not excuse it.
        cause = f"{error.filename}: {cause}" if error.filename and not path else cause
        return Problem("unreadable", store, path, cause, step, True)
    # An unexpected message could quote remembered text or a key, so only its type is kept.
    reason = f"Its scanner failed with {type(error).__name__}."
    step = "Run again with MEMCAT_DEBUG=1, and report the details to the scanner's author."
    _show_for_debugging(error)
    return Problem("crashed", store, path, reason, step)


def _show_for_debugging(error: BaseException) -> None:
    import os
    import traceback

    if os.environ.get("MEMCAT_DEBUG"):
        traceback.print_exception(error)
