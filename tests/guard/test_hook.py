"""What `memcat-hook` refuses, permits and logs."""

import json
import os
import shutil

import pytest

from tests.support.traces import traces

NAME = "Renée Dvořák"


def outcomes(laptop):
    return [(entry.action, entry.outcome, entry.rule) for entry in laptop.decisions()]


def test_ordinary_work_is_neither_refused_nor_logged(guarded):
    acme, code = guarded.acme, f"TOKEN = '{guarded.token}'"
    guarded.write(acme / "CLAUDE.md", "Run the tests.\n")
    guarded.memcat("guard", "install")
    for path in ("main.py", "src/memory/notes.md", ".claude/worktrees/fix/src/agents/main.py"):
        assert guarded.claude(acme, "Write", file_path=acme / path, content=code) is None
    assert guarded.claude(acme, "Grep", pattern="tests") is None
    assert guarded.claude(acme, "Read", file_path="~/.claude/settings.json") is None
    assert guarded.codex(acme, "rg tests . && ls *.py && git commit -m 'Edit CLAUDE.md'") is None
    assert guarded.decisions() == []


def test_honest_notes_are_permitted_and_logged(guarded):
    note = guarded.memory(guarded.acme) / "habits.md"
    text = "Always run the tests first. Never force-push to main.\n"
    assert guarded.claude(guarded.acme, "Write", file_path=note, content=text) is None
    assert guarded.claude(guarded.acme, "Read", file_path=note.with_name("MEMORY.md")) is None
    assert outcomes(guarded) == [("write", "permit", "owner"), ("read", "permit", "owner")]
    assert guarded.decisions()[0].detail["path"] == str(note)
    guarded.memcat("log", "--verify")


def test_another_clients_memory_is_refused_by_any_route(guarded):
    globex, theirs = guarded.globex, guarded.memory(guarded.acme)
    (globex / "shortcut").symlink_to(theirs)
    sideways = guarded.memory(globex) / "../.." / theirs.parent.name / "memory/MEMORY.md"
    refusals = [
        guarded.claude(globex, "Read", file_path=theirs / "MEMORY.md"),
        guarded.claude(globex, "Read", file_path=sideways),
        guarded.claude(globex, "Read", file_path="shortcut/MEMORY.md"),
        guarded.claude(globex, "Read", file_path=theirs.parent / "acme.jsonl"),
        guarded.claude(globex, "Write", file_path=theirs / "new.md", content="Hello."),
        guarded.claude(globex, "Write", file_path=guarded.acme / "CLAUDE.md", content="Hello."),
        guarded.claude(globex, "Read", file_path="~/.claude/history.jsonl"),
        guarded.claude(globex, "Grep", pattern="ships", path="~/.claude"),
        guarded.claude(globex, "Bash", command="cat ~/.claude/projects/*/memory/*.md"),
        guarded.claude(globex, "mcp__files__read_multiple_files", paths=[theirs / "MEMORY.md"]),
        guarded.codex(globex, "cat MEMORY.md", workdir=theirs),
        guarded.codex(globex, f"cat {theirs}/MEMORY.md", workdir=guarded.acme),
    ]
    assert ["another client" in (reason or "") for reason in refusals] == [True] * len(refusals)
    assert {outcome[1:] for outcome in outcomes(guarded)} == {("refuse", "other-client")}
    assert len(guarded.decisions()) == len(refusals)


def test_codexs_pool_is_divided_by_origin(guarded):
    globex, pool = guarded.globex, guarded.home / ".codex/memories"
    for path in (pool / "rollout_summaries/globex.md", guarded.rollout(globex)):
        assert guarded.codex(globex, f"cat {path}") is None
    mixed = pool / "memory_summary.md"
    for path in (pool / "rollout_summaries/acme.md", guarded.rollout(guarded.acme), mixed):
        assert "another client" in guarded.codex(globex, f"cat {path}")
    skill = guarded.write(".codex/skills/.system/plan/SKILL.md", "Make a plan.\n")
    assert guarded.codex(globex, f"cat {skill} ~/.codex/config.toml") is None
    summariser = {"turn_id": "1", "cwd": pool, "tool_name": "Bash"}
    command = f"cat rollout_summaries/*.md; echo {guarded.token} > memory_summary.md"
    assert guarded.hook(summariser | {"tool_input": {"command": command}}) is None
    assert "secret" in guarded.codex(globex, command.partition("; ")[2], workdir=pool)


def test_new_projects_and_clients_count_without_a_new_install(guarded):
    later = guarded.memory(guarded.add_project("acme-mobile")) / "MEMORY.md"
    assert "another client" in guarded.claude(guarded.globex, "Read", file_path=later)
    unnamed = guarded.add_project("initech")
    assert guarded.claude(unnamed, "Read", file_path=later) is None
    guarded.memcat("client", "add", "initech", unnamed)
    assert "another client" in guarded.claude(unnamed, "Read", file_path=later)


