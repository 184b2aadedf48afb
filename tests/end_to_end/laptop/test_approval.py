"""A purge does only what was approved, whatever happens while it waits."""

import json
import os
import signal

import pytest

from memcat.catalog.holds import Hold
from memcat.cli import prompts, questions
from memcat.cli.app import run
from memcat.cli.progress import Bar
from memcat.erasure import purge as engine
from memcat.workspace import Workspace
from tests.end_to_end.laptop.home import ADDRESS, NAME, parsed, write

HERS, NAMESAKES = f"- {NAME} pays late.\n", f"- {NAME} is our dentist.\n"
POSSIBLE = "- Mail for ines.baecker@elsewhere.example bounces since the eviction.\n"


@pytest.fixture
def cli(capsys, monkeypatch):
    """`at_prompt` runs while memcat waits for its yes. What was shown until then is `cli.shown`."""

    def cli(*arguments, at_prompt=lambda: None, expect=0):
        def confirm(*question):
            cli.shown = " ".join("".join(capsys.readouterr()).split())
            at_prompt()

        monkeypatch.setattr(prompts, "has_terminal", lambda: True)
        monkeypatch.setattr(prompts, "confirm", confirm)
        monkeypatch.setattr(questions, "choose", lambda *question: "")
        code = run([*map(str, arguments), "--json"])
        out, cli.err = capsys.readouterr()
        assert code == expect, (out, cli.err)
        return json.loads(out)

    return cli


def holds():
    return Workspace.open(None, None, None).holds


def hold(*subjects):
    return holds().add(Hold("subject", "Case 7", subjects=list(subjects)))


def codes(receipt):
    return {problem["code"] for problem in receipt["problems"]}


def test_a_hold_placed_at_the_prompt_is_heeded(cli, claude):
    note = claude.note("app", "a.md", HERS)

    receipt = cli("purge", NAME, at_prompt=lambda: hold(NAME), expect=3)

    assert (note.read_text(), codes(receipt), receipt["totals"]["erased"]) == (HERS, {"held"}, 0)


def test_a_hold_placed_while_expire_waits_for_the_lock_is_heeded(cli, claude, monkeypatch):
    held, other = (claude.note("app", f"{n}.md", t) for n, t in enumerate([HERS, "- Tabs win.\n"]))
    for note in (held, other):
        os.utime(note, (1.6e9, 1.6e9))
    lock = engine.try_lock
    monkeypatch.setattr(engine, "try_lock", lambda *how: hold(NAME) and lock(*how))

    receipt = cli("expire", "--older-than", "30d", "--yes", expect=3)

    assert (held.read_text(), other.exists(), codes(receipt)) == (HERS, False, {"held"})


def test_a_late_hold_also_stops_the_related_changes(cli, claude):
    thinking = [{"type": "thinking", "thinking": "Hmm.", "signature": "c2ln"}]
    transcript = claude.conversation("app", f"{NAME} called.", thinking)
    before = transcript.read_bytes()

    cli("purge", NAME, at_prompt=lambda: hold(NAME), expect=3)

    assert transcript.read_bytes() == before


def test_a_late_hold_on_a_client_that_the_plan_never_knew_stops_it(cli, claude):
    note = claude.note("app", "a.md", HERS)
    late = Hold("client", "Case 7", client="acme")

    refusal = cli("purge", NAME, at_prompt=lambda: holds().add(late), expect=2)

    assert late.id in refusal["error"]
    assert note.read_text() == HERS


def test_a_hold_placed_at_the_prompt_of_a_review_is_heeded(cli, claude):
    note = claude.note("app", "a.md", POSSIBLE)
    first = cli("purge", NAME, ADDRESS, "--yes")
    late = Hold("store", "Case 7", store=next(s["id"] for s in first["stores"] if s["possible"]))

    cli("review", first["id"], "--erase", "all", at_prompt=lambda: holds().add(late), expect=3)

    assert note.read_text() == POSSIBLE


def test_what_another_review_keeps_meanwhile_stays(cli, claude):
    note = claude.note("app", "a.md", POSSIBLE)
    first = cli("purge", NAME, ADDRESS, "--yes")["id"]

    def keep():
        cli("review", first, "--keep", "all", "--reason", "Her aunt", "--yes")

    cli("review", first, "--erase", "all", at_prompt=keep, expect=2)

    assert note.read_text() == POSSIBLE


