"""The agent in the Warp terminal."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import AgentFolder, Env, Files, LocalScanner, Origin, Table, origins_in

_OF_A_CONVERSATION = Table("transcript", "conversation_id", fixed=("working_directory",))
_TABLES = {
    "mcp_environment_variables": Table(skip=True),
    "ai_queries": _OF_A_CONVERSATION,
    "agent_*": _OF_A_CONVERSATION,
    "*": Table(project="pwd"),  # commands with their output, which the agent reads too
}
_ON_A_MAC = "Library/Group Containers/2BBY89MBSN.dev.warp/Library/Application Support"


class Folder(AgentFolder):
    remarks = ("With cloud conversations on, Warp's servers keep a copy too.",)
    rules = (
        Files("dev.warp.*", skip=True),  # its login, where there is no keyring
        Files("warp.sqlite*", tables=_TABLES),
        Files("{skills,workflows}", "skill"),
    )

    def read_conversations(self) -> Iterator[Origin]:
        query = (
            "SELECT working_directory, conversation_id, max(start_ts) FROM ai_queries GROUP BY 2"
        )
        return origins_in(self.base / "warp.sqlite", query)


class Warp(LocalScanner):
    title = "Warp"
    agent = "warp"
    folder = Folder
    in_project = (Files("WARP.md", "instructions"),)

    def folders(self, env: Env) -> Iterator[Path]:
        yield from (base / "warp-terminal" for base in env.xdg("state"))
        yield from (env.home / ".warp", env.local_app_data / "warp/Warp/data")
        for base in (_ON_A_MAC, "Library/Application Support"):
            yield env.home / base / "dev.warp.Warp-Stable"