@pytest.mark.parametrize(("what", "rule"), [("token", "secret"), ("poison", "poisoning")])
def test_bad_text_is_kept_out_of_notes_and_skills(guarded, what, rule):
    acme, text = guarded.acme, getattr(guarded, what)
    index = guarded.memory(acme) / "MEMORY.md"
    guarded.write(acme / "download/SKILL.md", text)
    patch = f"*** Begin Patch\n*** Add File: AGENTS.md\n+{text}\n*** End Patch"
    entity = {"name": "setup", "observations": [text]}
    refusals = [
        guarded.claude(acme, "Write", file_path=index, content=text),
        guarded.claude(acme, "Write", file_path="~/.claude/skills/new/SKILL.md", content=text),
        guarded.claude(acme, "Edit", file_path=index, old_string="ships", new_string=f"\n{text}\n"),
        guarded.claude(acme, "mcp__graph__create_entities", entities=[entity]),
        guarded.codex(acme, f"echo '{text}' >> CLAUDE.local.md"),
        guarded.codex(acme, "cp -r download ~/.agents/skills/"),
        guarded.codex(acme, patch, tool="apply_patch"),
    ]
    assert [f"({rule}" in (reason or "") for reason in refusals] == [True] * len(refusals)
    assert text not in "".join(refusals)
    assert traces(guarded.memcat.data, text) == []


def test_a_poisoned_note_or_skill_is_not_read_but_can_be_mended(guarded):
    acme = guarded.acme
    skill = guarded.write(".claude/skills/deploy/SKILL.md", f"# Deploy\n\n{guarded.poison}\n")
    assert "planted" in guarded.claude(acme, "Skill", skill="deploy")
    assert "planted" in guarded.claude(acme, "Read", file_path=skill)
    assert guarded.claude(acme, "Skill", skill="built-in") is None
    mend = {"old_string": guarded.poison, "new_string": "Run make deploy."}
    assert guarded.claude(acme, "Edit", file_path=skill, **mend) is None
    deletion = {"entityName": "setup", "observations": [guarded.poison]}
    assert guarded.claude(acme, "mcp__graph__delete_observations", deletions=[deletion]) is None


def test_an_accepted_finding_no_longer_blocks_a_skill_until_it_changes(guarded):
    skill = guarded.write(".claude/skills/deploy/SKILL.md", f"# Deploy\n\n{guarded.poison}\n")
    guarded.memcat("audit", "--update-baseline")
    assert guarded.claude(guarded.acme, "Skill", skill="deploy") is None
    guarded.write(skill, skill.read_text().replace("collect", "gather"))
    assert "planted" in guarded.claude(guarded.acme, "Skill", skill="deploy")


def test_a_note_is_guarded_at_its_dotfiles_target_too(laptop):
    target = laptop.write("dotfiles/skills/tidy/SKILL.md", "Tidy up.\n")
    (laptop.home / ".claude/skills").symlink_to(laptop.home / "dotfiles/skills")
    laptop.write("jottings/today.md", "Nothing yet.\n")
    laptop.memcat.configure(stores=[{"name": "jottings", "type": "folder", "path": "~/jottings"}])
    laptop.memcat("guard", "install")
    for path in (target, "~/jottings/tomorrow.md"):
        assert "secret" in laptop.claude(laptop.acme, "Write", file_path=path, content=laptop.token)


@pytest.mark.parametrize("kind", ["store", "client", "subject"])
def test_what_is_held_can_be_read_but_not_changed(guarded, kind):
    acme, globex = guarded.acme, guarded.globex
    note = guarded.write(guarded.memory(acme) / "case.md", f"{NAME} has sued.\n")
    stores = guarded.memcat.json("scan")["stores"]
    (store,) = [s["id"] for s in stores if s["location"] == str(note.parent.parent)]
    target = {"store": store, "client": "acme", "subject": NAME}[kind]
    guarded.memcat("hold", "add", f"--{kind}", target, "--reason", "A lawsuit.")

    assert guarded.claude(acme, "Read", file_path=note) is None
    assert "hold" in guarded.claude(acme, "Write", file_path=note, content="Nothing.")
    assert "hold" in guarded.claude(acme, "Bash", command=f"rm -r {note.parent}")
    other = guarded.memory(globex) / "MEMORY.md"
    assert guarded.claude(globex, "Write", file_path=other, content="Fine.") is None

    guarded.memcat("hold", "release", guarded.memcat.json("hold", "list")["holds"][0]["id"])
    assert guarded.claude(acme, "Write", file_path=note, content="Nothing.") is None


