"""Where the server's database is. Plain `memcat find` asks this, so it imports nothing heavy."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from memcat.catalog.private import write_private
from memcat.catalog.vault import Vault
from memcat.model import Store, UsageError

URL_VARIABLE = "MEMCAT_DATABASE_URL"
SQLITE_FILE = "server.db"
_URL_FILE = "server.url"


def default_url(data_dir: Path) -> str:
    return f"sqlite:///{data_dir.absolute() / SQLITE_FILE}"


def absolute(url: str) -> str:
    """A SQLite URL that names the same file from any folder."""
    path = url.removeprefix("sqlite:///")
    return url if path in (url, "", ":memory:") else f"sqlite:///{Path(path).absolute()}"


def known_url(data_dir: Path, variables: Mapping[str, str]) -> str | None:
    """The database that this machine's server uses, or None if no server has run here."""
    if url := variables.get(URL_VARIABLE, "").strip():
        return url
    if (data_dir / _URL_FILE).exists():
        return str(Vault(data_dir / "keys").decrypt((data_dir / _URL_FILE).read_text()))
    return default_url(data_dir) if (data_dir / SQLITE_FILE).exists() else None


def remember_url(data_dir: Path, url: str) -> None:
    """Note the database, so that a purge without the variable does not search the wrong one."""
    if url == default_url(data_dir):
        (data_dir / _URL_FILE).unlink(missing_ok=True)
    else:
        write_private(data_dir / _URL_FILE, Vault(data_dir / "keys").encrypt(url).encode())


def team_store(name: str) -> Store:
    """Its id is its name, so that it is the same on every replica and in every URL."""
    return Store("team", f"team://{name}", "team", ["memory"], name=name, id=name)


def need_extra(*modules: str, extra: str = "server") -> None:
    for module in modules:
        if not find_spec(module):
            raise UsageError(
                f"This needs memcat's {extra} extra, and {module} is not installed.",
                f"Run: pip install 'agent-memcat[{extra}]'",
            )
