"""The control plane. It needs the `server` extra; only `location` and `link` import without it.

A subpackage is found by listing. It may have:

- `routes.py` with a FastAPI `router`, and optionally `upkeep(server)`, which each replica calls
  every minute, `BODY_LIMITS` by path prefix, and `OWN_SIGN_IN`, paths without a bearer token;
- `tables.py` on `memcat.server.tables.metadata`, with a revision in `migrations/versions`;
- `sources.py` with `sources(backend)`, through which `find` and `purge` reach what it keeps.
"""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from types import ModuleType


def modules_named(name: str) -> list[ModuleType]:
    """The module of this name in each subpackage that has one."""
    files = sorted(Path(__file__).parent.glob(f"*/{name}.py"))
    return [import_module(f"{__name__}.{file.parent.name}.{name}") for file in files]
