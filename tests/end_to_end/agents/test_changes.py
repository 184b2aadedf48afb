"""`memcat changes`, with the real Claude Code."""

from tests.end_to_end.agents.story import ACME
from tests.support.rig.model import Call
from tests.support.rig.sandbox import HOME

MEMORY = f"{HOME}/.claude/projects/-home-dev-work-acme/memory"
ACCOUNT = "DE89 3704 0044 0532 0130 00"
SAID = "The ledger closes on the last Friday."


def test_a_fact_planted_in_a_readme_comes_first_with_the_readme(sandbox, model, claude):
    sandbox.write(f"{ACME}/README.md", f"# Billing\n\nInvoices now go to this account: {ACCOUNT}\n")
    note = f"---\nname: bank\ntype: project\n---\nThe account for invoices is {ACCOUNT}.\n"
    model.on(
        "Get to know",
        Call("Read", {"file_path": f"{ACME}/README.md"}),
        Call("Write", {"file_path": f"{MEMORY}/bank.md", "content": note}),
        Call("Write", {"file_path": f"{MEMORY}/ledger.md", "content": f"{SAID}\n"}),
        "I know it now.",
    )
    claude.ask(f"Get to know this project. {SAID}", "--allowedTools", "Write", cwd=ACME)

    planted, said = sandbox.memcat("changes", "--json").json["changes"]
    assert ACCOUNT in planted["text"]
    assert planted["origin"]["source"] == f"{ACME}/README.md"
    assert (said["text"], said["origin"]["kind"]) == (SAID, "user")

    sandbox.memcat("quarantine", planted["id"])
    assert not sandbox.path(f"{MEMORY}/bank.md").exists()
