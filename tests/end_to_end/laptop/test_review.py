"""Possible and shared passages: said on every page, asked about, and decidable afterwards."""

import gzip
import json
import os
import re
import shutil

import pytest

import memcat as api
from memcat.cli.app import run
from memcat.workspace import Workspace
from tests.end_to_end.laptop.home import ADDRESS, NAME, lines, parsed, query, sql, write
from tests.support.terminal import at_a_terminal
from tests.support.traces import traces

SHARED = f"Pavel Novák drove {NAME} to the dialysis ward."
LEFT = "Pavel Novák drove [erased] to the dialysis ward."
POSSIBLE = "Mail for ines.baecker@elsewhere.example bounces since the eviction."
NOTE = f"- Deploys are on Friday.\n- {SHARED}\n- The cache is warm.\n- {POSSIBLE}\n- Tabs win.\n"
CLEAN = "- Deploys are on Friday.\n- The cache is warm.\n- Tabs win.\n"
ALL = ("--erase", "all", "--yes")


@pytest.fixture
def cli(capsys):
    def cli(*arguments, expect=0):
        assert run(list(map(str, arguments))) == expect, capsys.readouterr()
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    return cli


@pytest.fixture
def note(claude):
    claude.conversation("shop", "Hello")
    return claude.note("shop", "team.md", NOTE)


def purge(**options):
    return api.purge([NAME, ADDRESS], **options)


def ids(cli, receipt):
    hits = cli("review", receipt["id"], "--json")["hits"]
    return {"shared" if hit["certainty"] == "certain" else "possible": hit["id"] for hit in hits}


def test_nothing_says_complete_until_all_is_decided(cli, note, tmp_path):
    page = tmp_path / "receipt.html"
    shown = cli("purge", NAME, ADDRESS, "--yes", "--receipt", page)
    receipt_id = re.search(r"memcat review (\S+)", shown)[1]

    for text in (
        shown,
        cli("verify", page, "-s", NAME, "-s", ADDRESS),
        page.read_text().split("<pre")[0],
    ):
        assert not re.search(r"(?i)(?<![.\"])\bcomplete\b", text)
        assert "a decision" in text
        assert f"memcat review {receipt_id}" in text
    assert "Complete: 2 hits erased" in cli("review", page, *ALL)
    assert note.read_text() == CLEAN
    assert cli("verify", page, "--json")["undecided"] == 0


def test_the_receipt_names_nobody_and_what_was_printed_verifies(cli, memcat, note, tmp_path):
    printed = cli("purge", NAME, "--subject", ADDRESS, "--yes", "--json")

    assert [(each["text"], each["source"]) for each in printed["identifiers"]] == [
        ("[person]", "given")
    ] * 2
    assert "cker" not in json.dumps(printed, ensure_ascii=False)
    assert (printed["status"], printed["totals"]["shared"]) == ("complete", 1)
    assert cli("verify", write(tmp_path / "r.json", json.dumps(printed)), "--json")["valid"]
    assert traces(memcat.data, "Bäcker", "baecker", "dialysis") == []
    [sealed] = (memcat.data / "reviews").iterdir()
    opened = json.dumps(Workspace.open().vault.decrypt(sealed.read_text()))
    assert not re.search("cker|dialysis|eviction|Pavel", opened)


def test_strict_is_incomplete_until_the_last_decision_and_keeps_no_name(cli, memcat, note):
    receipt = cli("purge", NAME, ADDRESS, "--yes", "--strict", "--json", expect=3)
    assert [problem["code"] for problem in receipt["problems"]] == ["undecided"]
    assert list((memcat.data / "requests").iterdir()) == []
    own = ids(cli, receipt)

    second = cli("review", receipt["id"], "--erase", own["shared"], "--yes", "--json", expect=3)
    third = cli("review", receipt["id"], "--keep", "all", "--reason", "Her aunt", "--json")

    assert (second["supersedes"], third["supersedes"]) == (receipt["id"], second["id"])
    assert [each["reason"] for each in third["kept"]] == ["Her aunt"]
    assert note.read_text() == NOTE.replace(f"- {SHARED}\n", "")


def test_a_second_purge_still_knows_what_the_first_left(cli, note):
    purge()
    again = purge()

    assert (again["totals"]["possible"], again["totals"]["shared"]) == (1, 1)
    cli("review", again["id"], *ALL)
    assert note.read_text() == CLEAN


def test_what_was_kept_is_not_asked_again_but_a_returning_name_is_found(cli, note):
    kept = cli("review", purge()["id"], "--keep", "all", "--reason", "Not her", "--json")

    again = purge(include_possible=True)

    assert POSSIBLE in note.read_text()
    assert (again["totals"]["possible"], again["totals"]["shared"]) == (0, 0)
    assert cli("review", again["id"], "--json")["hits"] == []
    assert cli("verify", again["id"], "-s", NAME, "-s", ADDRESS, "--json")["gone"] is True
    note.write_text(NOTE)
    assert cli("verify", kept["id"], "-s", NAME, "--json", expect=1)["gone"] is False


