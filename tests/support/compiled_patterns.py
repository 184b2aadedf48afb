"""Has Hyperscan compile each set of patterns once in a test run, for all its processes.

Compiling takes longer than all the rest of a small search, and the tests look for the same few
people again and again. What is loaded is what Hyperscan compiled from the very same arguments.
"""

import hashlib
import os
from contextlib import suppress
from functools import partial

folder = None  # where this process keeps them


def keep_in(path):
    global folder
    folder = path
    try:
        import hyperscan
    except ImportError:
        return
    # By its descriptor, since a run in a sandbox has a /tmp of its own.
    open_in_folder = partial(os.open, mode=0o600, dir_fd=os.open(folder, os.O_RDONLY))
    new_database, new_scratch = hyperscan.Database, hyperscan.Scratch

    class Database:
        def compile(self, **arguments):
            name = hashlib.sha256(repr(arguments).encode()).hexdigest()
            # Hyperscan checks the length and the checksum, so it refuses a half-written file.
            with (
                suppress(OSError, hyperscan.error),
                open(name, "rb", opener=open_in_folder) as file,
            ):
                self.compiled = hyperscan.loadb(file.read(), hyperscan.HS_MODE_BLOCK)
                return
            self.compiled = new_database()
            self.compiled.compile(**arguments)
            with suppress(OSError), open(name, "xb", opener=open_in_folder) as file:
                file.write(hyperscan.dumpb(self.compiled))

        def scan(self, *arguments, **options):
            return self.compiled.scan(*arguments, **options)

    hyperscan.Database = Database
    hyperscan.Scratch = lambda database: new_scratch(database.compiled)
