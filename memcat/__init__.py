"""List, search and erase what AI agents remember.

Public are the names below, `memcat.plugin` and `memcat.testing`. They load on first use, so that
the guard's hook starts quickly.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memcat.api import Found, find, purge, scan
    from memcat.model import Finding, Hit, Limit, Policy, Problem, Skipped, Store, UsageError
    from memcat.workspace import Scan

__all__ = [
    "Finding",
    "Found",
    "Hit",
    "Limit",
    "Policy",
    "Problem",
    "Scan",
    "Skipped",
    "Store",
    "UsageError",
    "find",
    "purge",
    "scan",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'memcat' has no attribute {name!r}")
    from memcat import model

    if hasattr(model, name):
        return getattr(model, name)
    from memcat import api

    return getattr(api, name)
