"""OpenClaw, also under its earlier names. It is divided by agent, not by project."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import Env, Files, Source, Table

from .local import AgentFolder, LocalScanner
from .local.settings import read_text, values_of

_MEMORY = ("MEMORY.md", "memory.md", "USER.md", "DREAMS.md", "memory")
_INSTRUCTIONS = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "TOOLS.md", "HEARTBEAT.md", "BOOT.md")


def _chunks(name: str, cache: str) -> Table:
    """Pieces of the notes with their vectors. OpenClaw indexes an edited note again."""
    copies = ((f"{name}_vec", "id", "id"), (cache, "hash", "hash"))
    return Table("memory", editing="whole", dependents=copies)


_TABLES = {
    "*auth_*": Table(skip=True),
    "*secret*": Table(skip=True),
    "*token*": Table(skip=True),
    "memory_index_chunks": _chunks("memory_index_chunks", "memory_embedding_cache"),
    "chunks": _chunks("chunks", "embedding_cache"),
    "*chunks_fts": Table("memory", editing="whole"),
    "*_archive*": Table("transcript", "session_id", editing="whole"),  # they carry a checksum
    "*_events": Table("transcript", "session_id", same_length=("event_zstd", "event_payload")),
    "session_*": Table("transcript", "session_id"),
}


class Folder(AgentFolder):
    pooled = signed = True
    rules = (
        Files("{credentials,identity,.env,**/auth-profiles.json,**/auth.json}", skip=True),
        Files("{browser,tools,bin,npm,extensions}", skip=True),
        Files("**.sqlite*", "transcript", tables=_TABLES),
        *(Files("{workspace*/,}" + name, "memory") for name in _MEMORY),
        *(Files("{workspace*/,}" + name, "instructions") for name in _INSTRUCTIONS),
        Files("{workspace*/,}skills", "skill"),
        Files("workspace*", history=False, follow=True),
        Files("openclaw.json", follow=True),
        Files(
            "{agents,sessions,cron/runs,**/session-sqlite-import-archive}",
            "transcript",
            fixed=("cwd",),
        ),
    )


class OpenClaw(LocalScanner):
    title = "OpenClaw"
    agent = "openclaw"

    def folders(self, env: Env) -> Iterator[Path | None]:
        yield from map(env.variable, ("OPENCLAW_STATE_DIR", "CLAWDBOT_STATE_DIR"))
        for home in filter(None, (env.variable("OPENCLAW_HOME"), env.home)):
            yield from (home / name for name in (".openclaw", ".clawdbot", ".moltbot"))
            yield from filter(Path.is_dir, home.glob(".openclaw-*"))  # one for each profile

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        yield Folder(self.agent, env, root)
        configs = [root / f"{name}.json" for name in ("openclaw", "clawdbot", "moltbot")]
        text = "\n".join(map(read_text, [*configs, env.variable("OPENCLAW_CONFIG_PATH") or ""]))
        moved = {env.locate(path) for path in (*values_of("workspace", text), "~/clawd")}
        for folder in sorted(filter(None, moved)):
            # A workspace elsewhere may be one of the user's own folders, so only the notes count.
            workspace = Folder(self.agent, env, folder, only=[*_MEMORY, *_INSTRUCTIONS, "skills"])
            if workspace.exists() and not folder.is_relative_to(root):
                yield workspace
