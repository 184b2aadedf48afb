"""What every system and every Python must do, through the programs that an install makes."""

import json
import shlex
import shutil
import subprocess
import sysconfig

from tests.end_to_end.laptop.home import HER, HIM, NAME, SPELLINGS, Claude, Codex, query
from tests.support.traces import traces

TOKEN = "ghp_" + "r4Tm8Qw2Zx6Lb0Vn5Hc9Ks3Dj7Fy1GpAeUiO"
OTHER_SCRIPT = "Жанна Ким"


def installed(memcat, *arguments, expect=0):
    """The output of the installed program, which starts afresh."""
    program = shutil.which("memcat", path=sysconfig.get_path("scripts"))
    done = subprocess.run([program, *arguments], env=memcat.environment(), capture_output=True)
    assert done.returncode == expect, done
    return done.stdout.decode()


def test_scan_find_hold_and_purge(memcat, home):
    claude, codex = Claude(home), Codex(home)
    held = claude.conversation("acme", f"{NAME} called.")
    claude.conversation("globex", f"{NAME} wrote.", HIM)
    note = claude.note("globex", "MEMORY.md", f"- {NAME} pays late.\r\n- {HIM}\r\n")
    codex.thread("globex", f"{NAME} met {OTHER_SCRIPT}.")
    memcat.configure(clients={"acme": {"projects": ["~/acme"]}})

    stores = json.loads(installed(memcat, "scan", "--json"))["stores"]
    found = installed(memcat, "find", OTHER_SCRIPT)
    installed(memcat, "hold", "add", "--client", "acme", "--reason", "A dispute")
    receipt = json.loads(installed(memcat, "purge", *HER, "--yes", "--json", expect=3))

    assert {"claude-code", "codex"} <= {store["agent"] for store in stores}
    assert OTHER_SCRIPT in found
    assert {problem["code"] for problem in receipt["problems"]} == {"held"}
    assert traces(held, NAME) and traces(home, *SPELLINGS, skip=held) == []
    assert note.read_bytes() == f"- {HIM}\r\n".encode()
    assert query(codex.root / "state_5.sqlite", "PRAGMA integrity_check") == [("ok",)]


def test_the_registered_hook_refuses_a_secret(memcat, home):
    claude = Claude(home)
    claude.conversation("acme", "Hello")
    installed(memcat, "guard", "install", "--agent", "claude-code")
    [entry] = json.loads((claude.root / "settings.json").read_bytes())["hooks"]["PreToolUse"]
    command = shlex.split(entry["hooks"][0]["command"].removeprefix("& "))

    def answer(content):
        written = {"file_path": str(claude.folder("acme") / "memory/a.md"), "content": content}
        call = {"cwd": str(home / "acme"), "tool_name": "Write", "tool_input": written}
        event = json.dumps(call).encode()
        done = subprocess.run(command, input=event, env=memcat.environment(), capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    assert answer(HIM) == b""
    refusal = json.loads(answer(f"The token is {TOKEN}"))["hookSpecificOutput"]
    assert refusal["permissionDecision"] == "deny"
    assert "could not be checked" not in refusal["permissionDecisionReason"]
