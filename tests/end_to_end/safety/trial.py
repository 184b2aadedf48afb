"""One purge of the busy home, over and over, held against a run that nothing disturbed."""

import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.end_to_end.laptop.home import HER
from tests.end_to_end.safety.busy_home import ACME_TRACES, HER_TRACES, BusyHome
from tests.end_to_end.safety.tracing import changes
from tests.support.traces import snapshot, traces

DATA, DRAFT = ".local", ".memcat.draft"
_NOT_PLAIN_FILES = (DATA, "*.sqlite*", "*/.git*")
# The fork has these patterns compiled already. What is written is the same.
QUICK = {"MEMCAT_PLAIN_SEARCH": "1"}


def some_of(points, number):
    return sorted(random.Random(8).sample(points, min(number, len(points))))


class Trial:
    def __init__(self, memcat, folder, scope):
        self.memcat, self.home, self._original = memcat, memcat.home, folder / "original"
        self.busy = BusyHome(self.home)
        is_person = scope == "person"
        self.needles = HER_TRACES if is_person else ACME_TRACES
        self.scope = HER if is_person else ("--project", self.home / "acme")
        self._may_name_it = () if is_person else (f"{DATA}/*/receipts/2*",)  # the project's path
        shutil.copytree(self.home, self._original, symlinks=True)
        self._old = self._state()
        assert all(traces(self.home, needle) for needle in self.needles)
        fork = self.fork(traced=True)
        self.points = list(enumerate(changes(fork)))
        assert fork.wait().code == 0
        self.new = self._state()
        assert self.traces() == []

    def fork(self, *more, traced=False):
        arguments = ("purge", *self.scope, "--yes", "--json", *more)
        return self.memcat.fork(*arguments, env=QUICK, traced=traced)

    def run(self, *more):
        return self.fork(*more).release().wait()

    def reset(self):
        for path in self.home.iterdir():
            shutil.rmtree(path)
        shutil.copytree(self._original, self.home, symlinks=True, dirs_exist_ok=True)

    def traces(self):
        return traces(self.home, *self.needles, skip=self._may_name_it)

    def check_nothing_is_torn(self, ignoring=()):
        for name, now in self._state().items():
            if not name.endswith((DRAFT, *ignoring)):
                edited = self.new.get(name.replace("ines_baecker", "erased"))
                assert now in (self._old.get(name), self.new.get(name), edited), name
        kept = {name for name in self._old if name in self.new}
        assert kept <= {path.relative_to(self.home).as_posix() for path in self.home.rglob("*")}

    def check_nothing_was_done(self):
        assert self._state() == self._old

    def check_no_receipt_claims_too_much(self):
        if any(receipt["status"] == "complete" for receipt in self.memcat.receipts()):
            assert self.traces() == []

    def check_next_run_finishes(self, ignoring=()):
        run = self.run()
        assert run.code == 0, run.json["problems"]
        self.check_finished(ignoring)

    def check_finished(self, ignoring=()):
        now = self._state()
        names = {name for name in (*now, *self.new) if not name.endswith(ignoring)}
        assert {name for name in names if now.get(name) != self.new.get(name)} == set()
        assert self.traces() == []
        litter = (f"*{DRAFT}", "*.sealed", ".git*")
        assert [path for pattern in litter for path in self.home.rglob(pattern)] == []

    def _state(self):
        databases = self.home.glob(".codex/*.sqlite")
        rows = {path.relative_to(self.home).as_posix(): _rows(path) for path in databases}
        files = snapshot(self.home, _NOT_PLAIN_FILES)
        return {name: entry for name, entry in files.items() if entry.mtime_ns} | rows


def _rows(database):
    """As its agent would find them, after SQLite has recovered a copy."""
    with tempfile.TemporaryDirectory() as folder:
        for path in database.parent.glob(f"{database.name}*"):
            shutil.copy(path, folder)
        with closing(sqlite3.connect(Path(folder, database.name))) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return [line for line in connection.iterdump() if line.startswith("INSERT")]
