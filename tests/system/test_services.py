"""`watch install`, with a stand-in for each service manager."""

import os
import plistlib
import sys

import pytest

from memcat.env import Env
from memcat.model import UsageError
from memcat.watch import service
from tests.end_to_end.laptop.home import write
from tests.support.windows import ON_WINDOWS


def recorder(folder, name):
    """A stand-in for the service manager, which notes how it was called."""
    write(folder / name, f'#!/bin/sh\necho "$@" >>"{folder}/calls"\n').chmod(0o700)
    return {"PATH": str(folder)}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has systemd")
def test_the_systemd_service(memcat, home, tmp_path):
    env = recorder(tmp_path, "systemctl") | {"CODEX_HOME": "/srv/100% codex"}

    assert memcat.json("watch", "install", "--expire", env=env)["running"] is True

    unit = (home / ".config/systemd/user/default.target.wants/memcat-watch.service").read_text()
    assert f'"watch" "--data-dir" "{memcat.data}" "--expire"' in unit
    assert 'Environment="CODEX_HOME=/srv/100%% codex"' in unit
    memcat("watch", "uninstall", env=env)
    assert list((home / ".config/systemd").rglob("*.service")) == []
    assert "--user stop memcat-watch.service" in (tmp_path / "calls").read_text()


@pytest.mark.skipif(ON_WINDOWS, reason="the stand-in is a shell script")
def test_the_launchd_service(home, tmp_path):
    mac = Env(home, recorder(tmp_path, "launchctl"), platform="darwin")

    path = service.install(mac, ["--expire"]).path

    assert plistlib.loads(path.read_bytes())["ProgramArguments"][-2:] == ["watch", "--expire"]
    assert f"bootstrap gui/{os.getuid()} {path}" in (tmp_path / "calls").read_text()
    assert not service.uninstall(mac).path.exists()


def test_windows_is_pointed_to_its_task_scheduler(home):
    with pytest.raises(UsageError) as refusal:
        service.install(Env(home, platform="win32"), [])

    assert "task scheduler" in refusal.value.next_step
