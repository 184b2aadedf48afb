import json
import subprocess
import sys

from tests.end_to_end.laptop.home import write
from tests.support.windows import skip_under_wine


def test_a_healthy_machine(memcat, home):
    skip_under_wine("has no PowerShell")
    (home / ".claude").mkdir()
    memcat("guard", "install", "--agent", "claude-code")

    checks = {check["name"]: check["found"] for check in memcat.json("doctor")["checks"]}

    assert checks["hook of claude-code"] == "It starts from the shell."
    assert checks["purge"].startswith("A trial erased a made-up person")
    assert not list(home.glob(".memcat-doctor-*"))


def test_faults_are_told_without_a_path(memcat, home):
    notes = home / ".claude/projects/-work-acme/memory"
    notes.mkdir(parents=True)
    (notes / ".people.md.icloud").write_bytes(b"bplist00")
    program = home / "memcat-hook"
    program.touch(0o700)
    hooks = [{"hooks": [{"type": "command", "command": program.as_posix()}]}]
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": {"PreToolUse": hooks}}))

    text = memcat("doctor", expect=1).text

    assert "does not start" in text and "1 placeholder" in text
    assert "acme" not in text and str(home) not in text


def test_a_broken_library_and_an_untrusted_hook_come_with_their_next_step(memcat, home, tmp_path):
    (home / ".codex").mkdir()
    memcat("guard", "install", "--agent", "codex", expect=None)
    write(tmp_path / "cedarpy/__init__.py", "")
    command = [sys.executable, "-m", "memcat", "doctor", "--json"]

    environment = memcat.environment({"PYTHONPATH": str(tmp_path)})
    done = subprocess.run(command, env=environment, input=b"", capture_output=True)

    failed = {
        each["name"]: each["next_step"]
        for each in json.loads(done.stdout)["checks"]
        if not each["ok"]
    }
    assert "Reinstall" in failed["rules"] and "trust the hook" in failed["hook of codex"]
    assert done.returncode == 1
