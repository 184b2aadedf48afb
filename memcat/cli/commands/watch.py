from __future__ import annotations

import json
import signal
import sys
from contextlib import suppress
from enum import StrEnum
from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

from memcat.cli import options, output


class Action(StrEnum):
    install = "install"
    uninstall = "uninstall"


def command(
    action: Annotated[
        Action | None,
        Argument(metavar="[install|uninstall]", help="Add or remove it as a user service."),
    ] = None,
    expire: Annotated[
        bool, Option("--expire", help="Also apply the policy file's retention, every six hours.")
    ] = False,
    once: Annotated[bool, Option("--once", help="Do one round and stop.")] = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: Annotated[bool, Option("--json", help="Print each event as a line of JSON.")] = False,
) -> None:
    """Keep running, to audit what changes and to keep erased people erased.

    It also updates the list of stores, and finishes purges that a running agent held up.

    Example: memcat watch install
    """
    reopen = partial(options.open_workspace, config, data_dir, home)
    if action:
        from memcat.env import Env
        from memcat.watch import service

        workspace = reopen()
        arguments = ["--data-dir", str(workspace.data_dir)]
        if expire:
            arguments.append("--expire")
        if config or workspace.variables.get("MEMCAT_CONFIG"):
            arguments += ["--config", str(workspace.config.path)]
        if home:
            arguments += ["--home", str(workspace.env.home)]
        env = Env.current()
        done = service.install(env, arguments) if action == "install" else service.uninstall(env)
        state = (
            "It is running."
            if done.running
            else "It could not be started, and will at your next sign-in."
        )
        if as_json:
            output.print_json(done)
        else:
            output.say(
                f"Installed {done.path}. {state}" if done.installed else "The service is removed."
            )
        return

    from memcat.watch.watcher import Watcher

    watcher = Watcher(reopen, expire=expire)
    if once:
        events = list(watcher.once())
        problems = [e for e in events if e["event"] == "problem" or e.get("status") == "incomplete"]
        if as_json:
            output.print_json({"events": events, "problems": problems})
        else:
            for event in events:
                _print(event, False)
        output.finish(problems)
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        for event in watcher.forever():
            _print(event, as_json)


def _print(event: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(event))
    else:
        hidden = ["event", "time"]
        if event.get("undecided") and event["status"] == "complete":
            hidden.append("status")
        facts = (f"{k}={v}" for k, v in event.items() if k not in hidden and v is not None)
        output.say(" ".join([event["time"], event["event"], *facts]))
    sys.stdout.flush()
