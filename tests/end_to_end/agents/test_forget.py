"""After `forget`, the real agents resume, and the model hears no more of the note."""

import re
import uuid

from tests.end_to_end.agents.story import ACME, HIS_FACT
from tests.support.rig.model import Call
from tests.support.rig.sandbox import HOME

MEMORY = f"{HOME}/.claude/projects/-home-dev-work-acme/memory"
WRONG = "Invoices now go to the account in Vaduz."


def test_neither_agent_sends_a_forgotten_note_to_the_model(sandbox, model, claude, codex):
    notes = {
        "payments.md": f"---\nname: payments\n---\n\n{WRONG}\n",
        "MEMORY.md": f"- [Payments](payments.md) — the bank in Vaduz\n- {HIS_FACT}\n",
    }
    writes = [Call("Write", {"file_path": f"{MEMORY}/{n}", "content": t}) for n, t in notes.items()]
    model.on("Save this", *writes, "Saved.", thinking=f"To keep: {WRONG}")
    session = str(uuid.uuid4())
    claude.ask("Save this.", "--session-id", session, "--allowedTools", "Write", cwd=ACME)
    sandbox.write(f"{ACME}/AGENTS.md", f"- {WRONG}\n- {HIS_FACT}\n")
    thread = re.search(r"session id: (\S+)", codex.ask("Hello.", cwd=ACME).err)[1]
    assert "Vaduz" in model.requests[-1].text

    hits = sandbox.memcat("search", "invoices", "vaduz", "--json").json["hits"]
    ids = [hit["id"] for hit in hits if hit["kind"] in ("memory", "instructions")]
    receipt = sandbox.memcat("forget", *ids, "--yes", "--json").json
    assert receipt["status"] == "complete"
    assert sandbox.read(f"{MEMORY}/MEMORY.md") == f"- {HIS_FACT}\n"

    model.on("Where were we", "At the refunds.")
    for agent, resuming in ((claude, ("--resume", session)), (codex, ("resume", thread))):
        model.requests.clear()
        assert "At the refunds." in agent.ask("Where were we?", *resuming, cwd=ACME).out
        assert HIS_FACT in model.heard()
        assert "Vaduz" not in model.heard()
    assert model.refusals == []
