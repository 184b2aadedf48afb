"""Open WebUI, with the copy of its memories and files in Chroma."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    Account,
    AgentFolder,
    Change,
    Env,
    Files,
    LocalScanner,
    Problem,
    Reach,
    Source,
    Table,
    is_present,
    paths_in,
    read_rows,
)

_OWNER = ("user_id",)
_TABLES = {
    **dict.fromkeys(("api_key", "oauth_session", "config", "config_old"), Table(skip=True)),
    **dict.fromkeys(("auth", "user"), Table(secret=("password", "api_key", "settings"))),
    **dict.fromkeys(("tool", "function"), Table(secret=("valves",))),
    "memory": Table("memory", modified="updated_at", owners=_OWNER, notes=("content",)),
    "note": Table("memory", title="title", modified="updated_at", owners=_OWNER),
    "chat": Table("transcript", "id", modified="updated_at", owners=_OWNER),
    **dict.fromkeys(
        ("chat_message", "shared_chat"),
        Table("transcript", "chat_id", modified="updated_at", owners=_OWNER),
    ),
    "message": Table("transcript", "channel_id", modified="updated_at", owners=_OWNER),
}
_PACKAGE = "site-packages/open_webui/data"
_IN_A_VENV = (f"lib/python3*/{_PACKAGE}", f"Lib/{_PACKAGE}")


class Folder(AgentFolder):
    pooled = True
    rules = (
        Files("{.webui_secret_key,.key,cache/embedding,cache/whisper,cache/tiktoken}", skip=True),
        Files("webui.db*", tables=_TABLES),
        # A vector gives its text away, and Chroma's files cannot lose one without Chroma.
        Files("vector_db", fragments=True),
    )

    def accounts(self) -> Iterator[Account]:
        rows = read_rows(self.base / "webui.db", "SELECT id, email, name FROM user")
        for user, address, name in rows:
            yield Account(str(user), (str(address),) if address else (), str(name or ""))

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        """Indexing again takes an administrator, so the index stays if it had no copy."""
        is_stale = any(map(_is_indexed, reach.changes))
        is_half_gone = not is_present(self.base / "vector_db/chroma.sqlite3")
        for found in super().related(reach):
            if not (isinstance(found, Change) and _is_index(found)):
                yield found
            elif is_stale or is_half_gone:
                found.reason = "This index holds what is erased. Reindex in Open WebUI afterwards."
                yield found


def _is_index(change: Change) -> bool:
    return change.record.name.startswith("vector_db/")


def _is_indexed(change: Change) -> bool:
    return _is_index(change) or change.record.where.get("table") in ("memory", "file")


class OpenWebUi(LocalScanner):
    title = "Open WebUI"
    agent = "open-webui"
    folder = Folder

    def folders(self, env: Env) -> Iterator[Path]:
        candidates = [env.variable("DATA_DIR"), env.home / ".open-webui", env.home / "open-webui"]
        candidates += [base / "open-webui/data" for base in (env.home, *env.app_folders)]
        # By default the data lies inside the installed package.
        installed = [env.home / ".local", env.home / ".local/pipx/venvs/open-webui"]
        for base in (*env.xdg("data"), *env.app_folders[-2:], env.home):
            installed += [base / tool / "open-webui" for tool in ("pipx/venvs", "uv/tools")]
        for venv in filter(is_present, installed):
            candidates += _data_in(venv)
        return filter(_holds_data, filter(None, candidates))

    def discover_in(self, env: Env, project: Path) -> Iterator[Source]:
        if is_present(f"{project}/.webui_secret_key"):  # it writes that where it is started
            for data in (*_data_in(project / ".venv"), *_data_in(project / "venv")):
                yield Folder(self.agent, env, data)


def _data_in(venv: Path) -> list[Path]:
    return [data for pattern in _IN_A_VENV for data in paths_in(venv, pattern)]


def _holds_data(folder: Path) -> bool:
    """Other programs read `DATA_DIR` too, and a checkout of the source may have the same name."""
    is_own = folder.name == ".open-webui"
    return is_own or is_present(folder / "webui.db")
