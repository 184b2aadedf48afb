"""A pattern is compiled late, so a mistake in one would otherwise show only in a purge."""

import gc
import pickle
import pkgutil
import re
from importlib import import_module

from memcat import passages
from memcat.passages.patterns import LazyPattern, regex


def test_every_pattern_compiles():
    for module in pkgutil.walk_packages(passages.__path__, f"{passages.__name__}."):
        import_module(module.name)
    gc.unfreeze()
    patterns = [each for each in gc.get_objects() if type(each) is LazyPattern]

    assert len(patterns) > 100
    assert all(each.groups >= 0 for each in patterns)


def test_a_pattern_keeps_its_flags_also_when_it_is_copied():
    pattern = pickle.loads(pickle.dumps(regex("a+", re.IGNORECASE)))

    assert pattern.sub("-", "bAab") == "b-b"
    assert pattern.sub("-", "A") == "-"
