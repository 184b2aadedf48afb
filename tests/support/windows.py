"""What a test cannot do on Windows, or under Wine."""

import ctypes
import os

import pytest

ON_WINDOWS = os.name == "nt"
UNDER_WINE = ON_WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


def skip_under_wine(reason):
    if UNDER_WINE:
        pytest.skip(f"Wine {reason}")


def link(path, target):
    skip_under_wine("8 makes no symbolic links")
    path.symlink_to(target)
