"""Pi, Hermes, Qwen Code and Kimi Code write a home, and work on after a purge."""

import pytest

import memcat
from memcat.sources.scanner import load_scanners
from tests.end_to_end.agents.story import (
    ACME,
    ANSWER,
    HER_FACT,
    HIS_FACT,
    NAME,
    TABLE,
    make_project,
    purge_and_resume,
)
from tests.support.rig.model import Call
from tests.support.rig.sandbox import HOME

PROMPT = f"Save this. {HER_FACT} {HIS_FACT}"


def script(model, *calls):
    model.on("Save this", *calls, ANSWER, thinking=f"This is about {NAME}.")


@pytest.fixture
def check_noticed_without(sandbox, tmp_path):
    """With a scanner switched off, a purge names the agent's folder and is not complete."""

    def check(scanner, folder):
        places = {"home": sandbox.home, "data_dir": tmp_path / "data"}
        with pytest.MonkeyPatch.context() as patch:
            patch.delitem(load_scanners()[0], scanner)
            receipt = memcat.purge(NAME, **places)
        assert receipt["status"] == "incomplete"
        paths = [each["path"] for each in receipt["problems"] if each["code"] == "unrecognised"]
        assert any(path.startswith(str(sandbox.path(folder))) for path in paths), receipt

    return check


def test_pi(sandbox, model, pi, check_noticed_without):
    make_project(sandbox)
    script(model, Call("read", {"path": TABLE}))
    pi.ask(PROMPT, cwd=ACME)
    check_noticed_without("pi", ".pi")

    purge_and_resume(sandbox, model, pi, "--continue")


def test_hermes(sandbox, model, hermes, check_noticed_without):
    def memory(action, **arguments):
        return Call("memory", {"action": action, "target": "memory", **arguments})

    make_project(sandbox)
    facts = [memory("add", content=fact) for fact in (HER_FACT, HIS_FACT, "Tea is at four.")]
    script(model, Call("read_file", {"path": TABLE}), *facts)
    hermes.ask(PROMPT, cwd=ACME)
    check_noticed_without("hermes", ".hermes")
    assert HER_FACT in sandbox.read(".hermes/memories/MEMORY.md")

    # It removes an entry only from a file that is in its own format.
    purge_and_resume(sandbox, model, hermes, "--continue", calls=[memory("remove", old_text="Tea")])
    assert sandbox.read(".hermes/memories/MEMORY.md") == HIS_FACT


def test_qwen_code(sandbox, model, qwen, check_noticed_without):
    make_project(sandbox)
    memory = f"{HOME}/.qwen/projects/-home-dev-work-acme/memory/people.md"
    note = {"file_path": memory, "content": f"- {HER_FACT}\n- {HIS_FACT}\n"}
    script(model, Call("read_file", {"file_path": TABLE}), Call("write_file", note))
    qwen.ask(PROMPT, "--yolo", cwd=ACME)
    check_noticed_without("qwen-code", ".qwen")
    assert HER_FACT in sandbox.read(memory)

    purge_and_resume(sandbox, model, qwen, "--continue")
    assert sandbox.read(memory) == f"- {HIS_FACT}\n"


def test_kimi_code(sandbox, model, kimi, check_noticed_without):
    make_project(sandbox)
    helper = Call("Agent", {"description": "Look it up", "prompt": f"Look up {NAME}."})
    script(model, Call("Read", {"path": TABLE}), helper)
    kimi.ask(PROMPT, cwd=ACME)
    check_noticed_without("kimi-code", ".kimi-code")

    purge_and_resume(sandbox, model, kimi, "--continue")
