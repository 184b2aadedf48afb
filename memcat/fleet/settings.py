"""How a laptop is to be enrolled: from the command line, or from a system-wide file."""

from __future__ import annotations

import difflib
import os
from typing import Any

import yaml
from pydantic import StrictBool, ValidationError

from memcat.env import Env
from memcat.fleet.messages import Count, Message
from memcat.formats.typed import read_typed_file
from memcat.model import UsageError

HANDED_DOWN = "MEMCAT_SYSTEM_FLEET"  # how --all-users passes the system-wide file to each user
_PERSONAL = ("name", "client", "owner")


class EnrolSettings(Message):
    """None leaves a setting as it is."""

    url: str | None = None
    token: str | None = None
    allow_erase: StrictBool | None = None
    max_erase: Count | None = None
    ca_file: str | None = None
    server_key: str | None = None
    name: str | None = None
    client: str | None = None  # "" lifts the limit
    owner: tuple[str, ...] | None = None

    def over(self, defaults: EnrolSettings) -> EnrolSettings:
        return defaults.model_copy(update=self.model_dump(exclude_none=True))

    @property
    def is_personal(self) -> bool:
        return any(getattr(self, name) is not None for name in _PERSONAL)


def system_settings(env: Env) -> EnrolSettings | None:
    """What device management rolled out, if anything. It may be for root's eyes only."""
    if handed_down := env.variables.get(HANDED_DOWN):
        return EnrolSettings.model_validate_json(handed_down)
    if not os.access(path := env.system_config_folder / "fleet.yaml", os.R_OK):
        return None
    try:
        written: Any = yaml.safe_load(read_typed_file(path, "system-wide config")) or {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise UsageError(f"{path}{line}: it is not valid YAML.", "Correct it.") from None
    valid = [name for name in EnrolSettings.model_fields if name not in _PERSONAL]
    if not isinstance(written, dict):
        raise UsageError(f"{path} should hold fields.", f"They are: {', '.join(valid)}.")
    for name in written.keys() - set(valid):
        [nearest] = difflib.get_close_matches(str(name), valid, 1, 0)
        raise UsageError(f"{path}: unknown field {name!r}.", f"Did you mean {nearest!r}?")
    try:
        settings = EnrolSettings.model_validate(written)
    except ValidationError as error:
        first = error.errors()[0]  # its input is left out: it may be the token
        raise UsageError(f"{path}: `{first['loc'][0]}`: {first['msg']}.", "Correct it.") from None
    if settings.ca_file:
        settings.ca_file = str(path.parent / settings.ca_file)
    return settings
