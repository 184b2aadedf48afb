"""What every connector must do, checked through the command line."""

import importlib
import time
from pathlib import Path

import pytest

from memcat.erasure.plan import Job
from memcat.erasure.purge import purge
from memcat.erasure.selectors.age import Ages
from memcat.workspace import SearchScope, Workspace
from tests.scanners.remote.contract import BYSTANDER, FEW, KEY, PERSON, Fault

TYPES = sorted(path.stem for path in (Path(__file__).parent / "harnesses").glob("[!_]*.py"))
WHO = ("--subject", PERSON.email, "--id", f"vendor={PERSON.id}")


@pytest.fixture(params=TYPES)
def store(request):
    yield from importlib.import_module(f"tests.scanners.remote.harnesses.{request.param}").harness(
        request
    )


@pytest.fixture
def run(memcat, store):
    def run(*arguments, expect=0):
        memcat.configure(stores=[{"name": "vendor", **store.entry}])
        done = memcat(*arguments, "--json", expect=expect, env=store.variables)
        assert KEY not in done.out + done.err
        for file in filter(Path.is_file, memcat.data.rglob("*")):
            assert KEY.encode() not in file.read_bytes(), file
        return done.json

    return run


def marks(count):
    return [f"order-{number:03}-shipped" for number in range(count)]


def seed(store, count):
    """The bystander's records come before and after the person's. Returns both."""
    store.seed(BYSTANDER, ["Prefers tea.", "Pays by invoice."])
    store.seed(PERSON, [f"Noted {mark} today." for mark in marks(count)])
    store.seed(BYSTANDER, ["Lives by the sea."])
    own = store.held(PERSON)
    assert len(own) >= count
    return own, store.held(BYSTANDER)


def need(store, fault):
    if fault not in store.faults:
        pytest.skip(f"this protocol cannot have: {fault.value}")


def test_all_pages_are_found_and_erased_through_empty_pages_and_throttling(store, run):
    before, bystander = seed(store, store.several_pages)
    faults = {Fault.EMPTY_PAGE, Fault.THROTTLE} & store.faults
    for fault in faults:
        store.arm(fault)

    hits = run("find", *WHO)["hits"]
    found = " ".join(hit["text"] for hit in hits)
    assert [mark for mark in marks(store.several_pages) if mark not in found] == []
    assert "Prefers tea" not in found
    assert store.held(PERSON) == before

    receipt = run("purge", *WHO, "--yes")
    assert receipt["status"] == "complete"
    assert "erased" in {entry["outcome"] for entry in receipt["stores"]}
    assert store.held(PERSON) == []
    assert store.held(BYSTANDER) == bystander
    assert [fault for fault in faults if not store.fired(fault)] == []


def test_a_failure_half_way_is_reported_and_a_rerun_finishes(store, run):
    need(store, Fault.HALF_WAY)
    before, bystander = seed(store, FEW)
    store.arm(Fault.HALF_WAY)

    receipt = run("purge", *WHO, "--yes", expect=3)
    assert receipt["status"] == "incomplete"
    assert "failed" in {entry["outcome"] for entry in receipt["stores"]}
    assert all(problem["next_step"] for problem in receipt["problems"])
    assert 0 < len(store.held(PERSON)) < len(before)

    store.mend()
    assert run("purge", *WHO, "--yes")["status"] == "complete"
    assert store.held(PERSON) == []
    assert store.held(BYSTANDER) == bystander


@pytest.mark.parametrize("fault", [Fault.DOWN, Fault.BAD_KEY], ids=lambda fault: fault.name)
def test_a_store_that_cannot_be_read_fails_with_the_cause(store, run, fault):
    need(store, fault)
    store.arm(fault)

    receipt = run("purge", *WHO, "--yes", expect=3)
    assert receipt["status"] == "incomplete"
    assert "failed" in {entry["outcome"] for entry in receipt["stores"]}
    assert receipt["problems"]
    for problem in receipt["problems"]:
        assert problem["code"] != "crashed"
        assert problem["next_step"]


def test_scan_lists_the_store_and_previews_change_nothing(store, run):
    before, _ = seed(store, 3)

    assert store.entry["type"] in {entry["agent"] for entry in run("scan")["stores"]}
    run("purge", *WHO, "--dry-run")
    assert store.held(PERSON) == before


def test_records_expire_when_they_are_old_and_not_before(store, run, memcat, monkeypatch):
    store.seed(PERSON, ["Prefers tea.", "Pays by invoice."])
    before = store.held(PERSON)

    assert run("expire", "--older-than", "30y", "--yes")["totals"]["erased"] == 0
    assert store.held(PERSON) == before

    for name, value in store.variables.items():
        monkeypatch.setenv(name, value)
    a_year_on = Ages(SearchScope(), "90d", now=time.time() + 365 * 86_400)
    (receipt,) = purge(Job(Workspace.open(memcat.config), a_year_on)).receipts
    assert receipt["problems"] == []
    assert not [each for each in store.held(PERSON) if "Prefers tea" in repr(each)]
    assert store.held(PERSON) != before
