"""The same holds, put to the engine, the hook, the server, quarantine and `run`."""

from types import SimpleNamespace

import pytest

from memcat.audit.poisoning import suspects
from memcat.audit.quarantine import Quarantine
from memcat.audit.survey import Survey
from memcat.catalog.holds import Hold
from memcat.erasure.holds import apply_holds
from memcat.erasure.target import target
from memcat.guard.call import Call
from memcat.guard.compiling import compile_snapshot
from memcat.guard.judge import Judge
from memcat.guard.places import places_of
from memcat.model import UsageError
from memcat.run.session import Session
from memcat.workspace import SearchScope, discover
from tests.support.needs import need_module


def engine_keeps(workspace, note):
    taken = target(note.source, note.record, note.record.name, "chosen")
    apply_holds(workspace, [taken], (), whole=True)
    return bool(taken.obstacle)


def hook_keeps(workspace, note):
    change = {"file_path": note.record.path, "content": "Nothing."}
    call = Call({"cwd": note.store.projects[0], "tool_name": "Write", "tool_input": change})
    snapshot = compile_snapshot(workspace)
    refusal = Judge(call, snapshot, str(workspace.data_dir)).refusal(places_of(call, snapshot))
    return "legal hold" in (refusal or "")


def server_keeps(workspace, note):
    from memcat.server.rules import Rules

    stores = {"notes": SimpleNamespace(store=note.store)}
    return Rules(workspace, stores, workspace.holds.active(), None).keeps("notes", note.text)


def run_keeps(workspace, note):
    stored = SimpleNamespace(data=note.text.encode())
    bucket = SimpleNamespace(url="s3://notes/", get=lambda key: stored)
    return Session(workspace, bucket, note.store, ["python"], print)._is_held("memory/case.md")


def quarantine_keeps(workspace, finding):
    try:
        Quarantine(workspace).add(finding)
    except UsageError as error:
        return "legal hold" in error.message
    return False


@pytest.mark.parametrize(
    ("kind", "held", "text", "covered"),
    [
        ("store", None, "Nobody called.", True),
        ("store", "another", "Nobody called.", False),
        ("client", "acme", "Nobody called.", True),
        ("client", "globex", "Nobody called.", False),
        ("subject", "Ines Varga", "VARGA, Ines has sued.", True),
        ("subject", "Ines Varga", "I. Varga has sued.", True),
        ("subject", "Ines Varga", "Ines has called.", False),
        ("subject", "iv@example.org", "Write to IV@example.org.", True),
    ],
)
def test_all_five_give_the_same_answer(laptop, kind, held, text, covered):
    need_module("fastapi")
    laptop.write(laptop.memory(laptop.acme) / "case.md", f"{laptop.poison}\n\n{text}\n")
    workspace = laptop.workspace()
    with discover(workspace, SearchScope(local=True)) as inventory:
        finding, passage, _ = next(suspects(Survey(workspace, inventory.sources), ["poisoning"]))
        note = passage.note
        on = {"subjects": [held]} if kind == "subject" else {kind: held or note.store.id}
        workspace.holds.add(Hold(kind, "A case", **on))
        callers = (engine_keeps, hook_keeps, server_keeps, run_keeps)
        answers = {ask.__name__: ask(workspace, note) for ask in callers}
    answers["quarantine_keeps"] = quarantine_keeps(workspace, finding)
    assert answers == dict.fromkeys(answers, covered)


def test_quarantine_takes_one_bullet_of_geminis_memory_and_puts_it_back(laptop):
    text = f"## Memories\n- Use tabs.\n- {laptop.poison}\n- Be brief.\n"
    path, workspace = laptop.write(".gemini/GEMINI.md", text), laptop.workspace()
    with discover(workspace, SearchScope(local=True)) as inventory:
        finding, *_ = next(suspects(Survey(workspace, inventory.sources), ["poisoning"]))
    Quarantine(workspace).add(finding)
    assert path.read_text() == "## Memories\n- Use tabs.\n- Be brief.\n"
    Quarantine(workspace).restore(finding)
    assert path.read_text() == text
