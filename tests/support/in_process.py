"""Runs the command inside the test's process, for systems on which a start takes seconds.

It has its own environment and streams, but shares the modules and their caches with earlier runs.
`MEMCAT_TEST_IN_PROCESS=1` turns it on.
"""

import io
import os
import sys
from unittest import mock

# Read at import, before the autouse fixture clears the environment.
IS_WANTED = bool(os.environ.get("MEMCAT_TEST_IN_PROCESS"))


def run(arguments, environment, stdin, timeout):
    """The exit code, the output and the errors. Nothing can enforce the timeout."""
    from memcat.cli import app, prepare_streams

    # Like a pipe, each starts with the system's own encoding and line ends.
    streams = {
        name: io.TextIOWrapper(io.BytesIO(content), encoding="locale", write_through=True)
        for name, content in (("stdin", stdin.encode()), ("stdout", b""), ("stderr", b""))
    }
    with mock.patch.dict(os.environ, environment, clear=True), mock.patch.multiple(sys, **streams):
        prepare_streams()
        code = app.run(arguments)
    printed = (streams[name].buffer.getvalue().decode() for name in ("stdout", "stderr"))
    return code, *(text.replace("\r\n", "\n") for text in printed)
