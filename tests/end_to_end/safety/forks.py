"""Runs the real command line in forks of a warm process, since hundreds of cold starts add up."""

import json
import multiprocessing
import os
import resource
import sys
import tempfile
from pathlib import Path
from unittest import mock

from tests.end_to_end.safety.tracing import report_changes
from tests.support.cli import Memcat, Run
from tests.support.needs import REPOSITORY

PATIENCE = 180


class Fork:
    """A run of memcat that waits for `release`, so that a tracer can attach first."""

    def __init__(self, arguments, environment, preparations):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.end_to_end.safety.warm"])
        self._pipe, other_end = context.Pipe()
        words = [str(word) for word in arguments]
        self._process = context.Process(
            target=_main, args=(other_end, words, environment, preparations), daemon=True
        )
        with mock.patch.dict(os.environ, PYTHONPATH=str(REPOSITORY)):
            self._process.start()
        other_end.close()
        self.pid = self._pipe.recv()
        self.usage = None

    def release(self):
        self._pipe.send("go")
        return self

    def has_ended(self, within):
        return self._pipe.poll(within)

    def wait(self):
        try:
            assert self.has_ended(PATIENCE), "memcat hangs"
            code, out, err, self.usage = self._pipe.recv()
        except (EOFError, ConnectionResetError):
            self._process.join()
            code, out, err = self._process.exitcode, "", ""
        finally:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        assert "Traceback" not in err, err
        return Run(code, out, err)


class WarmMemcat(Memcat):
    prepare = None  # a picklable call, made in the fork before memcat starts

    def fork(self, *arguments, env=None, traced=False):
        preparations = [self.prepare, traced and report_changes]
        return Fork(arguments, self.environment(env), list(filter(None, preparations)))

    def __call__(self, *arguments, expect=0, env=None):
        done = self.fork(*arguments, env=env).release().wait()
        assert expect in (None, done.code), (done.code, done.out, done.err)
        return done

    def receipts(self):
        return [json.loads(path.read_bytes()) for path in sorted(self.data.glob("receipts/*.json"))]


def run_here(arguments):
    from memcat.cli.app import run

    # These lie in memory, so that a full disk is none of theirs.
    with open(os.memfd_create("out"), "w+") as out, open(os.memfd_create("err"), "w+") as err:
        with mock.patch.multiple(sys, stdout=out, stderr=err):
            code = run(arguments)
        out.seek(0), err.seek(0)
        return code, out.read(), err.read()


def _main(pipe, arguments, environment, preparations):
    os.setpgid(0, 0)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    pipe.send(os.getpid())
    pipe.recv()
    for prepare in preparations:
        prepare()
    os.chdir(Path.home())
    pipe.send((*run_here(arguments), resource.getrusage(resource.RUSAGE_SELF)))
