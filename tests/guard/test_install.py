"""`memcat guard install`, `status` and `uninstall`."""

import json
import tomllib

import pytest

from tests.support.traces import changed, snapshot

OWN_FILES = [".local", ".config"]
MINE = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}


def states(memcat, expect=None):
    hooks = memcat.json("guard", "status", expect=expect)["hooks"]
    return {hook["agent"]: hook["state"] for hook in hooks}


@pytest.mark.parametrize(
    "text",
    [
        '{"model":"large", "env": {"CAFÉ": "1"}}',
        '\ufeff{\r\n\t"model": "large"\r\n}\r\n',
        json.dumps({"hooks": {"PreToolUse": [MINE], "Stop": []}, "theme": "dark"}, indent=4),
        "{}",
    ],
    ids=["one line", "from Windows", "with hooks", "empty"],
)
def test_uninstall_restores_each_byte(laptop, memcat, text):
    target = laptop.write("dotfiles/claude.json", text)
    target.chmod(0o640)
    (link := laptop.home / ".claude/settings.json").symlink_to(target)
    before = snapshot(laptop.home, OWN_FILES)

    memcat("guard", "install")
    installed = target.read_bytes()
    memcat("guard", "install")
    assert target.read_bytes() == installed
    assert installed.count(b"memcat-hook") == 1
    settings, old = json.loads(installed), json.loads(text.encode())
    assert settings["hooks"]["PreToolUse"][:-1] == old.get("hooks", {}).get("PreToolUse", [])

    memcat("guard", "uninstall")
    assert target.read_bytes() == text.encode()
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640
    assert changed(before, snapshot(laptop.home, OWN_FILES)) == ["dotfiles/claude.json"]  # mtime


def test_status_says_what_keeps_a_hook_from_running(laptop, memcat):
    assert states(memcat, 1) == {"claude-code": "not-installed", "codex": "not-installed"}
    assert "trust" in memcat("guard", "install").text
    assert states(memcat, 1) == {"claude-code": "active", "codex": "untrusted"}
    memcat("guard", "status", "--agent", "claude-code")

    settings = laptop.home / ".claude/settings.json"
    text = settings.read_text()
    settings.write_text(text.replace("{", '{"disableAllHooks": true,', 1))
    laptop.write(".codex/config.toml", "[features]\nhooks = false\n")
    assert states(memcat, 1) == {"claude-code": "disabled", "codex": "disabled"}
    settings.write_text(text.replace("/memcat-hook", "/gone/memcat-hook"))
    assert states(memcat, 1)["claude-code"] == "broken"
    memcat("guard", "install")
    assert settings.read_text() == text


@pytest.mark.parametrize("text", ['{ // mine\n"model": "large"}', "[]", '{"hooks": "none"}'])
def test_a_bad_settings_file_is_reported_and_left_alone(laptop, memcat, text):
    settings = laptop.write(".claude/settings.json", text)
    (problem,) = memcat.json("guard", "install", expect=3)["problems"]
    assert problem["path"] == str(settings)
    assert settings.read_text() == text
    assert "memcat-hook" in (laptop.home / ".codex/hooks.json").read_text()


def test_moved_and_second_folders_get_the_hook_and_lose_it_again(laptop, memcat):
    laptop.write(".claude-work/projects/-w/1.jsonl", '{"cwd": "/w"}\n')
    moved = laptop.write("elsewhere/codex/config.toml", "").parent
    hooks = memcat.json("guard", "install", env={"CODEX_HOME": str(moved)})["hooks"]
    folders = {str(laptop.home / name) for name in (".claude", ".claude-work", ".codex", moved)}
    assert {hook["path"].rpartition("/")[0] for hook in hooks} == folders
    memcat("guard", "uninstall")
    assert not (moved / "hooks.json").exists()


def test_codexs_trust_in_the_users_later_hook_survives_uninstall(guarded, memcat):
    hooks = guarded.home / ".codex/hooks.json"
    settings = json.loads(hooks.read_text())
    settings["hooks"]["PreToolUse"].append(MINE)
    hooks.write_text(json.dumps(settings))
    tables = [f'[hooks.state."{hooks}:pre_tool_use:{n}:0"]\ntrusted_hash = "{n}"\n' for n in (0, 1)]
    config = guarded.write(".codex/config.toml", "\n".join(tables))
    memcat("guard", "uninstall")
    state = tomllib.loads(config.read_text())["hooks"]["state"]
    assert state == {f"{hooks}:pre_tool_use:0:0": {"trusted_hash": "1"}}


def test_a_broken_guard_is_reported_and_can_be_removed(guarded, memcat):
    guarded.write(memcat.config, "clients: [")
    guarded.write(memcat.data / "catalog.db", "damaged" * 100)
    assert "catalog.yaml" in memcat("guard", "status", expect=3).text
    memcat("guard", "install", expect=2)
    memcat("guard", "uninstall")
    assert not (guarded.home / ".claude/settings.json").exists()


def test_an_unknown_agent_is_bad_usage(memcat):
    assert "claude-code or codex" in memcat("guard", "install", "--agent", "vim", expect=2).text
