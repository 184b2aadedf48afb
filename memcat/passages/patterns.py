"""Regular expressions that are compiled when they are first used.

The rules have two hundred. To compile them all would take a sixth of every command's start-up.
"""

import re
from typing import cast


class LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):  # copy and pickle ask before there is a pattern
            raise AttributeError(name)
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # later calls go straight to the compiled pattern
        return value


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use its methods: functions such as `re.sub` do not take it."""
    return cast("re.Pattern[str]", LazyPattern(pattern, flags))
