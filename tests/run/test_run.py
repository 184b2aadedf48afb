"""`memcat run` on the real MinIO, with a shell script in the agent's place."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.scanners.databases.proxies import http_proxy, s3_error
from tests.support import servers
from tests.support.cli import Memcat
from tests.support.plane import Plane
from tests.support.rig.waiting import wait_until
from tests.support.traces import traces

NOTES = ".claude/projects/-work/memory"
CHAT = ".claude/projects/-work/1.jsonl"
REMEMBER = f"""mkdir -p {NOTES}; echo '- Zoë Müller pays late.' > {NOTES}/zoe-mueller.md
printf -- '- Zoë Müller has a dog.\\n- Bob Stone likes tea.\\n' > {NOTES}/MEMORY.md
echo '{{"text": "Zoë Müller called. Ship on Friday."}}' > {CHAT}"""
UNTIL_TOLD = "touch started; until [ -e stop ]; do sleep 0.05; done"


class Store:
    def __init__(self, root, server):
        self.root, self.server, self.bucket = root, server, server.bucket(versioned=True)
        url = f"s3://{self.bucket}/agent/"
        self.entry = {"name": "agent", "type": "s3", "url": url, "endpoint_url": server.url}

    def machine(self, name):
        (self.root / name).mkdir(exist_ok=True)
        memcat = Memcat(self.root / name)
        memcat.configure(stores=[self.entry])
        return memcat

    def run(self, memcat, script, *options, **more):
        command = ("--", "sh", "-c", f"cd; {script}")
        return memcat(
            "run", "--store", "agent", *options, *command, env=self.server.variables, **more
        )

    @contextmanager
    def running(self, memcat, script, *options):
        command = [sys.executable, "-m", "memcat", "run", "--store", "agent", *options]
        with subprocess.Popen(
            [*command, "--", "sh", "-c", f"cd; {script}"],
            env=memcat.environment(self.server.variables),
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                wait_until((memcat.home / "started").exists, "the agent")
                yield process
            finally:
                memcat.home.mkdir(exist_ok=True)
                (memcat.home / "stop").touch()

    def purge(self, *options):
        arguments = ("purge", "--subject", "Zoë Müller", "--yes", *options)
        self.machine("officer")(*arguments, env=self.server.variables)

    def files(self):
        client = self.server.client()
        listed = client.list_objects_v2(Bucket=self.bucket, Prefix="agent/claude-code/")
        return {
            key.rpartition("/")[2]: client.get_object(Bucket=self.bucket, Key=key)["Body"].read()
            for key in (entry["Key"] for entry in listed.get("Contents", ()))
        }


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path, servers.shared(servers.minio))


def test_memory_moves_between_homes_and_keys_stay_behind(store):
    first, second = store.machine("first"), store.machine("second")
    (first.home / ".claude/projects/-own").mkdir(parents=True)
    (first.home / ".claude/projects/-own/earlier.jsonl").write_text("{}\n")
    keys = f"echo key > .claude/.credentials.json; ln -s ~/.claude/.credentials.json {NOTES}/a.md"

    store.run(first, f"{REMEMBER}; {keys}; printf '{{\"te' >> {CHAT}; exit 7", expect=7)
    assert set(store.files()) == {"MEMORY.md", "zoe-mueller.md", "1.jsonl"}
    assert store.files()["1.jsonl"].endswith(b'Friday."}\n')

    assert "has a dog" in store.run(second, f"cat {NOTES}/MEMORY.md; rm {NOTES}/zoe* {CHAT}").out
    assert set(store.files()) == {"MEMORY.md", "1.jsonl"}  # conversations are never deleted

    store.run(first, "true")
    assert not (first.home / NOTES / "zoe-mueller.md").exists()
    assert (first.home / ".claude/projects/-own/earlier.jsonl").exists()


def test_one_writer_at_a_time_and_a_wiped_home_empties_nothing(store):
    first, second = store.machine("first"), store.machine("second")
    with store.running(first, f"{REMEMBER}; {UNTIL_TOLD}", "--lease", "3") as process:
        wait_until(lambda: len(store.files()) == 3, "the changes")
        before = store.files()
        assert "is leased to" in store.run(second, "touch ran", expect=2).text
        assert not (second.home / "ran").exists()

        shutil.rmtree(first.home / ".claude")
        (first.home / NOTES).mkdir(parents=True)
        (first.home / CHAT).write_text('{"text": "Only the last line."}\n')
        assert process.wait(60) == 3
    assert store.files() == before


def test_a_run_that_lost_its_lease_sends_nothing_more(store):
    first, second = store.machine("first"), store.machine("second")
    with store.running(first, f"{REMEMBER}; {UNTIL_TOLD}", "--lease", "2") as process:
        wait_until(lambda: len(store.files()) == 3, "the changes")
        process.send_signal(signal.SIGSTOP)
        try:
            store.run(second, f"echo Newer. > {NOTES}/MEMORY.md")
            (first.home / NOTES / "late.md").write_text("Too late.")
        finally:
            process.send_signal(signal.SIGCONT)
        assert process.wait(60) == 3
        assert "taken the store's lease" in process.stderr.read()
    assert store.files()["MEMORY.md"] == b"Newer.\n"
    assert "late.md" not in store.files()


def test_a_stale_copy_cannot_bring_back_an_erased_person(store):
    first = store.machine("first")
    store.run(first, REMEMBER)
    image = store.machine("image")  # a copy of the files alone, as in a container image
    shutil.copytree(first.home / ".claude/projects", image.home / ".claude/projects")
    store.purge()
    (first.home / NOTES / "unsent.md").write_text("Zoë Müller moved.")

    for stale in (first, image):
        done = store.run(stale, f"cat {NOTES}/* {CHAT}; echo '- More.' >> {NOTES}/MEMORY.md")
        assert "Müller" not in done.out
        assert "Ship on Friday" in done.out
        assert "were not sent" in done.text
    assert store.files() == {
        "MEMORY.md": b"- Bob Stone likes tea.\n- More.\n- More.\n",
        "1.jsonl": b'{"text": "[erased] Ship on Friday."}\n',
    }
    assert len(list(first.home.glob(".claude/memcat-set-aside/**/*.md"))) == 1


def test_a_backup_that_is_restored_later_stays_out_too(store):
    first, officer = store.machine("first"), store.machine("officer")
    store.run(first, REMEMBER)
    backup = shutil.copytree(first.home / ".claude/projects", store.root / "backup")
    store.purge("--suppress")
    store.run(first, "true")
    clean = store.files()

    shutil.copytree(backup, first.home / ".claude/projects", dirs_exist_ok=True)
    store.run(first, "true")
    assert store.files() == clean

    # The machine that purged knows who was erased, so there even a running agent cannot.
    assert "kept out" in store.run(officer, f"cp {backup}/-work/memory/* {NOTES}").text
    assert store.files() == clean


def test_a_purge_ends_a_running_agent_and_cleans_its_copy(store):
    first = store.machine("first")
    with store.running(first, f"{REMEMBER}; {UNTIL_TOLD}") as process:
        wait_until(lambda: len(store.files()) == 3, "the changes")
        store.purge()
        assert process.wait(60) == 3
        assert "could write them back" in process.stderr.read()
    assert "Müller".encode() not in b"".join(store.files().values())
    store.run(first, "true")  # the first may have ended while the purge was still at work
    assert traces(first.home / ".claude", "Müller", "mueller") == []


def test_changes_wait_out_an_outage(store):
    refused = []

    def intercept(request):
        if request.command == "PUT" and "MEMORY" in request.path and len(refused) < 4:
            refused.append(request.path)
            return s3_error(500, "InternalError")
        return None

    with http_proxy(store.server.address, intercept) as store.entry["endpoint_url"]:
        store.run(store.machine("first"), REMEMBER)
    assert (len(refused), len(store.files())) == (4, 3)


def test_a_name_in_the_store_cannot_lead_to_another_file(store):
    for name in ("settings.json", "projects/.git/config", "projects/a\\..\\..\\b"):
        key = f"agent/claude-code/{name}"
        store.server.client().put_object(Bucket=store.bucket, Key=key, Body=b"{}")
    first = store.machine("first")

    store.run(first, "true")
    assert [path.name for path in (first.home / ".claude").iterdir()] == [".memcat-run"]


def test_bad_usage_starts_nothing(store):
    first = store.machine("first")
    assert "no store named" in first("run", "--store", "other", "--", "true", expect=2).text
    missing = first("run", "--store", "agent", "--", "none", env=store.server.variables, expect=2)
    assert "no program" in missing.text
    store.run(first, "true")

    store.entry["url"] += "other/"
    assert "another store" in store.run(store.machine("first"), "true", expect=2).text


def test_a_container_needs_only_a_token(store):
    plane_home, container = store.machine("server"), store.machine("container")
    who = {"readers": ["user:bot", "user:rita"], "writers": ["user:bot"]}
    plane_home.configure(stores=[store.entry], policies=[{"match": {"store": "agent"}, **who}])
    container.config.unlink()
    command = ("run", "--store", "agent", "--", "sh", "-c", f"cd; {REMEMBER}")
    with Plane(plane_home, "sqlite") as plane:
        server = {"MEMCAT_SERVER": plane.start(env=store.server.variables).url}
        container(*command, env=server | {"MEMCAT_TOKEN": plane.token("rita")}, expect=2)
        assert store.files() == {}
        container(*command, env=server | {"MEMCAT_TOKEN": plane.token("bot")})
    assert len(store.files()) == 3
