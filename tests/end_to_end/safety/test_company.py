"""A purge with an agent that appends meanwhile, and with a second purge."""

import os
import signal
import threading
from contextlib import contextmanager

import pytest

from tests.end_to_end.laptop.home import HER, HIM, NAME, lines, parsed
from tests.end_to_end.safety.tracing import changes
from tests.end_to_end.safety.trial import QUICK, Trial, some_of

SCOPES = ["person", "project"]
APPENDED = ".jsonl"


class Agent:
    """Opens, appends and closes for each line, as Claude Code does."""

    def __init__(self, busy):
        self.paths, self.written = (busy.history, busy.transcript), 0
        self._project = str(busy.home / "globex")

    def line(self):
        self.written += 1
        return lines({"number": self.written, "project": self._project}).encode()

    def append(self):
        line = self.line()
        for path in self.paths:
            with open(path, "ab") as file:
                file.write(line)

    @contextmanager
    def running(self):
        def work():
            while not stop.wait(0.001):
                self.append()

        stop, thread = threading.Event(), threading.Thread(target=work)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def check_no_line_is_lost(self):
        for path in self.paths:
            numbers = [record["number"] for record in parsed(path) if "number" in record]
            assert sorted(numbers) == list(range(1, self.written + 1)), path.name


@pytest.mark.parametrize("scope", SCOPES)
def test_no_appended_line_is_lost(memcat, tmp_path, scope):
    trial = Trial(memcat, tmp_path, scope)

    trial.reset()
    agent, fork = Agent(trial.busy), trial.fork(traced=True)
    for _ in changes(fork):
        agent.append()
    assert fork.wait().code == 0
    agent.check_no_line_is_lost()
    trial.check_finished(ignoring=(APPENDED,))

    for _ in range(3):
        trial.reset()
        with (agent := Agent(trial.busy)).running():
            trial.check_next_run_finishes(ignoring=(APPENDED,))
        agent.check_no_line_is_lost()


@pytest.mark.parametrize("scope", SCOPES)
def test_nor_when_the_purge_is_killed(memcat, tmp_path, scope):
    trial = Trial(memcat, tmp_path, scope)
    renames = [point for point, call in trial.points if call == "rename"]

    for point in some_of(renames, 4):
        trial.reset()
        agent, fork = Agent(trial.busy), trial.fork(traced=True)
        for number, call in enumerate(changes(fork)):
            if number == point:
                os.kill(fork.pid, signal.SIGKILL)
            elif number < point and call == "fsync":
                agent.append()
        assert fork.wait().code == -signal.SIGKILL

        trial.check_nothing_is_torn(ignoring=(APPENDED,))
        trial.check_next_run_finishes(ignoring=(APPENDED,))
        agent.check_no_line_is_lost()


def test_a_writer_that_is_slow_after_it_opened_the_file_loses_nothing(memcat, claude):
    transcript = claude.conversation("app", f"{NAME} called.")
    fork, late = memcat.fork("purge", *HER, "--yes", env=QUICK, traced=True), None

    for call in changes(fork):
        if call == "rename" and not late and any(transcript.parent.glob(".*draft")):
            file = open(transcript, "ab")  # noqa: SIM115
            late = threading.Timer(0.3, lambda f=file: (f.write(b'{"late":1}\n'), f.close()))
            late.start()
    late.join()

    assert fork.wait().code == 0
    assert parsed(transcript)[1:] == [{"late": 1}]


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("data_folder", ["same", "other"])
def test_two_purges_at_once(memcat, tmp_path, scope, data_folder):
    trial = Trial(memcat, tmp_path, scope)
    more = () if data_folder == "same" else ("--data-dir", tmp_path / "other")

    for point in some_of([point for point, _ in trial.points], 3):
        print("The second starts at", point)
        trial.reset()
        first, second = trial.fork(traced=True), trial.fork(*more)
        for number, _ in enumerate(changes(first)):
            if number == point:
                second.release().has_ended(within=0.5)  # unless it has to wait for the first
        runs = first.wait(), second.wait()

        trial.check_nothing_is_torn()
        if data_folder == "same":
            assert [run.code for run in runs] == [0, 0]
        if any(run.code == 0 for run in runs):
            assert trial.traces() == []
        trial.check_next_run_finishes()


def test_a_plan_that_waited_never_cuts_what_another_purge_rewrote(memcat, codex):
    """Such a file keeps its size and time, and may get its inode's number back."""
    _, rollout = codex.thread("app", "Hello", f"{HIM} {NAME} called. The build is green.")
    fork = memcat.fork("purge", *HER, "--yes", env=QUICK, traced=True)
    before = rollout.stat()
    shifted = rollout.read_bytes().replace(HIM.encode(), b"[erased]")
    waiting = [shifted[:-1].ljust(before.st_size - 1) + b"\n"]

    for _ in changes(fork):
        if waiting and (memcat.data / "purge.lock").exists():  # so its plan is made
            rollout.write_bytes(waiting.pop())
            os.utime(rollout, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert fork.wait().code == 0
    assert parsed(rollout)[-1]["payload"]["text"] == "[erased] The build is green."
