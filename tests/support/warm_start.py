"""Starts the real command in a fork of a process that has run it already.

Most of a small run is start-up, and the tests make thousands. Each run is still a process of its
own, with its own environment, folder and streams. `MEMCAT_TEST_COLD=1` starts each afresh.
"""

import atexit
import ctypes
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from functools import cache

from tests.support import compiled_patterns, rehearsal
from tests.support.needs import REPOSITORY

# Read at import, before the autouse fixture clears the environment.
_IS_WANTED = sys.platform == "linux" and not os.environ.get("MEMCAT_TEST_COLD")
_STARTING = threading.Lock()
_A_COMMAND, _A_SERVER = b"c", b"s"
_MEMCAT = "memcat.cli:main"


def serves(environment):
    """Not where a variable changes how Python starts, or which modules it finds."""
    is_plain = not any(name.startswith(("PYTHON", "LD_", "LC_")) for name in environment)
    is_wanted = _IS_WANTED and not environment.get("MEMCAT_TEST_COLD")
    return is_plain and is_wanted and environment.get("LANG") == "C.UTF-8"


class Process:
    """A run of memcat, with as much of `subprocess.Popen` as the tests need.

    `streams` are the files for its input, output and errors. It first joins `namespaces`, which
    are paths such as /proc/7/ns/net. `main` names another program's function to run in its place.
    """

    def __init__(self, arguments, environment, folder, streams, namespaces=(), main=_MEMCAT):
        self.returncode = None
        self._line, theirs = socket.socketpair()
        kind = _A_SERVER if arguments[:1] == ["serve"] else _A_COMMAND
        with _STARTING, theirs:
            socket.send_fds(_server(), [kind], [each.fileno() for each in (theirs, *streams)])
        request = [main, arguments, environment, str(folder), namespaces]
        self._line.sendall(json.dumps(request).encode() + b"\n")
        self.pid = self._receive()

    def wait(self, timeout=None):
        if self.returncode is None:
            self._line.settimeout(timeout)
            self.returncode = self._receive()
            self._line.close()
        return self.returncode

    def poll(self):
        with suppress(BlockingIOError):
            return self.wait(0)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _receive(self):
        return int(self._line.recv(10))


def run(arguments, environment, stdin, timeout, folder=None, **options):
    """The exit code, the output and the errors. `stdin` is text or bytes."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile(dir="/tmp")) for _ in range(3)]
        files[0].write(stdin if isinstance(stdin, bytes) else stdin.encode())
        files[0].seek(0)
        process = Process(arguments, environment, folder or os.getcwd(), files, **options)
        stack.callback(process.kill)
        code = process.wait(timeout)
        for each in files:
            each.seek(0)
        return code, *(each.read().decode().replace("\r\n", "\n") for each in files[1:])


@cache
def _server():
    ours, theirs = socket.socketpair()
    home = tempfile.TemporaryDirectory(dir="/tmp")
    patterns = compiled_patterns.folder or home.name
    process = subprocess.Popen(
        [sys.executable, "-m", __name__, str(theirs.fileno()), patterns],
        cwd=REPOSITORY,
        env={"HOME": home.name, "TMPDIR": home.name, "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1"},
        pass_fds=[theirs.fileno()],
    )
    theirs.close()
    for last_first in (home.cleanup, process.wait, ours.close):
        atexit.register(last_first)
    return ours


def _serve(requests):
    """Returns in each child that is to be the command, with the name of its main function."""
    import_the_server = cache(rehearsal.import_the_server)
    while True:
        kind, descriptors, *_ = socket.recv_fds(requests, 1, 4)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if not descriptors:
            os._exit(0)
        if kind == _A_SERVER:
            import_the_server()
        if not os.fork():
            requests.close()
            return _become_the_command(*descriptors)
        for each in descriptors:
            os.close(each)


def _become_the_command(caller, *streams):
    with socket.socket(fileno=caller) as line, line.makefile() as request:
        main, arguments, environment, folder, namespaces = json.loads(request.readline())
        _join(namespaces)
        if pid := os.fork():
            _report_on(pid, line, streams)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, mode, 1 if number == 2 else -1, "utf-8", closefd=False)  # noqa: SIM115
        for number, mode in enumerate("rww")
    )
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    tempfile.tempdir, sys.argv = None, ["memcat", *arguments]
    return main


def _report_on(pid, line, streams):
    for stream in streams:
        os.close(stream)
    with suppress(OSError):  # the test has ended
        line.sendall(b"%10d" % pid)
        line.sendall(b"%10d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def _join(namespaces):
    # All are opened first, since /proc is another one inside.
    for descriptor in [os.open(path, os.O_RDONLY) for path in namespaces]:
        if ctypes.CDLL(None, use_errno=True).setns(descriptor, 0):
            raise OSError(ctypes.get_errno(), "could not join the sandbox")
        os.close(descriptor)


def _run_to_the_end(main):
    """Ends as Python does, but frees no modules: in a fork, that costs as much as a small run."""
    try:
        code = pkgutil.resolve_name(main)()
    except SystemExit as stop:
        code = stop.code
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code or 0)


if __name__ == "__main__":
    compiled_patterns.keep_in(sys.argv[2])
    rehearsal.rehearse()
    _run_to_the_end(_serve(socket.socket(fileno=int(sys.argv[1]))))
