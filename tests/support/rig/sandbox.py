"""A made-up user's machine: its own network, process table, /home/dev, /tmp and environment."""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import needs, warm_start
from tests.support.cli import Run
from tests.support.rig.waiting import PATIENCE, wait_until

HOME = "/home/dev"
_RELEASES = "-newest" if os.environ.get("MEMCAT_TEST_AGENTS") == "newest" else ""
AGENTS = needs.TOOLS.resolve() / f"agents{_RELEASES}"
AGENT_PATH = [AGENTS / "bin", AGENTS.with_name(f"more-agents{_RELEASES}") / "bin"]
SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"]
_CALL = "import sys, pkgutil; sys.path[0] = {!r}; pkgutil.resolve_name({!r})()"


class Sandbox:
    """Stays up until `close()` or the end of a `with` block, which ends all that runs in it.

    `root/dev` (`home`) is /home/dev inside, and `root/tmp` is /tmp. The agents, memcat and its
    Python are on PATH. `env` holds the whole environment of later commands, and may be edited.
    """

    def __init__(self, root):
        if sys.platform != "linux":
            needs.missing("Linux namespaces")
        self.root = Path(root)
        self.home = self.root / "dev"
        for folder in (self.home, self.root / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)
        node = Path(needs.need_program("node")).resolve().parent
        programs = [*AGENT_PATH, Path(sys.executable).parent, node, *SYSTEM_PATH]
        self.env = {
            "HOME": HOME,
            "USER": "dev",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "PATH": os.pathsep.join(map(str, programs)),
            "AWS_EC2_METADATA_DISABLED": "true",
            "DO_NOT_TRACK": "1",
        }
        self.planted = set()  # the files that the test itself wrote
        self._jobs = []
        self._lock = threading.Lock()
        self._boot([needs.REPOSITORY, needs.TOOLS, sys.prefix, sys.base_prefix, node])

    def _boot(self, folders):
        spellings = {spell(f) for f in folders for spell in (os.path.abspath, os.path.realpath)}
        kept = sorted(filter(os.path.isdir, spellings))
        is_root = os.geteuid() == 0
        self._control, theirs = socket.socketpair()
        command = [needs.need_program("unshare"), *([] if is_root else ["--map-root-user"])]
        command += ["--net", "--pid", "--mount-proc", "--fork", "--kill-child"]
        command += [sys.executable, "-I", Path(__file__).with_name("init.py")]
        command += [str(theirs.fileno()), self.root.resolve(), *kept]
        with theirs:
            self._unshare = subprocess.Popen(
                command, pass_fds=[theirs.fileno()], env=self.env, cwd="/", stderr=subprocess.PIPE
            )
        try:
            self.socket().close()
        except OSError:
            self._control.close()
            reason = self._unshare.communicate()[1].decode().strip()
            needs.missing(f"the right to make namespaces ({reason})")
        (init,) = psutil.Process(self._unshare.pid).children()
        self._enter = [needs.need_program("nsenter"), f"--target={init.pid}", "-n", "-p", "-m"]
        self._enter += [] if is_root else ["--user", "--preserve-credentials"]
        kinds = ("net", "pid", "mnt") if is_root else ("user", "net", "pid", "mnt")
        self._namespaces = [f"/proc/{init.pid}/ns/{kind}" for kind in kinds]

    def start(self, *command, cwd=HOME, env=None, stdin=""):
        """Start a command in the background. `stdin=None` leaves `job.process.stdin` open."""
        job = Job([*self._enter, "env", "-C", cwd, *command], {**self.env, **(env or {})}, stdin)
        self._jobs.append(job)
        return job

    def run(self, *command, expect=0, timeout=PATIENCE, **options):
        """Run a command to its end and check its exit code; `expect=None` accepts any."""
        return self.start(*command, **options).wait(expect, timeout)

    def memcat(self, *arguments, **options):
        """Run memcat as the sandbox's user. Gives a `Run`, as the `memcat` fixture does."""
        return self.python("memcat.cli:main", *arguments, **options)

    def python(self, main, *arguments, expect=0, timeout=PATIENCE, cwd=HOME, env=None, stdin=""):
        """Run the function that `main` names, such as "memcat.cli:main", as a program."""
        words, environment = list(map(str, arguments)), {**self.env, **(env or {})}
        if warm_start.serves(environment):
            options = {"namespaces": self._namespaces, "main": main}
            run = Run(*warm_start.run(words, environment, stdin, timeout, cwd, **options))
        else:
            command = [sys.executable, "-c", _CALL.format(str(needs.REPOSITORY), main), *words]
            run = self.start(*command, cwd=cwd, env=env, stdin=stdin).wait(None, timeout)
        return run.checked(expect)

    def path(self, inside):
        """Where the test finds a file that is given by its path inside, or relative to HOME."""
        inside = Path(HOME, inside)
        if inside.is_relative_to(HOME):
            return self.home / inside.relative_to(HOME)
        return self.root / "tmp" / inside.relative_to("/tmp")

    def write(self, inside, text):
        path = self.path(inside)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        self.planted.add(path)

    def read(self, inside):
        return self.path(inside).read_text(encoding="utf-8")

    def socket(self):
        """A TCP socket on the sandbox's network: the test can listen there, or connect."""
        with self._lock:
            self._control.send(b"?")
            descriptors = socket.recv_fds(self._control, 1, 1)[1]
        if not descriptors:
            raise ConnectionError("the sandbox has ended")
        return socket.socket(fileno=descriptors[0])

    def is_listening(self, port):
        with self.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def http(self, port):
        """An `http.client` connection to a server inside, once it listens. Good for one request."""
        wait_until(lambda: self.is_listening(port), f"a server on port {port}")
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.sock = self.socket()
        connection.sock.settimeout(PATIENCE)
        connection.sock.connect(("127.0.0.1", port))
        return connection

    def close(self):
        self._control.close()
        for job in self._jobs:  # the namespace cannot end while one of its processes is unreaped
            job.close()
        self._unshare.communicate(timeout=PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Job:
    """A command that runs in a sandbox. `out` and `err` are what it has printed so far."""

    def __init__(self, command, env, stdin):
        # Files, not pipes: a daemon that the command leaves behind would hold a pipe open.
        self._folder = Path(tempfile.mkdtemp(prefix="job-"))
        with (self._folder / "out").open("w") as out, (self._folder / "err").open("w") as err:
            self.process = subprocess.Popen(
                list(map(str, command)),
                env=env,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                encoding="utf-8",
                start_new_session=True,
            )
        if stdin is not None:
            with suppress(BrokenPipeError), self.process.stdin:
                self.process.stdin.write(stdin)

    @property
    def out(self):
        return (self._folder / "out").read_text(encoding="utf-8", errors="replace")

    @property
    def err(self):
        return (self._folder / "err").read_text(encoding="utf-8", errors="replace")

    def wait(self, expect=0, timeout=PATIENCE):
        try:
            code = self.process.wait(timeout)
        except subprocess.TimeoutExpired as error:
            raise AssertionError(f"{error}\n{self.out}\n{self.err}") from None
        assert expect in (None, code), f"exit {code}: {self.process.args}\n{self.out}\n{self.err}"
        return Run(code, self.out, self.err)

    def stop(self):
        """Send the command SIGTERM and wait for its end."""
        if self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for command in psutil.Process(self.process.pid).children():  # nsenter forks
                    command.terminate()
        return self.wait(expect=None)

    def close(self):
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.wait(PATIENCE)
        shutil.rmtree(self._folder, ignore_errors=True)
