"""A real full disk: a small tmpfs, in a mount namespace of its own."""

import ctypes
import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from tests.end_to_end.safety.trial import Trial
from tests.support.needs import missing, need_program

PAGE = os.sysconf("SC_PAGESIZE")


def enter_namespaces(pid):
    for kind in ("user", "mnt"):
        with open(f"/proc/{pid}/ns/{kind}", "rb") as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0


@contextmanager
def nearly_full(memcat, folder, free_pages):
    """Meanwhile memcat sees a copy of the folder on such a disk. Then the copy replaces it."""
    folder.mkdir(parents=True, exist_ok=True)
    script = 'mount -t tmpfs -o size=4m small "$0" && echo mounted && exec cat'
    command = [need_program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            missing("user namespaces")
        disk = Path(f"/proc/{holder.pid}/root{folder}")
        shutil.copytree(folder, disk, symlinks=True, dirs_exist_ok=True)
        filler = os.open(disk, os.O_TMPFILE | os.O_WRONLY)
        os.posix_fallocate(filler, 0, shutil.disk_usage(disk).free - free_pages * PAGE)
        # Open files keep their pages, or one store's deletions might make room for the next.
        files = [path for path in disk.rglob("*") if path.is_file() and not free_pages]
        held = [os.open(path, os.O_PATH) for path in files]
        memcat.prepare = partial(enter_namespaces, holder.pid)
        yield
        memcat.prepare = None
        for descriptor in (filler, *held):
            os.close(descriptor)
        for path in folder.iterdir():  # removing the folder itself would unmount the disk
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(disk, folder, symlinks=True, dirs_exist_ok=True)


def test_a_receipt_that_does_not_fit_is_no_usage_error(memcat, tmp_path):
    """Exit code 2 would say that nothing was erased."""
    trial = Trial(memcat, tmp_path, "person")
    trial.reset()

    with nearly_full(memcat, memcat.data / "receipts", 0):
        run = trial.run()

    assert (run.code, run.json["problems"][0]["code"]) == (3, "unrecorded")
    assert memcat.receipts() == []
    trial.check_next_run_finishes()


@pytest.mark.parametrize(
    ("scope", "folder", "free"),
    [
        ("person", ".claude", [0]),
        ("person", ".codex", [0, 2, 4, 7]),
        ("project", ".codex", [0, 2, 4, 7]),
        ("person", ".local/share/memcat", [0, 2, 4, 12, 20, 24]),
        ("project", ".local/share/memcat", [3, 22]),
    ],
)
def test_a_full_disk_tears_nothing_and_the_next_run_finishes(
    memcat, home, tmp_path, scope, folder, free
):
    trial, codes = Trial(memcat, tmp_path, scope), set()

    for free_pages in free:
        print("Free pages:", free_pages)
        trial.reset()

        with nearly_full(memcat, home / folder, free_pages):
            run = trial.run()

        codes.add(run.code)
        trial.check_nothing_is_torn()
        trial.check_no_receipt_claims_too_much()
        assert all("space" in problem["next_step"] for problem in run.json["problems"])
        if run.code == 0:
            trial.check_finished()
        elif run.code == 2:
            trial.check_nothing_was_done()
        trial.check_next_run_finishes()
    assert codes - {0}
