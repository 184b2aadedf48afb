"""Has a released commit write what users store, and describe its own surface and behaviour.

    python -m tests.released.freeze COMMIT

The result is in tests/released/COMMIT/. Never edit it, and never write it with other code.
Its tokens last ten years, after which it must be written again.
"""

import io
import json
import lzma
import subprocess
import sys
import tarfile
import tempfile
import venv
from pathlib import Path

from tests.released import story, surface
from tests.released.world import (
    ROOT,
    desk,
    laptop,
    read_json,
    root_to_ourselves,
    serving,
    team_memory,
    unpack,
)

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
PLANS = ("zoe-plan.json", "zoe-plan.yaml", "zoe-mention.json")


def install(commit, folder):
    """A Python that has this commit, and borrows the libraries of the running one."""
    exported = subprocess.check_output(["git", "archive", commit], cwd=REPOSITORY)
    with tarfile.open(fileobj=io.BytesIO(exported)) as files:
        files.extractall(folder / "source", filter="data")
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, folder / "source"], check=True)
    # They come after the venv's own packages, so that `memcat` is the commit's.
    borrowed = [path for path in sys.path if path.endswith("site-packages")] + [str(REPOSITORY)]
    [packages] = folder.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    return python


def keep_source(commit):
    """For tests that run the release itself, in a checkout that may have no history."""
    command = ["git", "archive", commit, "memcat", "scanners", "pyproject.toml"]
    exported = subprocess.check_output(command, cwd=REPOSITORY)
    (HERE / commit / "source.tar.xz").write_bytes(lzma.compress(exported))


def write(commit):
    import memcat

    assert Path(memcat.__file__).is_relative_to(sys.prefix), "This is not the released code."
    folder = HERE / commit
    folder.mkdir(exist_ok=True)
    archive = folder / "stored.tar.gz"
    with root_to_ourselves():
        story.tell()
        with tarfile.open(archive, "w:gz") as files:
            for path in sorted(ROOT.iterdir()):
                files.add(path, path.name, filter=_anonymous)
        facts = {
            "commands": surface.commands(),
            "entry_points": surface.entry_points(),
            "python_names": surface.python_names(),
            "outputs": surface.outputs(),
        }
        facts = {name: sorted(set(found)) for name, found in facts.items()}
        left = {}
        for plan in PLANS:
            unpack(archive)
            desk("purge", "--plan", ROOT / plan, "--yes")
            left[plan] = desk.memory()
        unpack(archive)
        known = read_json(ROOT / "known.json")
        with serving() as client:
            facts["routes"] = sorted(surface.routes(client))
            laptop("sync")
            story.wait_for_stores(known["approved"], known["tokens"]["olga"], "approved", "erasing")
            left |= {"laptop": laptop.memory(), "team": team_memory(client, known["tokens"]["bo"])}
    for name, content in (("surface", facts), ("left", left)):
        text = json.dumps(content, indent=1, ensure_ascii=False)
        (folder / f"{name}.json").write_text(text + "\n", "utf-8")


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        released = install(sys.argv[1], Path(scratch))
        program = "import sys, tests.released.freeze as freeze; freeze.write(sys.argv[1])"
        subprocess.run(
            [released, "-I", "-c", program, sys.argv[1]], check=True, env={}, cwd=scratch
        )
    keep_source(sys.argv[1])