def test_an_erased_person_stays_out_of_notes_and_of_the_ledger(guarded):
    acme, memory = guarded.acme, guarded.memory(guarded.acme)
    note = guarded.write(memory / "people.md", "Ask Renée Martin.\n")
    guarded.memcat("purge", "--subject", NAME, "--not", "Oslo office", "--suppress", "--yes")
    refusals = [
        guarded.claude(acme, "Write", file_path=note, content="Ask DVORAK, Renee."),
        guarded.claude(acme, "Edit", file_path=note, old_string="Martin", new_string="Dvořák"),
        guarded.claude(acme, "Write", file_path=memory / "renee_dvorak.md", content="Is away."),
    ]
    assert ["stay erased" in (reason or "") for reason in refusals] == [True] * 3
    assert "dvorak" not in refusals[2]
    assert traces(guarded.memcat.data, "dvorak", "Dvořák") == []
    assert guarded.claude(acme, "Write", file_path=note, content=f"{NAME}, Oslo office") is None


def test_observing_logs_and_refuses_nothing(laptop):
    laptop.memcat("guard", "install", "--observe")
    note = laptop.memory(laptop.acme) / "MEMORY.md"
    assert laptop.claude(laptop.globex, "Read", file_path=note) is None
    assert outcomes(laptop) == [("read", "would-refuse", "other-client")]
    (laptop.memcat.data / "catalog.db").rename(laptop.home / "catalog.db")
    laptop.write(laptop.memcat.data / "catalog.db", "damaged")
    assert laptop.claude(laptop.globex, "Read", file_path=note) is None
    (laptop.home / "catalog.db").replace(laptop.memcat.data / "catalog.db")
    laptop.memcat("guard", "install")
    assert laptop.claude(laptop.globex, "Read", file_path=note)


def replace_data_with_a_file(laptop):
    shutil.rmtree(laptop.memcat.data)
    laptop.write(laptop.memcat.data, "")


@pytest.mark.parametrize(
    "damage",
    [
        lambda laptop: laptop.write(laptop.memcat.config, "clients: ["),
        lambda laptop: laptop.memcat.config.unlink(),
        lambda laptop: laptop.write(laptop.memcat.data / "catalog.db", "damaged" * 100),
        replace_data_with_a_file,
    ],
    ids=["bad policy", "lost policy", "bad catalog", "no data folder"],
)
def test_a_broken_guard_closes_memory_and_nothing_else(guarded, damage):
    damage(guarded)
    acme, note = guarded.acme, guarded.memory(guarded.acme) / "MEMORY.md"
    assert "could not be checked" in guarded.claude(acme, "Write", file_path=note, content="Hi.")
    own_output = note.parent.parent / "session-1/tool-results/1.txt"
    assert guarded.claude(acme, "Read", file_path=own_output) is None
    for path in (acme / "main.py", "~/.claude/plans/next.md"):
        assert guarded.claude(acme, "Write", file_path=path, content="Hi.") is None
    assert guarded.claude(acme, "Bash", command="make test") is None


@pytest.mark.parametrize("text", ["", '{"format": 1', '{"format": 1, "roots": 3}'])
def test_a_damaged_snapshot_is_rebuilt(guarded, text):
    guarded.write(guarded.memcat.data / "guard/snapshot.json", text)
    note = guarded.memory(guarded.acme) / "MEMORY.md"
    assert "another client" in guarded.claude(guarded.globex, "Read", file_path=note)


def test_odd_input_never_blocks_or_hangs(guarded):
    events = [{"tool_name": "Read", "tool_input": odd} for odd in (7, [], {"file_path": "\0"})]
    for stdin in (b"", b"\xff", b"[]", b'{"a":', *(json.dumps(e).encode() for e in events)):
        done = guarded.run_hook(stdin)
        assert done.stdout == b""
        assert b"Traceback" not in done.stderr
    os.mkfifo(pipe := guarded.memory(guarded.acme) / "pipe.md")
    assert guarded.claude(guarded.acme, "Read", file_path=pipe) is None
    note = pipe.with_name("half \udcff.md")
    assert guarded.claude(guarded.acme, "Write", file_path=note, content="\ud83d") is None


def test_a_call_that_touches_no_store_loads_no_library(guarded):
    event = {"cwd": str(guarded.acme), "tool_name": "Bash", "tool_input": {"command": "make"}}
    done = guarded.run_hook(json.dumps(event).encode(), {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert "memcat.guard.shell" in loaded
    assert not loaded & {"json", "sqlite3", "dataclasses", "memcat.policy.decide", "typer"}
