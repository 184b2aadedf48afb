import sys
from pathlib import Path

import pytest

from tests.released.world import ROOT, read_json, root_to_ourselves, unpack
from tests.support.needs import need_module

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/stored.tar.gz"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of what one release wrote."""
    return request.param


@pytest.fixture
def known(release):
    """Unpacks what the release stored, and gives the ids and tokens that it printed."""
    if sys.platform != "linux":
        pytest.skip("the frozen files hold Linux paths")
    need_module("fastapi")
    with root_to_ourselves():
        unpack(release / "stored.tar.gz")
        yield read_json(ROOT / "known.json")
