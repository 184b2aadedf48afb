"""Officers decide how much of a shared sentence goes, and the receipt says if they did not."""

import pytest

from memcat.receipts.files import page
from tests.fleet.homes import project
from tests.support.needs import need_module

need_module("sqlalchemy")

from tests.fleet.simulated import Simulated  # noqa: E402


@pytest.mark.parametrize("is_included", [False, True])
def test_a_shared_sentence_goes_whole_only_if_included(served, is_included):
    laptop = served.home("a")
    notes = project(laptop, "shop", {"a.md": "Tomás Okafor drove Zoë Müller to the ward.\n"})
    served.enrol(laptop, "--allow-erase")
    request = served.open()
    Simulated.server(served.backend).answer()
    laptop("sync")
    [whole] = [p for p in served.olga.passages(request)["items"] if p["certainty"] == "possible"]

    served.clear_for_erasure(request, include=[whole["id"]] if is_included else [])
    laptop("sync")
    served.olga.close(request)

    receipt = served.olga.receipt(request)
    assert ("ward" in (notes / "a.md").read_text()) is not is_included
    assert (receipt["status"], receipt["undecided"]) == ("complete", 0 if is_included else 1)
    assert ("Complete" in page(receipt)) is is_included
    assert ("memcat review" in page(receipt)) is not is_included
    assert ("complete" in served.memcat("request", "receipt", request).out) is is_included