def test_what_was_kept_is_safe_from_a_narrower_purge(cli, note):
    said = cli("review", purge()["id"], "--keep", "all", "--reason", "Not her")
    assert "Complete: nothing more was erased." in said

    again = purge(include_possible=True, local=True)

    assert POSSIBLE in note.read_text()
    assert again["totals"]["possible"] == 0


def test_a_note_may_be_edited_around_the_passages(cli, note):
    receipt = purge()
    top, end = "# Größer\n\n- New on top.\n", "- New at the end.\n"
    write(note, top + note.read_text().replace("warm", "lukewarm") + end)

    cli("review", receipt["id"], *ALL)

    assert note.read_text() == top + CLEAN.replace("warm", "lukewarm") + end


def test_a_conversation_grows_and_loses_its_signed_reasoning(cli, claude):
    transcript = claude.conversation("shop", f'Say "hi".\n{SHARED} Ship it.', "Thanks")
    receipt = purge()
    thinking = {"type": "thinking", "thinking": "Fine.", "signature": "c2lnbmVk"}
    later = parsed(transcript)[0] | {"message": {"content": [thinking]}}
    transcript.write_text(lines(later) + transcript.read_text() + lines(later))

    [hit] = cli("review", receipt["id"], "--json")["hits"]
    cli("review", receipt["id"], *ALL)

    assert (hit["text"], hit["where"]["line"]) == (LEFT, 2)
    assert parsed(transcript)[1]["message"]["content"] == 'Say "hi".\n[erased] Ship it.'
    assert "c2lnbmVk" not in transcript.read_text()


def test_a_compressed_file_and_a_renumbered_row(cli, memcat, home):
    packed = write(home / "logs/old.jsonl.gz", gzip.compress(lines({"text": SHARED}).encode()))
    database = home / "bot.db"
    rows = [("INSERT INTO m VALUES (?)", (text,)) for text in ("First.", SHARED, "Last.")]
    sql(database, "CREATE TABLE m (text)", *rows)
    memcat.configure(
        stores=[
            {"name": "logs", "type": "folder", "path": "~/logs"},
            {"name": "bot", "type": "sqlite", "path": "~/bot.db"},
        ]
    )
    receipt = purge()
    sql(database, "DELETE FROM m WHERE rowid = 1; UPDATE m SET rowid = rowid - 1")

    cli("review", receipt["id"], *ALL)

    assert json.loads(gzip.decompress(packed.read_bytes())) == {"text": "[erased]"}
    assert query(database, "SELECT text FROM m") == [("[erased]",), ("Last.",)]
    assert traces(home, "dialysis") == []


def test_only_the_chosen_copy_goes(cli, claude):
    transcript = claude.conversation("shop", LEFT, SHARED, SHARED)
    receipt = purge()
    _, second = cli("review", receipt["id"], "--json")["hits"]

    after = cli("review", receipt["id"], "--erase", second["id"], "--yes", "--json")

    assert [each["message"]["content"] for each in parsed(transcript)] == [LEFT, LEFT, "[erased]"]
    assert after["totals"]["shared"] == 1


def test_a_git_history_that_would_bring_the_passage_back_goes(cli, codex):
    from dulwich import porcelain

    codex.thread("shop", "Hello")
    memory = write(codex.root / "memories/MEMORY.md", NOTE)
    receipt = purge()
    repository = porcelain.init(memory.parent)
    porcelain.add(repository, [str(memory)])
    porcelain.commit(repository, b"Baseline", author=b"a <a@b.c>", committer=b"a <a@b.c>")

    cli("review", receipt["id"], *ALL)

    assert memory.read_text() == CLEAN
    assert not (memory.parent / ".git").exists()


def test_a_passage_goes_from_a_rollout_and_from_the_index_of_threads(cli, codex):
    _, rollout = codex.thread("shop", SHARED)
    receipt = purge()
    size = rollout.stat().st_size

    cli("review", receipt["id"], *ALL)

    assert traces(codex.root, "dialysis") == []
    assert (rollout.stat().st_size, len(parsed(rollout))) == (size, 2)


def test_a_changed_passage_is_never_called_erased(cli, note):
    receipt = purge()
    write(note, note.read_text().replace("dialysis ward", "dialysis unit"))

    [missing] = cli("review", receipt["id"], "--json")["missing"]
    after = cli("review", receipt["id"], *ALL, "--json", expect=3)

    assert missing["state"] == "changed"
    assert [problem["code"] for problem in after["problems"]] == ["passage-not-found"]
    assert "dialysis unit" in note.read_text()
    assert "Complete" in cli("review", after["id"], "--keep", missing["id"], "--reason", "Read it")


