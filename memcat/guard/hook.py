"""`memcat-hook`: the agents run it before every tool call, with the call on standard input.

Most calls touch no store. For those it loads only built-in modules and a few small ones here.
It refuses by printing JSON, and permits by printing nothing, so that the agent's own permission
checks still apply. It always exits 0: to an agent, exit code 2 would mean "block this call".
"""

from __future__ import annotations

import gc
import os
import sys

from memcat import system
from memcat.guard.call import Call
from memcat.guard.places import OTHER, Place, places_of
from memcat.guard.quick_json import parse_object
from memcat.guard.snapshot import Snapshot, observe_marker, pulse_file

_USAGE = """usage: memcat-hook [--data-dir DIR] [--config FILE]

Reads one PreToolUse event of Claude Code or Codex on standard input.
`memcat guard install` sets it up."""


def main() -> None:
    # Collecting garbage and unloading modules would take a fifth of this short life.
    gc.disable()
    _answer()
    sys.stdout.flush()
    os._exit(0)


def _answer() -> None:
    arguments = sys.argv[1:]
    if "--help" in arguments or "-h" in arguments or sys.stdin.isatty():
        print(_USAGE)
        return
    options = dict(zip(arguments[::2], arguments[1::2], strict=False))
    try:
        call = Call(parse_object(sys.stdin.buffer.read()))
        data_dir = options.get("--data-dir") or _default_data_dir()
        _pulse(pulse_file(data_dir, call.agent))
        reason = _refusal(call, data_dir, options.get("--config"))
    except Exception as error:  # no store is known to be involved
        print(f"memcat-hook let a call through unchecked: {_cause(error)}", file=sys.stderr)
        return
    if reason and not os.path.exists(observe_marker(data_dir)):
        import json

        answer = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
        print(json.dumps({"hookSpecificOutput": answer | {"permissionDecisionReason": reason}}))


def _pulse(path: str) -> None:
    try:
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(path)
    except OSError:
        return


def _refusal(call: Call, data_dir: str, config: str | None) -> str | None:
    snapshot = Snapshot.read(data_dir)
    try:
        places, is_stale = places_of(call, snapshot), snapshot.policy_changed
    except (KeyError, TypeError, AttributeError):  # a damaged snapshot, unless it happens again
        snapshot = Snapshot({})
        places, is_stale = places_of(call, snapshot), True
    try:
        if is_stale or (places and snapshot.stores_may_have_changed):
            from memcat.guard.compiling import refresh

            snapshot = refresh(snapshot, data_dir, config)
            places = places_of(call, snapshot)
        if not places:
            return None
        from memcat.guard.judge import Judge

        return Judge(call, snapshot, data_dir).refusal(places)
    except Exception as error:
        return _when_broken(places, error)


def _when_broken(places: list[Place], error: Exception) -> str | None:
    if all(place.kind == OTHER for place in places):
        return None
    return (
        f"memcat refused this call, because it touches agent memory and could not be checked: "
        f"{_cause(error)} Other work can go on. The user can run `memcat guard status`."
    )


def _cause(error: Exception) -> str:
    """Only memcat's own messages are quoted: another could hold remembered text."""
    return getattr(error, "message", None) or f"It failed with {type(error).__name__}."


def _default_data_dir() -> str:
    """`Workspace.open` chooses the same folder, but takes too long to import."""
    if named := os.getenv("MEMCAT_DATA_DIR", "").strip():
        return os.path.expanduser(named)
    usual = system.current.user_folder("data", os.path.expanduser("~"), os.environ)
    folder = os.getenv("XDG_DATA_HOME", "").strip() or usual
    return os.path.join(os.path.expanduser(folder), "memcat")
