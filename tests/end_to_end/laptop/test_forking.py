"""In a large home, child processes prefilter the files and judge the hits. Nothing may differ."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from memcat.erasure.selections import WORTH_CHILDREN
from memcat.sources.folder.forking import WORTH_A_PROCESS
from tests.end_to_end.laptop.home import HER, HIM, NAME, parsed, write

FILLER = b"The build is green.\n" * (WORTH_A_PROCESS // 40)
# Runs `find` with something done in a child, right after it has prefiltered 2.txt.
DISTURBED = """
import os, pathlib, sys
from memcat.cli import main
from memcat.sources.folder import forking

def answer(entry, triggers, usual=forking._answer):
    found, path = usual(entry, triggers), pathlib.Path(entry.path)
    if path.name == "2.txt":
        print("disturbed", file=sys.stderr, flush=True)
        {}
    return found

forking._answer = answer
main()
"""
DYING_JUDGE = """
import os, sys
from memcat.cli import main
from memcat.erasure.selections import Selections

def die(*_):
    print("disturbed", file=sys.stderr, flush=True)
    os.kill(os.getpid(), 9)

Selections._sent = die
main()
"""
has_children = pytest.mark.skipif(
    sys.platform != "linux" or os.cpu_count() == 1, reason="there are no children"
)


def test_a_large_home_gives_the_same_hits_problems_and_limits(memcat, claude):
    folder = claude.conversation("app", f"{NAME} called.").parent
    write(folder / "wide.txt", f"{NAME} wrote.".encode("utf-16"))
    write(folder / "packed.gz", gzip.compress(f"{NAME} left.".encode()))
    write(folder / "ines-baecker.txt", "No name inside.")
    write(folder / "cut.gz", gzip.compress(os.urandom(9000))[:4000])
    write(folder / "picture.png", b"\x89PNG\r\n" + bytes(100))
    write(folder / "empty.txt", "")
    small = memcat.json("find", *HER, expect=3)
    for number in range(6):
        write(folder / f"filler{number}.txt", FILLER)

    large = memcat.json("find", *HER, expect=3)

    assert len(small["hits"]) == 4
    for name in ("hits", "problems", "limits"):
        assert sorted(map(str, large[name])) == sorted(map(str, small[name])) != []


def test_children_can_compile_what_only_a_large_batch_needs(memcat, claude, tmp_path):
    people = [f"Bjørn {a}{b}lindqvist" for a in "ABCDEFGHIJ" for b in "aeiouybcdf"]
    requests = write(tmp_path / "requests.csv", "\n".join(["name", *people]))
    for number in range(6):
        write(
            claude.folder("app") / f"{number}.txt", f"Après: {people[number]}.\n".encode() + FILLER
        )

    plan = memcat.json("purge", "--requests", requests, "--dry-run", timeout=60)

    assert len(plan["hits"]) == 6


@has_children
@pytest.mark.parametrize(
    "disturbance",
    [
        "os.kill(os.getpid(), 9)",
        "path.write_bytes(b'Nobody called.\\n' * 9000 + path.read_bytes())",
    ],
    ids=["the child dies", "the file changes"],
)
def test_no_hit_is_lost_when_a_childs_answer_fails(memcat, claude, disturbance):
    for number in range(6):
        write(claude.folder("app") / f"{number}.txt", f"{NAME} called.\n".encode() + FILLER)
    command = [sys.executable, "-c", DISTURBED.format(disturbance), "find", *HER, "--json"]

    done = subprocess.run(command, env=memcat.environment(), capture_output=True, timeout=60)

    assert (done.returncode, done.stderr) == (0, b"disturbed\n")
    assert len(json.loads(done.stdout)["hits"]) == 6


def test_a_purge_of_a_large_home_cuts_where_the_children_found_her(memcat, claude):
    paths = [claude.folder("app") / f"{number}.txt" for number in range(6)]
    for path in paths:
        write(path, FILLER + f"{NAME} called.\n".encode())

    memcat("purge", *HER, "--yes")

    assert all(path.read_bytes() == FILLER + b"[erased]\n" for path in paths)


def crowded(claude):
    """Conversations with more mentions than the parent judges itself."""
    mentions = [f"{NAME} called about order {number}." for number in range(WORTH_CHILDREN // 2)]
    return [claude.conversation("app", *mentions, HIM) for _ in range(6)]


def test_children_judge_a_frequent_name_as_the_parent_would(memcat, claude):
    paths = crowded(claude)
    note = claude.note("app", "qa_lead.md", f"# {NAME}\n\nLives alone above the bakery.\n")
    # Only a child sees that this one read her note, which is why its line goes.
    call = {"type": "tool_use", "id": "t1", "name": "Read", "input": {"file_path": str(note)}}
    visitor = claude.conversation("zoo", [call], "Lives alone above the bakery.")
    stranger = claude.conversation("zoo", "Lives alone above the bakery.")

    receipt = memcat.json("purge", *HER, "--yes")

    assert receipt["status"] == "complete"
    for path in paths:
        said = [line["message"]["content"] for line in parsed(path)]
        assert said == ["[erased]"] * (WORTH_CHILDREN // 2) + [HIM]
    assert ["bakery" in path.read_text() for path in (visitor, stranger)] == [False, True]


@has_children
def test_no_hit_is_lost_when_a_child_dies_while_judging(memcat, claude):
    crowded(claude)
    command = [sys.executable, "-c", DYING_JUDGE, "find", *HER, "--json"]

    done = subprocess.run(command, env=memcat.environment(), capture_output=True, timeout=60)

    assert done.returncode == 0 and b"disturbed" in done.stderr
    assert len(json.loads(done.stdout)["hits"]) == 6 * (WORTH_CHILDREN // 2)


@pytest.mark.parametrize("fillers", [0, 6], ids=["in the parent", "in children"])
def test_a_later_round_reads_again_only_what_it_must_and_loses_nothing(memcat, claude, fillers):
    for number in range(fillers):
        write(claude.folder("app") / f"filler{number}.txt", FILLER)
    claude.conversation("app", f"{NAME} (+49 30 5550 1234) called.")
    claude.conversation("app", f"{NAME} wrote.")
    claude.conversation("app", f"{NAME} left.", HIM, "Ring 030 5550 1234 about the loan.")
    claude.conversation("app", "A debt is open for 030/55501234.", "Inès knows of it.")

    hits = memcat.json("find", *HER)["hits"]

    assert sorted(hit["text"] for hit in hits) == [
        "A debt is open for 030/55501234.",
        f"{NAME} (+49 30 5550 1234) called.",
        f"{NAME} left.",
        f"{NAME} wrote.",
        "Inès knows of it.",
        "Ring 030 5550 1234 about the loan.",
    ]
