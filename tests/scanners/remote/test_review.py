"""A shared sentence in somebody else's record can be decided after the name is gone."""

import pytest

from tests.scanners.remote.contract import BYSTANDER, PERSON
from tests.scanners.remote.test_contract import run, store  # noqa: F401


@pytest.mark.parametrize("store", ["databricks"], indirect=True)
def test_a_review_finds_a_vendors_record_again(store, run):  # noqa: F811
    store.seed(BYSTANDER, [f"Likes tea. Pavel Novák drove {PERSON.name} to the dialysis ward."])
    receipt = run("purge", PERSON.name, "--yes")
    store.seed(BYSTANDER, ["Pays by invoice."])
    assert receipt["totals"]["shared"] == 1

    after = run("review", receipt["id"], "--erase", "all", "--yes")

    left = str(store.held(BYSTANDER))
    # The name and then the sentence: a receipt that supersedes another tells the whole request.
    assert (after["totals"]["erased"], after["totals"]["shared"]) == (2, 0)
    assert "Likes tea. [erased]" in left
    assert "Pays by invoice." in left
    assert "dialysis" not in left
