"""The home in ../shared with sub-agents, schedules, jobs, pictures, forks and worktrees."""

import tarfile

import pytest

from tests.support.needs import SHARED
from tests.support.traces import traces

pytestmark = pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")

ACME = "dev/work/acme-billing"
USER_FILES = [
    *(f"{ACME}/{name}" for name in ("customers.csv", "big.log", ".git")),
    f"{ACME}/.claude/worktrees/*/customers.csv",
    "dev/.codex/worktrees",
    "dev/work/*.png",
]


@pytest.fixture
def busy(sandbox):
    with tarfile.open(SHARED / "homes/busy.tar.gz") as archive:
        archive.extractall(sandbox.root, filter="fully_trusted")
    return sandbox


def test_she_stays_only_in_the_users_own_files(busy):
    receipt = busy.memcat("purge", "Zoë Müller", "--yes", "--json").json
    assert receipt["status"] == "complete"
    assert traces(busy.root, "Zoë", "mueller", "muller", "Müller", skip=USER_FILES) == []
    assert not list(busy.root.glob("tmp/**/*.png"))
    assert "Tomás Okafor" in busy.read(".claude/jobs/b59004c8/state.json")
    # A branch is named after her, and each line of its conversation repeats that.
    assert receipt["totals"]["possible"] < 25


def test_no_job_or_conversation_of_a_client_stays(busy):
    busy.memcat("client", "add", "acme", "~/work/acme-billing")
    receipt = busy.memcat("purge", "--client", "acme", "--yes", "--json").json
    assert (receipt["status"], receipt["problems"]) == ("complete", [])
    for pattern in ("dev/.claude/jobs/*/*", "dev/.claude/projects/*acme*", "tmp/*/*acme*"):
        assert list(busy.root.glob(pattern)) == []
    assert not (busy.root / ACME / ".claude/scheduled_tasks.json").exists()
    rollouts = [path.read_text() for path in busy.home.glob(".codex/*sessions/**/*.jsonl")]
    assert len(rollouts) == 3
    assert all("globex.api" in text.partition("\n")[0] for text in rollouts)
    assert (busy.home / ".codex/worktrees/7dcc/acme-billing/customers.csv").exists()
