"""Runs Codex's own memory pipeline now, with a model that repeats all that it is shown."""

import json
import os
import re
import sqlite3
import time
from contextlib import closing

from tests.support.rig.agents import PROJECT
from tests.support.rig.model import Call
from tests.support.rig.waiting import wait_until

REMEMBER = "Keep this in mind."  # the sentences after this one become memories
DAY = 86400
_DATABASES = ("memories_1.sqlite", "memories_v2_1.sqlite")
_SUMMARISE = r"""
{ echo v1; printf '\n## %s\n' "User Profile" "User preferences" "General Tips" "What's in Memory"
for file in rollout_summaries/*.md; do
    printf '\n### %s\n' "$(sed -n 's/^cwd: //p' "$file")"; grep '^- ' "$file"
done; } > memory_summary.md
if [ -e raw_memories.md ]; then sed -n '/^###/,$p' memory_summary.md > MEMORY.md; fi
"""


def run_pipeline(codex, model):
    """Extract each interactive conversation afresh and consolidate, in both memory formats."""
    sandbox = codex.sandbox
    _make_everything_due(sandbox)

    def once_consolidated(_):
        wait_until(lambda: _ends(sandbox), "Codex's memory pipeline")
        return "Done."

    model.on(lambda request: "produce JSON with `r" in request.text, _extract)
    model.on(
        lambda request: "phase2_workspace_diff.md" in request.prompt,
        Call("exec_command", {"cmd": "cat phase2_workspace_diff.md"}),
        Call("exec_command", {"cmd": _SUMMARISE}),
        "Consolidated.",
    )
    model.on("Stay open for the pipeline", once_consolidated)
    codex.run("features", "enable", "memories")
    settings = ("version=v1", "dual_write=true", "max_rollouts_per_startup=16")
    flags = [word for setting in settings for word in ("-c", f"memories.{setting}")]
    codex.ask("Stay open for the pipeline.", *flags, cwd=PROJECT)
    assert _ends(sandbox) == [("done", None)] * len(_DATABASES)


def _extract(request):
    said = re.findall(rf'{REMEMBER} ([^"\\]*)', request.text)[:1]
    facts = "\n".join(f"- {fact}" for text in said for fact in re.split(r"(?<=\.) ", text))
    slug = "-".join(re.findall(r"\w+", facts)[:2]).lower()
    answer = {"rollout_summary": facts, "rollout_slug": slug}
    if "produce JSON with `raw_memory`" in request.text:
        answer["raw_memory"] = facts
    return json.dumps(answer)


def _make_everything_due(sandbox):
    """Codex waits until a conversation is idle, and consolidates at most every six hours."""
    for rollout in sandbox.path(".codex/sessions").rglob("*.jsonl"):
        os.utime(rollout, (time.time() - DAY,) * 2)
    _sql(sandbox, "state_5.sqlite", f"update threads set updated_at = {int(time.time()) - DAY}")
    for name in _DATABASES:
        _sql(sandbox, name, "delete from jobs")
        _sql(sandbox, name, "update stage1_outputs set source_updated_at = 0")


def _ends(sandbox):
    query = "select status, last_error from jobs where job_key = 'global' and status != 'running'"
    ends = [row for name in _DATABASES for row in _sql(sandbox, name, query)]
    return ends if len(ends) == len(_DATABASES) and ("pending", None) not in ends else None


def _sql(sandbox, name, statement):
    path = sandbox.path(f".codex/{name}")
    if not path.exists():
        return []
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
        has_tables = database.execute(
            "select 1 from sqlite_master where name in ('jobs', 'threads')"
        )
        return database.execute(statement).fetchall() if has_tables.fetchall() else []
