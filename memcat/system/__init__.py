"""What differs between operating systems. No other code asks which one it runs on.

`interface.py` lists the differences, and each system has a file. The hook loads this package on
every tool call, so only `os` and `sys` are imported at the top of its files.
"""

import sys

from memcat.system.interface import System

__all__ = ["System", "current", "named"]


def named(platform: str) -> System:
    """By its name in `sys.platform`."""
    if platform == "win32":
        from memcat.system.windows import Windows

        return Windows(platform)
    if platform == "darwin":
        from memcat.system.macos import MacOS

        return MacOS(platform)
    if platform == "linux":
        from memcat.system.linux import Linux

        return Linux(platform)
    from memcat.system.unix import Unix

    return Unix(platform)


current = named(sys.platform)
