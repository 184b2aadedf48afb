"""An administrator's settings under which the hook does not run."""

import base64
import json
import os
import plistlib

import pytest

from memcat.env import Env
from memcat.guard.managed import switched_off_by
from memcat.system.macos import MacOS

MAIN, ADDED = "managed-settings.json", "managed-settings.d/10-hooks.json"


@pytest.mark.parametrize(
    ("files", "is_off"),
    [
        ({MAIN: {"strictPluginOnlyCustomization": True}}, True),
        ({MAIN: {"strictPluginOnlyCustomization": ["hooks"]}}, True),
        ({MAIN: {"strictPluginOnlyCustomization": ["skills"]}}, False),
        ({ADDED: {"allowManagedHooksOnly": True}}, True),
        ({MAIN: {"disableAllHooks": True}, ADDED: {"disableAllHooks": False}}, False),
        ({"requirements.toml": "allow_managed_hooks_only = true"}, True),
        ({"requirements.toml": "[features]\nhooks = false"}, True),
        ({"requirements.toml": "[features]\nhooks = true"}, False),
    ],
)
def test_files(files, is_off):
    env, agent = Env.current(), "codex" if "requirements.toml" in files else "claude-code"
    for name, content in files.items():
        path = env.machine_folder(agent) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    assert bool(switched_off_by(env, agent)) == is_off


def test_a_macs_configuration_profiles(home, monkeypatch):
    monkeypatch.setattr(MacOS, "profiles_folder", str(home))
    monkeypatch.setenv("USER", "sam")
    requirements = base64.b64encode(b"allow_managed_hooks_only = true").decode()
    profiles = {
        "com.anthropic.claudecode": {"allowManagedHooksOnly": True},
        "com.openai.codex": {"requirements_toml_base64": requirements},
    }
    for domain, settings in profiles.items():
        (home / f"{domain}.plist").write_bytes(plistlib.dumps(settings))
    mac = Env(home, dict(os.environ), platform="darwin")

    assert "plist sets allowManagedHooksOnly" in switched_off_by(mac, "claude-code")
    assert "plist sets allow_managed_hooks_only" in switched_off_by(mac, "codex")


def test_claude_codes_folder_on_windows(home):
    windows = Env(home, {"PROGRAMFILES": "D:/Programs"}, platform="win32")

    assert windows.machine_folder("claude-code").as_posix() == "D:/Programs/ClaudeCode"
