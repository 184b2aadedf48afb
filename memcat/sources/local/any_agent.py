"""The folder of an agent that has no scanner, classified by the names that most agents use."""

from __future__ import annotations

from memcat.formats.lines import first_field
from memcat.sources.folder import Entry, Files
from memcat.sources.local.folder import AgentFolder, Origin


class AnyAgentFolder(AgentFolder):
    rules = (
        Files("**/{.git,.venv,venv,site-packages,worktrees}", skip=True),
        Files("**/{.env,auth.json,.credentials.json,credentials,credentials.json}", skip=True),
        Files("**/{MEMORY,USER}.md", "memory", summary=True, fixed_name=True),
        Files("**/{memory,memories,memory-bank}", "memory"),
        Files("**/{memory,memories}.{md,json,jsonl}", "memory", summary=True, fixed_name=True),
        Files("**/{AGENTS.md,rules}", "instructions"),
        Files("**/skills", "skill"),
        Files("**/{sessions,chats,conversations,threads,transcripts}", "transcript", single=True),
        Files("**/*.{jsonl,ndjson}", "transcript"),
    )

    def origin(self, entry: Entry) -> Origin:
        """Most agents start a conversation's log with the folder that it ran in."""
        is_log = entry.rule.single and entry.form == "file" and entry.name.endswith(".jsonl")
        return Origin(first_field(entry.path, "cwd") or "") if is_log else Origin()
