"""In a large home, child processes rule files out first. The answers must be the same."""

import gzip
import os

from memcat.sources.folder.forking import WORTH_A_PROCESS
from tests.laptop.home import HER, NAME, write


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
        write(folder / f"filler{number}.txt", b"The build is green.\n" * (WORTH_A_PROCESS // 40))

    large = memcat.json("find", *HER, expect=3)

    assert len(small["hits"]) == 4
    for name in ("hits", "problems", "limits"):
        assert sorted(map(str, large[name])) == sorted(map(str, small[name])) != []


def test_children_can_compile_what_only_a_large_batch_needs(memcat, claude, tmp_path):
    people = [f"Bjørn {a}{b}lindqvist" for a in "ABCDEFGHIJ" for b in "aeiouybcdf"]
    requests = write(tmp_path / "requests.csv", "\n".join(["name", *people]))
    for number in range(6):
        filler = b"The build is green.\n" * (WORTH_A_PROCESS // 40)
        write(
            claude.folder("app") / f"{number}.txt", f"Après: {people[number]}.\n".encode() + filler
        )

    plan = memcat.json("purge", "--requests", requests, "--dry-run", timeout=60)

    assert len(plan["hits"]) == 6
