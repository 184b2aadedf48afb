"""The three engines that run triggers, each of which has to find everything."""

import os
import platform
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pytest

from memcat.subject.prefilter import engines
from memcat.subject.prefilter.triggers import Triggers
from tests.support import needs

ENGINES = {
    "native": {},
    "hyperscan": {"MEMCAT_NO_SKIM": "1"},
    "re": {"MEMCAT_PLAIN_SEARCH": "1"},
}


def triggers_on(engine, people, literals=()):
    """Where an engine is missing, the next one stands in, as it does for a user."""
    with mock.patch.dict(os.environ, ENGINES[engine]):
        triggers = Triggers(people, literals)
        triggers.offsets(b"x")  # some patterns compile on first use
    return triggers


def need_skim():
    if engines.fastest() == "native":
        return
    with suppress(OSError):
        if platform.machine() == "x86_64" and " avx2" in Path("/proc/cpuinfo").read_text():
            needs.missing("the native engine, which is built where there is a C compiler")
    pytest.skip("the native engine needs a processor with AVX2", allow_module_level=True)
