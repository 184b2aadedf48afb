"""Starts the real command in a fork of a process that has imported it already.

Most of a small run is imports, and the tests make thousands. Each run is still a process of its
own, with its own environment, folder and streams. `MEMCAT_TEST_COLD=1` starts each afresh.
"""

import atexit
import gc
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from functools import cache
from importlib import import_module

from tests.support.needs import REPOSITORY

_PACKAGES = ("memcat.cli", "memcat.erasure", "memcat.audit", "memcat.policy", "memcat_scanners")
_LIBRARIES = ("yaml", "rich.console", "rich.table", "sqlite_utils", "jinja2", "psutil", "httpx")
_STARTING = threading.Lock()


def serves(environment):
    """Not where a variable changes how Python starts, or which modules it finds."""
    is_plain = not any(name.startswith(("PYTHON", "LD_", "LC_")) for name in environment)
    is_wanted = sys.platform == "linux" and not environment.get("MEMCAT_TEST_COLD")
    return is_plain and is_wanted and environment.get("LANG") == "C.UTF-8"


def run(arguments, environment, stdin, timeout):
    """The exit code, the output and the errors."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile(dir="/tmp")) for _ in range(3)]
        files[0].write(stdin.encode())
        files[0].seek(0)
        ours, theirs = map(stack.enter_context, socket.socketpair())
        with _STARTING:
            socket.send_fds(_server(), [b"."], [each.fileno() for each in (theirs, *files)])
        theirs.close()
        ours.settimeout(timeout)
        ours.sendall(json.dumps([arguments, environment, os.getcwd()]).encode() + b"\n")
        answers = stack.enter_context(ours.makefile())
        pid = int(answers.readline())
        try:
            code = int(answers.readline())
        except TimeoutError:
            os.kill(pid, signal.SIGKILL)
            raise
        for each in files:
            each.seek(0)
        return code, *(each.read().decode().replace("\r\n", "\n") for each in files[1:])


@cache
def _server():
    ours, theirs = socket.socketpair()
    home = tempfile.TemporaryDirectory(dir="/tmp")
    process = subprocess.Popen(
        [sys.executable, "-m", __name__, str(theirs.fileno())],
        cwd=REPOSITORY,
        env={"HOME": home.name, "TMPDIR": home.name, "LANG": "C.UTF-8"},
        pass_fds=[theirs.fileno()],
    )
    theirs.close()
    for last_first in (home.cleanup, process.wait, ours.close):
        atexit.register(last_first)
    return ours


def _warm_up():
    from memcat.passages.model import Cast, Text
    from memcat.passages.reading import passages_in
    from memcat.subject import Identifier, Matcher

    for name in _PACKAGES:
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            if ".remote" not in module.name and ".code" not in module.name:
                import_module(module.name)
    for name in _LIBRARIES:
        import_module(name)
    people, note = [[Identifier.parse("Ann Lee")]], "# Notes\n- Ann Lee met Bo Chen. She left.\n"
    cast = Cast(people, Matcher(people))
    passages_in(Text(note, "note", cast.matcher.find(note), cast))
    assert threading.active_count() == 1, "a thread would not survive a fork"
    gc.freeze()


def _serve(requests):
    """Returns in each child that is to be the command."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if not os.fork():
            requests.close()
            return _become_the_command(*descriptors)
        for each in descriptors:
            os.close(each)
    os._exit(0)


def _become_the_command(caller, *streams):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with socket.socket(fileno=caller) as line, line.makefile() as request:
        arguments, environment, folder = json.loads(request.readline())
        if pid := os.fork():
            line.sendall(b"%d\n" % pid)
            line.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            os._exit(0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, mode, encoding="utf-8", closefd=False)  # noqa: SIM115
        for number, mode in enumerate("rww")
    )
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    tempfile.tempdir, sys.argv = None, ["memcat", *arguments]


if __name__ == "__main__":
    _warm_up()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    import_module("memcat.cli").main()
