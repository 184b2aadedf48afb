"""Stops a process before each system call that changes a file, SQLite's included."""

import ctypes
import os
import platform
import signal
import struct
from contextlib import suppress

# By name: the number on x86-64 and on ARM64.
_CHANGES = {
    "write": (1, 64),
    "pwrite": (18, 68),
    "fsync": (74, 82),
    "ftruncate": (77, 46),
    "flock": (73, 32),
    "rename": (82, 38),
    "unlink": (87, 35),
    "unlinkat": (263, None),
    "link": (86, 37),
    "mkdir": (83, 34),
    "rmdir": (84, None),
    "chmod": (90, 53),
    "fchmod": (91, 52),
    "utimensat": (280, 88),
}
MACHINES = ("x86_64", "aarch64")
_CONTINUE, _EVENT_MESSAGE, _SEIZE = 7, 0x4201, 0x4206
_FOLLOW_THREADS, _FOLLOW_FILTER, _DIE_WITH_TRACER = 8, 0x80, 1 << 20
_THREADS_TOO, _FILTER_EVENT = 0x40000000, 7
_NO_NEW_PRIVILEGES, _SET_FILTER = 38, 22
_LOAD, _IF_EQUAL, _RETURN, _TRACE, _ALLOW = 0x20, 0x15, 0x06, 0x7FF00000, 0x7FFF0000


def report_changes():
    """In the traced process: a seccomp filter, so that no other call stops it."""
    column = MACHINES.index(platform.machine())
    steps = [(_LOAD, 0, 0, 0)]
    for index, numbers in enumerate(_CHANGES.values()):
        if numbers[column]:
            steps += [(_IF_EQUAL, 0, 1, numbers[column]), (_RETURN, 0, 0, _TRACE | index)]
    steps.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl = ctypes.CDLL(None).prctl
    assert prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0) == prctl(_SET_FILTER, 2, program, 0, 0) == 0


def changes(fork):
    """Starts a traced fork, and yields the name of each such call while it waits to be made."""
    ptrace = ctypes.CDLL(None, use_errno=True).ptrace
    ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]
    options = _FOLLOW_THREADS | _FOLLOW_FILTER | _DIE_WITH_TRACER
    assert ptrace(_SEIZE, fork.pid, 0, options) == 0, os.strerror(ctypes.get_errno())
    fork.release()
    index = ctypes.c_ulong()
    while True:
        thread, status = os.waitpid(-fork.pid, _THREADS_TOO)
        if not os.WIFSTOPPED(status):
            if thread == fork.pid:
                return
            continue
        event = status >> 16
        if event == _FILTER_EVENT and ptrace(_EVENT_MESSAGE, thread, 0, ctypes.byref(index)) == 0:
            yield list(_CHANGES)[index.value]
        ptrace(_CONTINUE, thread, 0, 0 if event else os.WSTOPSIG(status))


def kill_at(fork, point):
    """Whether it got that far."""
    for number, _ in enumerate(changes(fork)):
        if number == point:
            with suppress(ProcessLookupError):
                os.kill(fork.pid, signal.SIGKILL)
    return fork.wait().code == -signal.SIGKILL
