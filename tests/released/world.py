"""The machines of a frozen company, driven through memcat's public surface only.

This also runs under the released code, so it imports nothing of the other tests.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

import httpx

# Store ids, hit ids, plans and enrolments hold absolute paths and the server's address, sealed or
# hashed. So the frozen files are opened where they were written, by one process at a time.
ROOT = Path("/tmp/memcat-released")
PORT = 18757
URL = f"http://127.0.0.1:{PORT}"


class Machine:
    def __init__(self, name):
        self.home = ROOT / name
        self.variables = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "MEMCAT_SYSTEM_DIR": str(self.home / "etc"),
            "MEMCAT_MACHINE_DIR": str(self.home),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "COLUMNS": "200",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def run(self, *arguments):
        """The exit code and the output of the `memcat` program, run in this process."""
        main = next(iter(entry_points(group="console_scripts", name="memcat"))).load()
        out, err = io.StringIO(), io.StringIO()
        with (
            mock.patch.dict(os.environ, self.variables, clear=True),
            mock.patch.object(sys, "argv", ["memcat", *map(str, arguments)]),
            mock.patch.object(sys, "stdin", io.StringIO()),
            mock.patch("tempfile.tempdir", self.variables["TMPDIR"]),
            mock.patch.multiple("gc", freeze=mock.DEFAULT, set_threshold=mock.DEFAULT),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as stop:
                return stop.code, out.getvalue() or err.getvalue()
        return 0, out.getvalue()

    def __call__(self, *arguments, expect=0):
        """What it prints with --json. `expect=None` accepts any exit code."""
        code, out = self.run(*arguments, "--json")
        assert expect in (None, code), (arguments, code, out)
        return json.loads(out)

    def memory(self):
        """What its agents remember, by path."""
        files = (path for path in sorted(self.home.glob(".claude/**/*")) if path.is_file())
        return {str(path.relative_to(self.home)): path.read_text("utf-8") for path in files}


class ServerMachine(Machine):
    def run(self, *arguments):
        """In a process of its own, since one keeps the server's database open to its end."""
        command = [sys.executable, "-P", "-m", "memcat", *map(str, arguments)]
        done = subprocess.run(command, env=self.variables, capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout or done.stderr


desk, laptop, server = Machine("desk"), Machine("laptop"), ServerMachine("server")


@contextmanager
def serving():
    """A client of the server, which has bound its port before anything calls it."""
    command = [sys.executable, "-P", "-m", "memcat", "serve", "--port", str(PORT)]
    options = {"env": server.variables, "cwd": server.home, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            assert URL in process.stdout.readline(), f"No server started. Is port {PORT} taken?"
            with httpx.Client(base_url=URL, timeout=60) as client:
                yield client
        finally:
            process.terminate()


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def team_memory(client, token):
    body = {"agent_id": "bot", "query": "*", "k": 50}
    reply = client.post("/v1/stores/billing/recall", json=body, headers=bearer(token))
    return sorted(each["content"] for each in reply.raise_for_status().json()["results"])


def read_json(path):
    return json.loads(path.read_text("utf-8"))


@contextmanager
def root_to_ourselves():
    import fcntl

    lock = os.open(f"{ROOT}.lock", os.O_CREAT | os.O_RDONLY | os.O_NOFOLLOW, 0o644)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _empty_root()
        yield
    finally:
        shutil.rmtree(ROOT, ignore_errors=True)
        os.close(lock)


def unpack(archive):
    _empty_root()
    with tarfile.open(archive) as files:
        files.extractall(ROOT, filter="data")


def _empty_root():
    shutil.rmtree(ROOT, ignore_errors=True)
    ROOT.mkdir(mode=0o700)
