"""Runs the real command in a child process."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import yaml

from tests.support import in_process, warm_start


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

    def checked(self, expected_code):
        assert "Traceback" not in self.err, self.err
        assert expected_code in (None, self.code), (self.code, self.out, self.err)
        return self


def _cold_start(arguments, environment, stdin, timeout):
    command = [sys.executable, "-m", "memcat", *arguments]
    done = subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment,
        timeout=timeout,
    )
    return done.returncode, done.stdout, done.stderr


class Memcat:
    def __init__(self, home):
        self.home = home
        self.config = home / ".config/memcat/catalog.yaml"
        self.data = home / ".local/share/memcat"

    def __call__(self, *arguments, expect=0, env=None, stdin="", timeout=180):
        """Run memcat and check its exit code; `expect=None` accepts any."""
        words, environment = list(map(str, arguments)), self.environment(env)
        start = warm_start.run if warm_start.serves(environment) else _cold_start
        if in_process.IS_WANTED:
            start = in_process.run
        return Run(*start(words, environment, stdin, timeout)).checked(expect)

    def start(self, *arguments, stdout, stderr, env=None):
        """A run in the background, in the home folder, that writes to these two files."""
        words, environment = list(map(str, arguments)), self.environment(env)
        with open(os.devnull, "rb") as stdin:
            if warm_start.serves(environment):
                return warm_start.Process(words, environment, self.home, (stdin, stdout, stderr))
            command = [sys.executable, "-m", "memcat", *words]
            streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
            return subprocess.Popen(command, env=environment, cwd=self.home, **streams)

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
