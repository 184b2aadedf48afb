"""The real agents under `memcat run`, with the real MinIO."""

import shutil
import sys

import psutil
import pytest
import yaml

from tests.support.rig.agents import PROJECT, Claude, Codex
from tests.support.rig.model import Call
from tests.support.rig.services import minio
from tests.support.rig.waiting import wait_until

MEMORY = "/home/dev/.claude/projects/-home-dev-work-project/memory"
RUN = (sys.executable, "-m", "memcat", "run", "--store", "agent", "--lease", "3", "--")


@pytest.fixture
def stored(sandbox):
    """Gives all that the store holds, as text."""
    with minio(sandbox) as server:
        bucket, client = server.bucket(versioned=True), server.client()
        url = "http://127.0.0.1:9000"
        entry = {"name": "agent", "type": "s3", "url": f"s3://{bucket}/a/", "endpoint_url": url}
        sandbox.write("/tmp/catalog.yaml", yaml.safe_dump({"version": 1, "stores": [entry]}))
        sandbox.env |= {**server.variables, "MEMCAT_CONFIG": "/tmp/catalog.yaml"}

        def read():
            keys = [e["Key"] for e in client.list_objects_v2(Bucket=bucket).get("Contents", ())]
            bodies = (client.get_object(Bucket=bucket, Key=key)["Body"].read() for key in keys)
            return b"".join(bodies).decode()

        yield read


def fresh_home(sandbox, agent):
    for path in sandbox.home.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    sandbox.path(PROJECT).mkdir(parents=True)
    agent(sandbox).trust(PROJECT)


def test_claude_is_killed_mid_task_and_resumes_in_a_fresh_home(sandbox, model, stored):
    notes = "- Invoices go out on the ninth.\n- Zoë Müller pays late.\n"
    write = Call("Write", {"file_path": f"{MEMORY}/MEMORY.md", "content": notes})
    work = Call("Bash", {"command": "touch /tmp/working; sleep 600"})
    model.on("Audit the ledger", write, work, "Done.")
    model.on("Go on", "Going on.")
    fresh_home(sandbox, Claude)
    task = ("claude", "-p", "Audit the ledger of 1987.", "--allowedTools", "Write,Bash")
    job = sandbox.start(*RUN, *task, cwd=PROJECT)
    wait_until(sandbox.path("/tmp/working").exists, "the task")
    wait_until(lambda: "sleep 600" in stored(), "the conversation in the store")

    for process in psutil.Process(job.process.pid).children(recursive=True):  # memcat too
        process.kill()
    job.wait(expect=None)
    fresh_home(sandbox, Claude)
    model.requests.clear()
    resumed = sandbox.run(*RUN, "claude", "-p", "Go on.", "--continue", cwd=PROJECT)

    assert "Going on." in resumed.out
    assert "ledger of 1987" in model.heard()
    assert sandbox.read(f"{MEMORY}/MEMORY.md") == notes
    assert "Going on." in stored()

    # This home is now a stale copy, as the purge reaches only the store.
    sandbox.memcat("purge", "--subject", "Zoë Müller", "--store", "agent", "--yes")
    model.requests.clear()
    sandbox.run(*RUN, "claude", "-p", "Go on.", "--continue", cwd=PROJECT)
    assert "ledger of 1987" in model.heard()
    assert "on the ninth" in model.heard()
    assert "Müller" not in model.heard() + stored()


def test_codex_resumes_in_a_fresh_home(sandbox, model, stored):
    model.on("Audit the ledger", "Begun.")
    model.on("Go on", "Going on.")
    codex = (*RUN, "codex", "exec", "--skip-git-repo-check")
    fresh_home(sandbox, Codex)
    sandbox.run(*codex, "Audit the ledger of 1987.", cwd=PROJECT)

    fresh_home(sandbox, Codex)
    model.requests.clear()
    sandbox.run(*codex, "resume", "--last", "Go on.", cwd=PROJECT)
    assert "ledger of 1987" in model.heard()
