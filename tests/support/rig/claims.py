"""Checks that memcat knows every place where a real agent wrote."""

import json
import os
from fnmatch import fnmatchcase
from pathlib import Path

# What needs no store, by its path under the sandbox's root, and why.
EXCUSED = {
    "dev/.local/share/memcat/*": "memcat's own records",
    "dev/.config/memcat/*": "memcat's policy file",
    "dev/work/*/.git/*": "the user's repository",
    "dev/work/*/.claude/worktrees/*": "a checkout of the user's files",
    "dev/.config/git/ignore": "Claude Code has git ignore its local settings",
    "tmp/node-compile-cache/*": "the compiled program",
    "tmp/.bun-*": "a library that the program unpacks",
    "tmp/claude-host-*/command-*": "a certificate and git settings for its commands",
    "dev/.local/share/applications/*": "the handler of its links",
    "dev/.config/mimeapps.list": "the handler of its links",
    "dev/.cache/dconf/user": "a flag that the desktop's tools set as they register that handler",
}


def written(sandbox):
    """The size and time of each file in the home and the temp folder that holds anything."""
    found = {}
    for folder, _, names in os.walk(sandbox.root):
        for path in (Path(folder, name) for name in names):
            try:
                facts = path.lstat()
            except FileNotFoundError:  # an agent may still be running
                continue
            if facts.st_size:
                found[path] = (facts.st_size, facts.st_mtime_ns)
    return found


def unclaimed(sandbox, before):
    """What changed since `written` gave `before`, lies in no store, and has no excuse."""
    changed = [path for path, facts in written(sandbox).items() if facts != before.get(path)]
    names = {path: path.relative_to(sandbox.root).as_posix() for path in changed}
    roots = json.loads(sandbox.python(f"{__name__}:print_roots").out)
    stores = [sandbox.path(root) for root in roots if root.startswith(("/home/dev/", "/tmp/"))]
    return sorted(
        name
        for path, name in names.items()
        if not (path in sandbox.planted or _is_excused(name))
        and not any(map(path.is_relative_to, stores))
    )


def _is_excused(name):
    is_the_users = name.startswith("dev/work/") and "/." not in name
    return is_the_users or any(fnmatchcase(name, pattern) for pattern in EXCUSED)


def print_roots():
    """Inside a sandbox: the paths that memcat's stores start from."""
    from memcat.workspace import SearchScope, Workspace, discover

    with discover(Workspace.open(), SearchScope(local=True)) as inventory:
        print(json.dumps([str(root) for source in inventory.sources for root in source.roots]))