def test_what_was_shown_as_held_stays_although_the_hold_ends(cli, claude):
    his = "Pavel Novák is owed 90."
    note = claude.note("app", "a.md", HERS)
    transcript = claude.conversation("app", f"Requester: {NAME}\nPlan: gold\n\nI am ill. {his}")
    first = hold("Pavel Novák")

    def release_and_move():
        holds().release(first.id)
        transcript.write_text("{}\n" + transcript.read_text())

    receipt = cli("purge", NAME, at_prompt=release_and_move, expect=3)

    assert his in transcript.read_text()
    assert (note.read_text(), codes(receipt)) == ("", {"not-in-plan"})


@pytest.mark.parametrize("name", ["a.md", "b.md"])
def test_what_was_written_after_the_plan_is_reported_and_stays(cli, claude, name):
    note = claude.note("app", "a.md", HERS)

    def agent_writes():
        with note.with_name(name).open("a") as file:
            file.write(NAMESAKES)

    receipt = cli("purge", NAME, at_prompt=agent_writes, expect=3)

    assert "".join(path.read_text() for path in note.parent.iterdir()) == NAMESAKES
    assert codes(receipt) == {"not-in-plan"}
    assert cli("purge", NAME)["status"] == "complete"
    assert "dentist" in cli.shown


def test_a_plan_that_found_nothing_looks_again_after_waiting(cli, claude, monkeypatch):
    claude.note("app", "a.md", "- Tabs win.\n")
    lock = engine.try_lock

    def after_another_purge(descriptor, seconds):
        claude.note("app", "b.md", HERS)
        return bool(seconds) and lock(descriptor, seconds)

    monkeypatch.setattr(engine, "try_lock", after_another_purge)

    assert cli("purge", NAME, "--yes")["totals"]["erased"] == 1


def test_an_identifier_learnt_after_the_plan_erases_nothing(cli, claude):
    claude.note("app", "a.md", HERS)
    other = claude.note("app", "b.md", "- K-771204 gets no reminders.\n")

    def agent_writes():
        claude.conversation("app", f"Requester: {NAME}\nCustomer no: K-771204\n")

    receipt = cli("purge", NAME, at_prompt=agent_writes, expect=3)

    assert other.read_text() == "- K-771204 gets no reminders.\n"
    assert str(other) in [problem["path"] for problem in receipt["problems"]]


def test_a_note_of_hers_that_grew_is_not_deleted_unseen(cli, claude):
    note = claude.note("app", "ines_baecker.md", "Pays late.\n")

    cli("purge", NAME, at_prompt=lambda: note.write_text("Pays late.\nThe VPN is new.\n"), expect=3)

    assert "VPN" in note.read_text()


def test_a_passage_that_only_moved_still_goes(cli, claude):
    note = claude.note("app", "a.md", HERS)
    transcript = claude.conversation("app", f"{NAME} called.")

    def agent_tidies():
        note.rename(note.with_name("b.md")).write_text(f"- Tabs win.\n{HERS}")
        transcript.write_text("{}\n" + transcript.read_text())

    assert cli("purge", NAME, at_prompt=agent_tidies)["status"] == "complete"
    assert note.with_name("b.md").read_text() == "- Tabs win.\n"
    assert parsed(transcript)[1]["message"]["content"] == "[erased]"


def reviewed(cli, path, *, keep):
    cli("purge", NAME, ADDRESS, "--dry-run", "--plan", path)
    plan = json.loads(path.read_text())
    kept = [hit for hit in plan["hits"] if keep(hit["text"])]
    assert kept, plan["hits"]
    for hit in kept:
        hit |= {"keep": True, "reason": "Another person"}
    path.write_text(json.dumps(plan))
    return path


