"""One run: take the lease, bring the files down, and send changes up until the agent ends."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from memcat.guard.homes import usual_home
from memcat.model import Problem, Store, UsageError
from memcat.policy.holds import covers
from memcat.records import SourceError, as_problem
from memcat.run.agents import agents_for
from memcat.run.bucket import Bucket
from memcat.run.lease import Lease
from memcat.run.mirror import Mirror
from memcat.run.screening import Screen
from memcat.sources.pacing import polls
from memcat.workspace import Workspace

_PAUSE = 0.1  # seconds between two looks at the files
_ERASURE_CHECK = 2  # seconds between two questions to an idle store
_GRACE = 10  # seconds for an agent to end, and for the last changes to get through


class Fenced(SourceError):
    """Nothing more may be sent in this run."""


@dataclass
class Session:
    workspace: Workspace
    bucket: Bucket
    store: Store
    command: Sequence[str]
    tell: Callable[[str], None]
    lease_seconds: float = 15
    mirrors: list[Mirror] = field(init=False)
    lease: Lease = field(init=False)

    def __post_init__(self) -> None:
        if not shutil.which(self.command[0]):
            raise UsageError(f"There is no program {self.command[0]!r}.", "Check the command.")
        screen = Screen(self.workspace.suppressions.active())
        self.mirrors = [
            Mirror(
                agent, usual_home(self.workspace.env, agent.name), self.bucket, screen, self.tell
            )
            for agent in agents_for(self.command)
        ]
        self.lease = Lease(self.bucket, self.lease_seconds)
        self._erasure, self._asked = "", 0.0
        self._held: set[str] = set()  # objects that the agent deleted and a hold keeps

    def run(self, patience: float = 0) -> tuple[int, Problem | None]:
        """The agent's exit code, and why some of its work is not in the store, if so."""
        self.lease.acquire(patience, self.tell)
        try:
            self._pull()
            with _started(self.command) as agent:
                problem = self._follow(agent)
            code = agent.returncode
            if problem is None:
                problem = self._finish(was_killed=code < 0)
            if problem and problem.code == "erased-meanwhile":
                with suppress(SourceError, OSError):  # the next run would do it too
                    self._pull()
            if not problem or problem.code == "erased-meanwhile":
                for mirror in self.mirrors:
                    mirror.close()
        finally:
            self.lease.release()
        return 128 - code if code < 0 else code, problem

    def _pull(self) -> None:
        self._erasure = self.bucket.erasure()
        for mirror in self.mirrors:
            mirror.pull(self._erasure)

    def _follow(self, agent: subprocess.Popen[bytes]) -> Problem | None:
        failing = False
        while agent.poll() is None:
            started = time.process_time()
            try:
                self._push()
            except Fenced as error:
                return error.problem(None)
            except (SourceError, OSError, UsageError) as error:
                if not failing:
                    self.tell(f"Changes are not reaching the store yet: {_problem(error).reason}")
                failing = True
            else:
                failing = False
            # A large home is looked at less often, so that the looking stays cheap.
            pause = max(_PAUSE, min(10 * (time.process_time() - started), 2), failing)
            with suppress(subprocess.TimeoutExpired):
                agent.wait(pause)
        return None

    def _finish(self, was_killed: bool) -> Problem | None:
        problem = None
        for _ in polls(_GRACE):
            try:
                self._push(last=True, deleting=not was_killed)
                if not any(mirror.changes(last=True) for mirror in self.mirrors):
                    return None
                reason = "Something kept writing after the agent ended."
                problem = Problem("unsent", None, None, reason, "Run again in this home.", True)
            except (SourceError, OSError, UsageError) as error:
                problem = _problem(error)
                if not problem.retryable:
                    break
        return problem

    def _push(self, last: bool = False, deleting: bool = True) -> None:
        work = [
            (mirror, mirror.changes(last=last), self._deletions(mirror, last) if deleting else [])
            for mirror in self.mirrors
        ]
        self._check_fence(is_sending=any(changes or gone for _, changes, gone in work))
        for mirror, changes, deletions in work:
            mirror.push(changes, deletions)

    def _deletions(self, mirror: Mirror, last: bool) -> list[str]:
        names = mirror.deletions(last=last)
        return [name for name in names if not self._is_held(f"{mirror.agent.name}/{name}")]

    def _is_held(self, key: str) -> bool:
        """Holds are read at each deletion, so that one placed during the run binds it."""
        if key in self._held:
            return True
        if hold := covers(self.workspace.holds.active(), self.store, texts=self._stored_at(key)):
            self._held.add(key)
            self.tell(f"The legal hold {hold.id} keeps a deleted note in the store.")
        return hold is not None

    def _stored_at(self, key: str) -> Iterator[str]:
        yield key.rpartition("/")[2]
        if stored := self.bucket.get(key):
            yield stored.data.decode(errors="replace")

    def _check_fence(self, is_sending: bool) -> None:
        if self.lease.is_lost:
            reason = "Another run has taken the store's lease, so this one was ended."
            raise Fenced("lease-lost", reason, "Run again when that one has finished.")
        if is_sending and not all(mirror.manifest.path.exists() for mirror in self.mirrors):
            reason = "The agent's folder was wiped, and what is left must not replace the store."
            raise Fenced("wiped", reason, "Run again to bring the files back.")
        if is_sending and not self.lease.is_held:
            reason = "The lease could not be renewed."
            raise SourceError("unreachable", reason, "Check the store, then run again here.", True)
        if is_sending or time.monotonic() - self._asked > _ERASURE_CHECK:
            self._asked = time.monotonic()
            if self.bucket.erasure() != self._erasure:
                reason = "Someone was erased from the store, and the agent could write them back."
                step = "It was ended. Run it again to resume from the clean copy."
                raise Fenced("erased-meanwhile", reason, step)


def _problem(error: Exception) -> Problem:
    if isinstance(error, UsageError):  # the server no longer hands out keys, for one
        return Problem("refused", None, None, error.message, error.next_step)
    return as_problem(error, None)


@contextmanager
def _started(command: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    """The agent gets our signals, and does not outlive the block."""
    agent = subprocess.Popen(command)

    def pass_on(number: int, _: object) -> None:
        if number != signal.SIGINT or not os.isatty(0):  # a terminal signals the agent itself
            agent.send_signal(number)

    names = [name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {name: signal.signal(getattr(signal, name), pass_on) for name in names}
    try:
        yield agent
    finally:
        agent.terminate()
        with suppress(subprocess.TimeoutExpired):
            agent.wait(_GRACE)
        agent.kill()
        agent.wait()
        for name, handler in before.items():
            signal.signal(getattr(signal, name), handler)
