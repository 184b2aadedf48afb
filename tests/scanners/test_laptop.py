"""The other agents through the command line."""

import json
import os
import subprocess
import sys
import tarfile
from contextlib import contextmanager

import pytest

from memcat.testing import ADDRESS, NOTE, PERSON, TEXT, Laptop
from tests.scanners import homes
from tests.scanners.homes import write
from tests.support.needs import SHARED
from tests.support.traces import changed, snapshot, traces

HER = ("--subject", PERSON, "--subject", ADDRESS)
SAMPLE = SHARED / "homes/others.tar.gz"


@pytest.mark.skipif(not SAMPLE.exists(), reason="needs the sample home")
def test_a_home_that_the_real_programs_wrote(memcat, tmp_path):
    with tarfile.open(SAMPLE) as archive:
        archive.extractall(tmp_path, filter="tar")
    dev = tmp_path / "dev"
    history = ("*/.git", "*/snapshot", "*-wal", "*/checkpoint-zoe*")
    his = {place.partition(": ")[0] for place in traces(dev, "Tomás Okafor", skip=history)}
    own = snapshot(dev / "work")
    assert memcat.json("purge", *HER, "--home", dev, "--yes")["status"] == "complete"
    assert traces(dev, "Zoë", "zoe.", "Müller", "mueller", "ler@example.com", skip=["work"]) == []
    assert his <= {place.partition(": ")[0] for place in traces(dev, "Tomás Okafor")}
    assert changed(own, snapshot(dev / "work")) == []


def test_an_encrypted_store_is_listed_reported_and_can_be_accepted(memcat, home):
    sealed = write(home / ".codeium/windsurf/cascade/1.pb", bytes(range(256)))
    assert [store["agent"] for store in memcat.json("scan")["stores"]] == ["windsurf"]
    [problem] = memcat.json("find", *HER, expect=3)["problems"]
    assert problem["path"] == str(sealed) and "encrypts" in problem["reason"]
    assert memcat.json("purge", *HER, "--yes", expect=3)["status"] == "incomplete"
    memcat.configure(accept=[{"agent": "windsurf", "reason": "Cleared in the app."}])
    receipt = memcat.json("purge", *HER, "--yes")
    assert "Cleared in the app." in receipt["skipped"][0]["reason"] and sealed.exists()


def test_moved_folders_are_found_by_their_variables(memcat, home):
    moved = {
        "GEMINI_CLI_HOME": ".gemini/GEMINI.md",
        "XDG_STATE_HOME": "opencode/prompt-history.jsonl",
        "CURSOR_CONFIG_DIR": "plans/a.md",
        "COPILOT_HOME": "copilot-instructions.md",
        "CLINE_DATA_DIR": "sessions/a/a.json",
        "CONTINUE_GLOBAL_DIR": "logs/prompt.log",
        "GOOSE_PATH_ROOT": "config/memory/a.txt",
        "OPENCLAW_STATE_DIR": "workspace/MEMORY.md",
        "CLAUDE_MEM_DATA_DIR": "logs/a.log",
        "BASIC_MEMORY_HOME": "a.md",
        "AGENTSVIEW_DATA_DIR": "uploads/a.txt",
        "APPDATA": "Cursor/User/History/1/a.txt",
        "TMPDIR": "gemini-client-error-1.json",
        "AIDER_CHAT_HISTORY_FILE": "",
    }
    files = {str(write(home / "moved" / name / file, NOTE)) for name, file in moved.items()}
    env = {name: str(home / "moved" / name) for name in moved}
    files.add(str(write(home / "second/sessions/a.json", NOTE)))
    memcat.configure(stores=[{"name": "second", "type": "continue", "path": "~/second"}])
    assert {hit["path"] for hit in memcat.json("find", *HER, env=env)["hits"]} == files


def test_the_home_is_not_crawled_unless_asked(tmp_path):
    laptop = Laptop(tmp_path)
    write(laptop.home / "Documents/old/site/.aider.chat.history.md", TEXT)
    assert laptop.scan().stores == []
    asking = Laptop(tmp_path, {"crawl": ["~/Documents"]})
    assert [store.agent for store in asking.scan().stores] == ["aider"]