@pytest.mark.parametrize("whole_store", [False, True])
def test_a_passage_that_is_gone_is_said_to_be(cli, note, whole_store):
    receipt = purge()
    shutil.rmtree(note.parent.parent) if whole_store else note.unlink()

    assert cli("review", receipt["id"]).count("is gone") == 2
    assert "Complete" in cli("review", receipt["id"], *ALL)


def test_a_hold_stops_a_review_and_the_passage_stays_decidable(cli, note):
    receipt = purge()
    cli("hold", "add", "--subject", "Pavel Novák", "--reason", "Lawsuit")
    [hold] = Workspace.open().holds.active()

    held = cli("review", receipt["id"], *ALL, "--json", expect=3)

    assert LEFT in note.read_text()
    assert (held["problems"][0]["code"], held["totals"]["shared"]) == ("held", 1)
    cli("hold", "release", hold.id, "--reason", "Settled")
    cli("review", held["id"], *ALL)
    assert note.read_text() == CLEAN


def test_a_review_does_not_hide_what_the_purge_could_not_do(cli, claude, note):
    write(note.parent / "old.md.gz", gzip.compress(NAME.encode() * 500)[:-12])
    receipt = purge()

    after = cli("review", receipt["id"], *ALL, "--json", expect=3)

    assert after["problems"] == receipt["problems"] != []


@pytest.mark.parametrize(
    "arguments",
    [
        ("--erase", "nonsense", "--yes"),
        ("--keep", "all"),
        ("--erase", "all", "--keep", "all", "--reason", "Both", "--yes"),
        ("--erase", "all"),
    ],
)
def test_bad_usage_changes_nothing(cli, note, arguments):
    receipt, before = purge(), note.read_text()

    cli("review", receipt["id"], *arguments, expect=2)

    assert note.read_text() == before
    assert len(ids(cli, receipt)) == 2


def test_a_saved_plan_can_have_a_shared_sentence_erased_whole(cli, note, tmp_path):
    cli("purge", NAME, ADDRESS, "--dry-run", "--plan", path := tmp_path / "plan.json")
    plan = json.loads(path.read_text())
    [shared] = [hit for hit in plan["hits"] if hit["text"].endswith(SHARED)]
    shared["whole"] = True
    path.write_text(json.dumps(plan))

    totals = cli("purge", "--plan", path, "--yes", "--json")["totals"]

    assert note.read_text() == NOTE.replace(f"- {SHARED}\n", "")
    assert (totals["shared"], totals["possible"]) == (0, 1)


def test_a_batch_says_whose_passages_await_a_decision(cli, note, tmp_path):
    requests = write(tmp_path / "people.csv", f"reference,name\nA-1,{NAME}\nA-2,Zed Quill\n")

    shown = cli("purge", "--requests", requests, "--yes")

    assert shown.count("Complete") == 1
    assert re.findall(r"To decide on (\S+): memcat review", shown) == ["A-1"]


@pytest.mark.parametrize(
    ("typed", "left", "verdict"),
    [
        (["e", "erase", "y"], CLEAN, "Complete"),
        (["what", "l", "k", "k", "y"], NOTE.replace(SHARED, LEFT), "2 kept"),
        (["q", "y"], NOTE.replace(SHARED, LEFT), "2 passages await a decision"),
        (["e", "e", "n"], NOTE, "Nothing was done"),
    ],
)
def test_purge_asks_before_it_erases(memcat, note, typed, left, verdict):
    shown = at_a_terminal(memcat, "purge", NAME, ADDRESS, typed=typed)

    assert f"in 1 note of ~{os.sep}shop: erase, keep, or look at each?" in " ".join(shown.split())
    assert verdict in shown
    assert note.read_text() == left


def test_review_asks_too(memcat, note):
    shown = at_a_terminal(memcat, "review", purge()["id"], typed=["e", "e", "y"])

    assert LEFT in shown
    assert note.read_text() == CLEAN


def test_a_long_plan_fits_one_screen(memcat, claude):
    words = [f"{first}{second}" for first in "abcdefgh" for second in ("ox", "ix", "ux")]
    for word in words:
        claude.note(word, "a.md", f"- {NAME} likes {word * 20}.\n- {SHARED}\n")
        claude.conversation(word, f"{NAME} wrote {f'{word} ' * 200}.")

    shown = at_a_terminal(memcat, "purge", NAME, "--dry-run", typed=[]).strip().splitlines()

    assert len(shown) <= 23
    assert max(map(len, shown)) <= 80
    for title in (
        "taken to be",
        "To erase: 49 passages",
        "a lot of text",
        "Undecided: 1 passage (24 with",
    ):
        assert title in "\n".join(shown)
