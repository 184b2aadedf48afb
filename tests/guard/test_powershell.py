"""Which files the guard sees in a PowerShell line, and how it is started from one."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcat import system
from memcat.env import Env
from memcat.guard.programs import shell_touches
from memcat.guard.registration import Registration


def of_note(line, powershell=True):
    touches = shell_touches(line, os.path.abspath("/work"), powershell=powershell)
    return [touch for touch in touches if touch.path == os.path.abspath("/notes/a b.md")]


@pytest.mark.parametrize(
    "line",
    [
        r"Add-Content '\notes\a b.md' hello",
        r"add-content -Encoding utf8 -Value 'hello' -LiteralPath '..\notes\a b.md'",
        r'Set-Content -Pa:"\notes\a b.md" -Va "it`"s hello" -Force',
        r"'hello' | Out-File -Append -FilePath '\notes\a b.md'",
        r"Write-Output hello 2>&1 >> \notes\a` b.md",
        r"'hello' *> '\notes\a b.md'",
        r"Set-Location \notes; New-Item -Name 'a b.md' -ItemType File -Value hello",
        r'$env:N = "\notes"; $text = "hello"; ac "${env:N}\a b.md" $text',
        "@'\nit's\nhello\n'@ | Set-Content '/notes/a b.md'",
        r"if ($true) { Add-Content other.md, '\notes\a b.md' hello }",
        r"[IO.File]::AppendAllText('\notes\a b.md', 'hello')",
    ],
)
def test_sees_a_write_and_its_text(line):
    assert any(touch.writes and "hello" in touch.text for touch in of_note(line))


@pytest.mark.parametrize(
    ("line", "writes"),
    [
        (r"Remove-Item -Recurse -Force '\notes\a b.md'", True),
        (r"Copy-Item x.md -Destination '\notes\a b.md'", True),
        (r"move '\notes\a b.md' x.md", True),
        (r"Get-Content -Tail 3 '\notes\a b.md' > copy.md", False),
        (r"Select-String word '\notes\a b.md'", False),
        (r"git diff '\notes\a b.md'", False),
    ],
)
def test_tells_a_change_from_a_read(line, writes):
    touches = of_note(line)
    assert touches and any(touch.writes for touch in touches) == writes


@pytest.mark.parametrize(
    "line", ["Add-Content '/notes/a b.md' hello", "pwsh -c \"ac '/notes/a b.md' hello\""]
)
def test_notices_powershell_where_the_agent_says_bash(line):
    assert any(touch.writes for touch in of_note(line, powershell=False))


@given(st.lists(st.sampled_from([*" \n'\"`$@{}(),;|&>#-=:a", "ac ", "cp ", "-Path"])))
def test_accepts_any_line(pieces):
    assert all(os.path.isabs(each.path) for each in of_note("".join(pieces)))


def test_a_secret_does_not_reach_memory_through_powershell(guarded):
    note = str(guarded.memory(guarded.acme) / "MEMORY.md").replace("/", "\\")

    assert "key" in guarded.claude(
        guarded.acme, "PowerShell", command=f"'{guarded.token}' >> {note}"
    )


@pytest.mark.parametrize(
    ("program", "line"),
    [
        ("C:/Python/memcat-hook.exe", "C:/Python/memcat-hook.exe --data-dir C:/d"),
        ("C:/O'Neil A/memcat-hook.exe", "& 'C:/O''Neil A/memcat-hook.exe' '--data-dir' 'C:/d'"),
    ],
)
def test_the_hook_is_registered_so_that_powershell_starts_it(home, program, line):
    assert system.named("win32").command_line([program, "--data-dir", "C:/d"]) == line
    registration = Registration("claude-code", home / "settings.json")

    registration.add(line)

    [handler] = json.loads(registration.path.read_bytes())["hooks"]["PreToolUse"][0]["hooks"]
    assert handler.get("shell") == ("powershell" if " " in program else None)
    assert registration.status(Env.current()).reason == f"{program} is not there any more."


def test_a_quoted_program_is_broken_under_powershell(home):
    program = home / "my tools/memcat-hook"
    program.parent.mkdir()
    program.touch(0o700)
    registration = Registration("codex", home / "hooks.json")
    registration.add(f'"{program.as_posix()}"')

    hook = registration.status(Env(home, dict(os.environ), platform="win32"))

    assert hook.state == "broken"
