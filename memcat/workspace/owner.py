"""Who uses this laptop. A request about them would take, or show, nearly all that it holds."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from memcat.agents import CLAUDE_CODE
from memcat.env import Env
from memcat.system.user_files import read_file

_GIT_USER = re.compile(r"^\s*\[user\]([^\[]*)", re.M | re.I)
_GIT_VALUE = re.compile(r"^\s*(?:name|email)\s*=\s*\"?([^\"#;\r\n]+)", re.M | re.I)
_GIT_VARIABLES = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "EMAIL")


def own_identifiers(env: Env) -> list[str]:
    account = env.system.owner_names(env.home, env.variables)
    found = [env.home.name, *account, *_from_git(env), *_from_claude_code(env)]
    return list(dict.fromkeys(text.strip() for text in found if text.strip()))


def _from_git(env: Env) -> Iterator[str]:
    yield from (env.variables.get(name, "") for name in _GIT_VARIABLES)
    for path in (env.home / ".gitconfig", *(each / "git/config" for each in env.xdg("config"))):
        with suppress(OSError):
            text = read_file(path).decode("utf-8-sig", "replace") if path.is_file() else ""
            for section in _GIT_USER.findall(text):
                yield from _GIT_VALUE.findall(section)


def _from_claude_code(env: Env) -> Iterator[str]:
    for folder in {env.home, env.variable(CLAUDE_CODE.variable) or env.home}:
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            if (path := folder / ".claude.json").is_file():
                account = json.loads(read_file(path))["oauthAccount"]
                yield from (
                    str(account.get(name) or "") for name in ("emailAddress", "displayName")
                )
