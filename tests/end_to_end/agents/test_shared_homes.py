"""The real agents resume each conversation of the homes in ../shared after a purge."""

import re
import tarfile

import pytest

from memcat.plugin import first_field
from tests.support.needs import SHARED
from tests.support.rig.agents import Claude, Codex
from tests.support.traces import needles_in

ZOE = ("--subject", "Zoë Müller", "--subject", "zoe.mueller@example.com")


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")
@pytest.mark.parametrize("name", ["laptop", "busy"])
def test_every_conversation_resumes(sandbox, model, name):
    with tarfile.open(SHARED / f"homes/{name}.tar.gz") as archive:
        archive.extractall(sandbox.root, filter="fully_trusted")
    assert sandbox.memcat("purge", *ZOE, "--yes", "--json").json["status"] == "complete"
    claude, codex = Claude(sandbox), Codex(sandbox)
    transcripts = sorted(sandbox.home.glob(".claude/projects/*/*.jsonl"))
    rollouts = sorted(sandbox.home.glob(".codex/sessions/**/*.jsonl"))
    assert transcripts
    assert rollouts
    model.on("Where were we", "At the refunds.")

    for path in transcripts:
        run = claude.ask("Where were we?", "--resume", path.stem, cwd=first_field(path, "cwd"))
        assert "At the refunds." in run.out, path
    for path in rollouts:
        thread = re.search(r".{36}\Z", path.stem)[0]
        flags = ("--disable", "memories", "resume", thread)
        run = codex.ask("Where were we?", *flags, cwd=first_field(path, "cwd"))
        assert "At the refunds." in run.out, path

    assert model.refusals == []
    assert [picture for request in model.requests for picture in request.pictures] == []
    assert needles_in(model.heard(), "Müller", "mueller", "medical leave", "901820") == []
    assert "Tomás Okafor" in model.heard()