@pytest.mark.parametrize("damage", [lambda data: data[:4500], lambda data: data[::-1]])
def test_a_database_that_is_cut_short_or_encrypted_is_a_problem(tmp_path, damage):
    laptop = Laptop(tmp_path)
    homes.goose(laptop.home)
    [path] = laptop.home.glob("**/sessions.db")
    path.write_bytes(damage(path.read_bytes()))
    assert [problem.path for problem in laptop.find(PERSON).problems] == [str(path)]


def test_a_cursor_session_with_the_name_only_in_hexadecimal_goes(tmp_path):
    laptop = Laptop(tmp_path)
    title = json.dumps({"name": f"Ask {PERSON}"}).encode().hex()
    session = laptop.home / ".cursor/chats/project/session/store.db"
    homes.database(session, "CREATE TABLE meta (key, value)", meta=[("0", title)])
    assert laptop.purge(PERSON)["status"] == "complete" and laptop.files() == {}


def test_a_purge_of_a_project_says_what_it_could_not_attribute(tmp_path):
    laptop = Laptop(tmp_path)
    homes.cursor(laptop.home)
    limits = laptop.purge_project(laptop.home / "work/acme")["limits"]
    assert "no-project" in [limit["code"] for limit in limits]


def test_a_users_own_repository_in_an_agents_folder_stays(tmp_path):
    laptop = Laptop(tmp_path)
    folders = (".gemini", ".gemini/extensions/one", ".openclaw/workspace", "basic-memory")
    for folder in folders:
        homes.shadow_git(laptop.home / folder / ".git")
    before = laptop.files()
    assert laptop.purge(PERSON)["status"] == "complete" and laptop.files() == before


def test_a_shared_opencode_session_and_clines_checkpoints_are_named(tmp_path):
    laptop = Laptop(tmp_path)
    homes.opencode(laptop.home)
    homes.cline(laptop.home)
    path = laptop.home / ".local/share/opencode/opencode.db"
    homes.database(path, "", session_share=[("chat-acme", homes.SECRET)])
    write(laptop.home / "work/acme/.git/refs/cline/checkpoints/1", "0" * 40)
    receipt = laptop.purge(PERSON, ADDRESS)
    assert [problem["code"] for problem in receipt["problems"]] == ["shared"]
    assert "refs/cline" in json.dumps(receipt["limits"])


@contextmanager
def running(laptop, name, code, cwd):
    script = write(laptop.folder / name, f"{code}\nprint(flush=True)\ninput()")
    env = os.environ | dict.fromkeys(("HOME", "USERPROFILE"), str(laptop.home))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], env=env, cwd=cwd, **pipes) as process:
        process.stdout.readline()
        yield process
        process.communicate(b"\n")


@pytest.mark.parametrize(
    "write_home, program, code, folder, held",
    [
        (
            homes.cursor,
            "cursor",
            "state = open('state.vscdb', 'r+b')",
            "Library/Application Support/Cursor/User/globalStorage",
            "Library/Application Support/Cursor/User/workspaceStorage",
        ),
        (
            homes.gemini_cli,
            "gemini",
            "import os; os.utime('../../.gemini/tmp/chat-acme/chats/session-1.jsonl', (2e9, 2e9))",
            "work/acme",
            ".gemini/tmp/chat-acme/chats",
        ),
    ],
    ids=["editor", "command line"],
)
def test_what_a_running_program_holds_is_left(
    memcat, tmp_path, write_home, program, code, folder, held
):
    laptop = Laptop(tmp_path)
    write_home(laptop.home)
    with running(laptop, program, code, laptop.home / folder) as process:
        before = snapshot(laptop.home / held)
        problems = memcat.json("purge", *HER, "--home", laptop.home, "--yes", expect=3)["problems"]
    assert {problem["code"] for problem in problems} == {"in-use"}
    assert f"process {process.pid}" in problems[0]["reason"]
    assert changed(before, snapshot(laptop.home / held)) == []
