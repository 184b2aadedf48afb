"""The command line. Each file in `commands` is a command, loaded only when it is needed."""

import gc
import os
import sys

from memcat import system


def main() -> None:
    # Imports make many objects and no garbage, so collecting at the usual rate only delays them.
    gc.set_threshold(4000)
    from memcat.cli.app import run

    prepare_streams()
    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; Python would complain again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    if code == 130:
        os._exit(code)  # a thread that waits for a vendor must not delay Ctrl-C
    gc.freeze()  # spares a last collection of all that is about to end anyway
    sys.exit(code)


def prepare_streams() -> None:
    """A name must come through a pipe whole, and no character may stop the output."""
    encoding = system.current.stream_encoding
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if encoding and hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(encoding=encoding, errors="surrogateescape")
