"""Importing this fills a process with all that a purge imports and compiles, ready to be forked."""

import gc
import os
import tempfile
import threading
from pathlib import Path
from unittest import mock

from tests.end_to_end.laptop.home import HER
from tests.end_to_end.safety.busy_home import BusyHome
from tests.end_to_end.safety.forks import run_here
from tests.end_to_end.safety.trial import QUICK

with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, QUICK, HOME=folder):
    BusyHome(Path(folder))
    for scope in (HER, ("--project", f"{folder}/acme")):
        run_here(["purge", *scope, "--yes", "--json"])
for thread in threading.enumerate()[1:]:
    thread.join(10)
    assert not thread.is_alive(), f"{thread.name} would not survive a fork"
gc.freeze()
