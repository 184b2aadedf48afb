"""An agent's JSON or TOML settings file. Only the named values change; comments and layout stay."""

from __future__ import annotations

import json
import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from memcat import system
from memcat.catalog.private import write_private
from memcat.guard import json_edit
from memcat.guard.json_edit import Keys
from memcat.records import SourceError
from memcat.sources.drafts import new_draft, put_in_place, remove_drafts, sync_folder

_BOM = "\ufeff"


class SettingsFile:
    """Raises `SourceError` for a file that its agent could not read either, and `OSError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_toml = path.suffix == ".toml"
        self._original = self._read()
        try:
            text = self._original.decode()
            self._bom = _BOM if text.startswith(_BOM) else ""
            self._is_crlf = 0 < text.count("\r\n") == text.count("\n")
            self._text = text.removeprefix(_BOM)
            if self._is_crlf:
                self._text = self._text.replace("\r\n", "\n")
            if not (self._is_toml or self._text.strip()):
                self._text = "{}\n"
            self._lacks_newline = self._text[-1:] not in ("", "\n")
            self._text = self._as_read = self._text + "\n" * self._lacks_newline
            if not isinstance(self.values, dict):
                raise ValueError("it does not hold an object")
        except (ValueError, RecursionError) as error:
            raise self.invalid(f"It is not valid {path.suffix[1:].upper()}: {error}.") from None

    @property
    def values(self) -> Any:
        return (tomllib.loads if self._is_toml else json.loads)(self._text)

    def get(self, *keys: str | int) -> Any:
        value = self.values
        for key in keys:
            try:
                value = None if isinstance(value, str) else value[key]
            except (LookupError, TypeError):
                return None
        return value

    def put(self, keys: Keys, value: Any) -> None:
        """Missing tables are made. An index past the end of a list appends."""
        *above, last = keys
        parent = self.get(*above)
        if parent is None:
            self.put(above, [value] if isinstance(last, int) else {last: value})
        elif not isinstance(parent, list if isinstance(last, int) else dict):
            raise self.invalid(f"Its {'.'.join(map(str, above))} has an unexpected type.")
        elif self._is_toml:
            document = tomlkit.parse(self._text)
            _descend(document, above)[last] = value
            self._text = document.as_string()
        else:
            self._text = json_edit.put(self._text, keys, value)

    def remove(self, keys: Keys) -> None:
        if self.get(*keys) is None:
            return
        if not self._is_toml:
            self._text = json_edit.remove(self._text, keys)
            return
        document = tomlkit.parse(self._text)
        del _descend(document, keys[:-1])[keys[-1]]
        text = document.as_string()
        # A new table came with a blank line before it.
        self._text = (
            text[:-1] if text.endswith("\n\n") and not self._text.endswith("\n\n") else text
        )

    def remove_if_empty(self, keys: Keys) -> None:
        if self.get(*keys) in ({}, []):
            self.remove(keys)

    def discard_if_blank(self, made: list[str]) -> None:
        """Delete what `paths_to_make` listed, unless someone has put something there since."""
        if self._text.strip() in ("", "{}"):
            with suppress(OSError):
                for path in made:
                    (os.rmdir if os.path.isdir(path) else os.unlink)(path)

    def save(self) -> None:
        """A link stays a link, and the file keeps its owner, permissions and attributes."""
        if self._text == self._as_read:
            return
        text = self._text.removesuffix("\n") if self._lacks_newline else self._text
        text = text.replace("\n", "\r\n") if self._is_crlf else text
        real = Path(os.path.realpath(self.path))
        status = real.stat() if real.exists() else None
        if status and not status.st_mode & 0o200:
            raise SourceError("read-only", "It is read-only.", "Make it writable and run again.")
        if self._read() != self._original:
            raise SourceError("changed", "It changed in the meantime.", "Run again.", True)
        data = (self._bom + text).encode()
        if not status:
            write_private(real, data)
            return
        remove_drafts(real.parent)
        with new_draft(real.parent) as (draft, new):
            draft.chmod(status.st_mode)
            with suppress(PermissionError):  # only root can give a file away
                system.current.copy_attributes(real, draft, status)
            new.write(data)  # afterwards, so that its time is new and the agent reads it again
            new.flush()
            system.current.sync(new.fileno())
            put_in_place(draft, new, real)
        sync_folder(real.parent)

    def invalid(self, reason: str) -> SourceError:
        step = "Its agent ignores or rejects such a file too. Correct it and run again."
        return SourceError("bad-settings", reason, step)

    def _read(self) -> bytes:
        if not self.path.exists():
            return b""
        if not self.path.is_file():
            raise self.invalid("It is not a file.")
        return self.path.read_bytes()


def paths_to_make(file: Path) -> list[str]:
    return [str(path) for path in (file, file.parent) if not os.path.lexists(path)]


def _descend(container: Any, keys: Keys) -> Any:
    for key in keys:
        container = container[key]
    return container
