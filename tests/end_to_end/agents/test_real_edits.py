"""The real Claude Code rewrites a person's note, and its transcripts keep each version."""

from tests.end_to_end.agents.story import ACME, HER_FACT, HIS_FACT, NAME, her_traces, purge
from tests.support.rig.agents import Claude
from tests.support.rig.model import Call, Model
from tests.support.rig.sandbox import HOME, Sandbox
from tests.support.traces import traces

NOTE = f"{HOME}/.claude/projects/-home-dev-work-acme/memory/contact.md"


def test_lines_that_were_edited_out_of_her_note_go_too(tmp_path):
    old = "On parental leave until June."
    edit = Call("Edit", {"file_path": NOTE, "old_string": old, "new_string": "Has asthma"})
    text = f"---\nname: {NAME}\ndescription: Owes money\n---\n\n{HER_FACT}\n\n{old}\n"
    with Sandbox(tmp_path) as sandbox, Model(sandbox) as model:
        claude = Claude(sandbox)
        sandbox.write(NOTE, text)
        sandbox.path(ACME).mkdir(parents=True)
        model.on("Update it", Call("Read", {"file_path": NOTE}), edit, HIS_FACT)
        claude.ask("Update it", "--allowedTools", "Edit", cwd=ACME)
        assert old not in sandbox.read(NOTE)

        purge(sandbox)

        assert her_traces(sandbox) == []
        assert traces(sandbox.path(f"{HOME}/.claude"), "asthma", "Owes money") == []
        assert traces(sandbox.path(f"{HOME}/.claude"), HIS_FACT)
