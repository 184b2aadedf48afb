"""The homes that the real agents wrote, where ../shared is at hand."""

import tarfile
from pathlib import Path

import pytest

from memcat import find
from memcat.subject.prefilter import engines
from memcat.subject.prefilter.triggers import Triggers
from tests.support.needs import SHARED
from tests.support.traces import changed, snapshot, traces

ZOE = ("--subject", "Zoë Müller", "--subject", "zoe.mueller@example.com")
USER_FILES = ["work/*/customers.csv", "work/*/big.log", "work/*/.git"]
HIS = ("signs off releases", "approves acme refunds", "owns the globex rate limiter")

pytestmark = pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")


@pytest.fixture
def dev(tmp_path, request):
    name = getattr(request, "param", "laptop")
    with tarfile.open(SHARED / f"homes/{name}.tar.gz") as archive:
        archive.extractall(tmp_path, filter="fully_trusted")
    return tmp_path / "dev"


def places(root, *needles):
    """The files, apart from databases' logs and git's objects, that say each thing."""
    found = traces(root, *needles, skip=["*-wal", "*/.git", "*.sqlite"])
    return {place.replace("zoe_muller", "erased").partition(" (")[0] for place in found}


def test_purge_leaves_no_trace_of_her_and_all_of_him(memcat, dev):
    before, his = snapshot(dev), places(dev, *HIS)
    plan = memcat.json("purge", *ZOE, "--dry-run", "--home", dev)
    assert changed(before, snapshot(dev)) == []

    receipt = memcat.json("purge", *ZOE, "--yes", "--home", dev)

    assert receipt["status"] == "complete"
    needles = ("Zoë", "mueller", "muller", "medical leave", "Billing contact", "901820")
    assert traces(dev, *needles, skip=USER_FILES) == []
    assert traces(memcat.data, *needles) == []
    assert places(dev, *HIS) == his
    planned = [Path(hit["path"]).relative_to(dev).as_posix() for hit in plan["hits"]]
    for path in changed(before, after := snapshot(dev)):
        path = path.replace("erased_", "zoe_muller_")
        assert any(path.startswith(each) or each.startswith(path + "/") for each in planned), path
    read = {limit["path"] for limit in receipt["limits"] if limit["code"] == "project-file"}
    assert str(dev / "work/acme-billing/customers.csv") in read

    assert memcat.json("purge", *ZOE, "--yes", "--home", dev)["totals"]["erased"] == 0
    assert changed(after, snapshot(dev)) == []


@pytest.mark.parametrize("dev", ["laptop", "busy"], indirect=True)
def test_her_number_is_followed_on_the_fastest_engine(dev, monkeypatch):
    searches, offsets = set(), Triggers.offsets

    def noting_the_search(triggers, data):
        if triggers.words:
            searches.add(triggers._people.term_search._search)
        return offsets(triggers, data)

    monkeypatch.setattr(Triggers, "offsets", noting_the_search)
    found = find(ZOE[1::2], home=dev)

    assert [each.source for each in found.identifiers if "901820" in each.text] == ["followed"]
    if engines.fastest() == "native":
        assert {type(search).__name__ for search in searches} == {"NativeSearch"}


@pytest.mark.parametrize("dev", ["busy"], indirect=True)
def test_a_busy_home_loses_her_facts_and_her_passport(memcat, dev):
    his = places(dev, *HIS, "approves refunds")

    assert memcat.json("purge", *ZOE, "--yes", "--home", dev)["status"] == "complete"

    needles = ("Müller", "mueller", "medical leave", "901820", "iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB")
    assert traces(dev, *needles, skip=["work", ".codex/worktrees"]) == []
    assert places(dev, *HIS, "approves refunds") == his


def test_ending_a_project_keeps_the_other(memcat, dev):
    memcat("purge", "--project", "/home/dev/work/acme-billing", "--yes", "--home", dev)

    agents = ["work", ".codex/config.toml"]
    assert traces(dev, "acme", "4471 ", "invoices by post", "customers.csv", skip=agents) == []
    assert traces(dev / ".codex/memories/memory_summary.md", "owns the globex rate limiter")
    assert traces(dev / ".codex/memories_1.sqlite", "owns the globex rate limiter")
    assert traces(dev / ".claude/projects", "Draft a release note")
    assert (dev / "work/acme-billing/CLAUDE.local.md").exists()
