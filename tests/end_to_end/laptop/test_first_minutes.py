"""What a new user sees first: the help, the demo, a scan and a plan."""

import shlex
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from typer.testing import CliRunner

from memcat.cli import output, store_views
from memcat.cli.app import build
from memcat.cli.command_list import NAMES
from memcat.model import Store


def test_the_help_has_every_command_in_full_at_80_columns():
    page = CliRunner().invoke(build(NAMES), ["--help"], terminal_width=80).output
    commands = page.partition("Commands:")[2]
    assert commands.split()[:2] == ["Every", "day"]
    assert all(f"\n  {name} " in commands for name in NAMES)
    assert "..." not in commands
    assert max(map(len, page.splitlines())) <= 80


def test_the_shell_completes_commands(memcat):
    asked = {"_MEMCAT_COMPLETE": "complete_bash", "COMP_WORDS": "memcat forg", "COMP_CWORD": "1"}
    assert memcat(env=asked).out.split() == ["forget"]


def test_the_demo_prints_commands_that_work_and_touch_nothing_else(memcat, home):
    demo = memcat.json("demo")
    people, find, purge = (shlex.split(command)[1:] for command in demo["commands"])
    assert memcat.json(*people)["people"][0]["name"] == find[1]
    assert memcat.json(*find)["hits"]
    assert memcat.json(*purge, "--yes")["status"] == "complete"
    left = b"".join(path.read_bytes() for path in Path(demo["home"]).rglob("*") if path.is_file())
    assert b"Lindqvist" not in left
    assert b"Boateng" in left
    assert not list(home.rglob("receipts"))


def test_the_demo_never_writes_into_a_folder_that_exists(memcat, home):
    assert "Name a new folder" in memcat("demo", home, expect=2).text
    assert not (home / ".claude").exists()


def test_a_store_takes_one_line_of_80_columns(monkeypatch, capsys):
    for module in (output, store_views):
        monkeypatch.setattr(module, "console", lambda err=False: Console(width=80))
    project = "/h/" + "顧客/" * 30 + "billing"
    facts = {"kinds": ["memory", "transcript"], "modified": "2026-01-02", "bytes": 10**6}
    store = Store("claude-code", "/h/.claude/x", "project", projects=[project], **facts)
    store_views.print_stores([store], "/h", new=[store.id])
    _, line = capsys.readouterr().out.splitlines()
    assert cell_len(line) <= 80
    assert "/billing" in line


def test_scan_says_where_it_looked_and_then_what_deserves_attention(memcat, codex):
    assert "Claude Code" in memcat("scan").text
    codex.thread("work/acme", "Hello.")
    shown = memcat("scan").text
    assert "A pooled store keeps" in shown
    assert shown.endswith("memcat audit")


def test_show_and_expire_do_not_contradict_themselves(memcat, claude):
    claude.conversation("work/acme", "Hello.")
    shown = memcat("show", "acme").text
    assert "transcript: 30 days by cleanupPeriodDays" in shown
    assert "forever" not in shown
    assert "--yes" not in memcat("expire").text


def test_the_plan_for_a_client_names_what_goes(memcat, claude, home):
    claude.note("work/acme", "pricing.md", "Ten per cent off.\n")
    memcat("client", "add", "acme", home / "work/acme")
    plan = memcat("purge", "--client", "acme", "--dry-run").text
    assert "memory to delete: memory/pricing.md" in plan