@pytest.fixture(params=["snapshot", "git history"])
def pair(request, claude, codex):
    """A note about her and her namesake, and the agent's copy of it that can only go whole."""
    if request.param == "snapshot":
        session = claude.conversation("app", "Hello").stem
        copy = write(claude.root / "file-history" / session / "ab12@v1", HERS + NAMESAKES)
        return claude.note("app", "a.md", HERS + NAMESAKES), copy
    from dulwich import porcelain

    codex.thread("app", "Hello")
    note = write(codex.root / "memories/MEMORY.md", HERS + NAMESAKES)
    with porcelain.init(note.parent) as repository:
        porcelain.add(repository, [str(note)])
        porcelain.commit(repository, b"Baseline", author=b"a <a@b.c>", committer=b"a <a@b.c>")
    return note, note.parent / ".git"


def test_a_kept_copy_that_goes_is_shown_first_and_not_listed_as_kept(cli, pair, tmp_path):
    note, copy = pair
    plan = reviewed(cli, tmp_path / "plan.json", keep=lambda text: "dentist" in text)
    assert {hit.get("goes_with") for hit in json.loads(plan.read_text())["hits"]} == {
        None,
        str(copy),
    }
    assert "kept-copy-erased" in str(cli("purge", "--plan", plan, "--dry-run")["limits"])

    receipt = cli("purge", "--plan", plan)

    assert "take copies of kept passages with them" in cli.shown
    assert (note.read_text(), copy.exists()) == (NAMESAKES, False)
    assert [each["path"] for each in receipt["kept"]] == [str(note)]
    assert receipt["totals"]["kept"] == 1
    limits = receipt["limits"]
    assert [each["path"] for each in limits if each["code"] == "kept-copy-erased"] == [str(copy)]


def test_the_only_copy_of_a_kept_passage_stays(cli, pair, tmp_path):
    note, copy = pair
    note.write_text(HERS)
    plan = reviewed(cli, tmp_path / "plan.json", keep=lambda text: "dentist" in text)

    receipt = cli("purge", "--plan", plan, "--yes", expect=3)

    assert (note.read_text(), copy.exists(), codes(receipt)) == ("", True, {"needs-choice"})
    assert [each["path"] for each in receipt["kept"]] == [str(copy)]


@pytest.mark.parametrize(("kept", "erased"), [("eviction", "Sunroom"), ("Sunroom", "eviction")])
def test_a_keep_protects_its_own_passage_in_a_record(cli, claude, tmp_path, kept, erased):
    """The rest of the record is one possible passage, and the remark inside it is another."""
    record = {"title": f"Call {NAME}", "room": "Sunroom, on the left", "remark": POSSIBLE[2:-1]}
    transcript = claude.conversation("app", json.dumps(record, ensure_ascii=False))
    cli("purge", NAME, ADDRESS, "--dry-run", "--plan", path := tmp_path / "plan.json")
    plan = json.loads(path.read_text())
    for hit in plan["hits"]:
        about = next((word for word in ("Sunroom", "eviction") if word in hit["text"]), "")
        hit |= {"keep": about == kept, "reason": "Not hers" if about == kept else ""}
        hit["whole"] = hit["shared"] and not hit["keep"]
    path.write_text(json.dumps(plan))

    receipt = cli("purge", "--plan", path, "--yes")

    left = parsed(transcript)[0]["message"]["content"]
    assert kept in left and erased not in left and NAME not in left
    assert json.loads(left).keys() == record.keys()
    assert receipt["totals"]["kept"] == 1


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_says_what_changed_and_how_to_finish(cli, claude, monkeypatch, request, presses):
    transcript = claude.conversation("shop", f"{NAME} called.")
    note = claude.note("app", "ines_baecker.md", "Pays late.\n")

    def press(bar, amount):
        for _ in range(presses if bar._activity == "Erasing" else 0):
            signal.raise_signal(signal.SIGINT)

    # A job in the background inherits a Ctrl-C that is ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    with monkeypatch.context() as patch:
        patch.setattr(Bar, "advance", press)
        told = cli("purge", NAME, "--yes", expect=130)

    assert NAME not in transcript.read_text() and note.exists()
    assert str(transcript) in [
        each["path"] for each in told["erased" if presses == 1 else "unsure"]
    ]
    assert str(note) not in [each["path"] for each in told["erased"]]
    assert "Run the same command again" in " ".join(cli.err.split())
    assert cli("purge", NAME, "--yes")["status"] == "complete"
    assert not note.exists()
