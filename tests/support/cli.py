"""Runs the real command in a child process."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import yaml


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        """Both streams, with the terminal's line wrapping undone."""
        return " ".join((self.out + self.err).split())


class Memcat:
    def __init__(self, home):
        self.home = home
        self.config = home / ".config/memcat/catalog.yaml"
        self.data = home / ".local/share/memcat"

    def __call__(self, *arguments, expect=0, env=None, stdin="", timeout=180):
        """Run memcat and check its exit code; `expect=None` accepts any."""
        done = subprocess.run(
            [sys.executable, "-m", "memcat", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=self.environment(env),
            timeout=timeout,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert expect in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        return Run(done.returncode, done.stdout, done.stderr)

    def environment(self, extra=None):
        places = {
            "HOME": str(self.home),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_DATA_HOME": str(self.home / ".local/share"),
        }
        return {**os.environ, **places, **(extra or {})}

    def json(self, *arguments, **options):
        return self(*arguments, "--json", **options).json

    def configure(self, **policy):
        """Write the policy file, such as `configure(stores=[{...}])`."""
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.config.write_text(yaml.safe_dump({"version": 1, **policy}), encoding="utf-8")
