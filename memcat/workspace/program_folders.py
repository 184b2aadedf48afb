"""The folders in which programs keep their data: the home's dot-folders, and the usual places."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memcat.env import Env

# Merely listing one of these makes macOS ask the user for consent.
_GUARDED_NAME = re.compile(
    r"com\.apple\..*|\.Trash|AddressBook|CallHistory.*|CloudDocs|CloudKit|DifferentialPrivacy"
    r"|FaceTime|FamilyCircle|FileProvider|iCloud|Knowledge|MobileSync"
)
_GUARDED_PLACES = (
    *("Desktop", "Documents", "Downloads", "Movies", "Music", "Pictures", "/Volumes"),
    *("Library/CloudStorage", "Library/Containers", "Library/Group Containers"),
    *("Library/Mail", "Library/Messages", "Library/Mobile Documents"),
)
_ORDINARY = re.compile(
    r"(?i)\.?(?:"
    r"thunderbird|icedove|evolution|geary|mailspring|mutt|neomutt|mail|maildir|akonadi|outlook"
    r"|mozilla|firefox|librewolf|google-chrome.*|chromium|bravesoftware|microsoft-edge.*|opera"
    r"|vivaldi|slack|discord|signal|element|telegram ?desktop|whatsapp|zoom(?:\.us)?|purple"
    r"|ssh|gnupg|keyrings|password-store|git|trash|docker|containers|steam|wine"
    r"|npm|nvm|pnpm|yarn|bun|cargo|rustup|gradle|m2|pyenv|rbenv|conda|pip|pipx|uv|venv|virtualenvs"
    r"|huggingface|pre-commit|go-build|homebrew|oh-my-zsh"
    r")"
)


def program_folders(env: Env) -> Iterator[Path]:
    """Each program's own folder, once. memcat's are left out, and those that macOS guards."""
    parents = [
        *(folder for kind in ("data", "state", "cache") for folder in env.xdg(kind)),
        *env.app_folders,
        env.local_app_data,
        env.home / "Library/Caches",
        env.home / ".var/app",  # Flatpak
    ]
    seen = {os.path.realpath(each) for parent in parents for each in (parent, *parent.parents)}
    seen.update(os.path.realpath(folder) for folder in env.temp_folders)
    for parent in dict.fromkeys([env.home, *parents]):
        if parent != env.home and not _may_enter(env, parent):
            continue
        real_parent = os.path.realpath(parent)
        for child in _children(parent):
            is_wanted = parent != env.home or child.name.startswith(".")
            is_own = child.name.lstrip(".").startswith("memcat")
            if not is_wanted or is_own or _GUARDED_NAME.fullmatch(child.name):
                continue
            real = os.path.join(real_parent, child.name)
            if child.is_symlink():
                if not _may_enter(env, Path(child.path)):
                    continue
                real = os.path.realpath(real)
            if real not in seen and os.path.isdir(real):
                seen.add(real)
                yield Path(child.path)


def is_ordinary_program(folder: Path) -> bool:
    """Mail clients, browsers, messengers and package caches, whose files are no agent's memory."""
    return bool(_ORDINARY.fullmatch(folder.name))


def _children(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as children:
        return sorted(children, key=lambda child: child.name)
    return []


def _may_enter(env: Env, folder: Path) -> bool:
    real, home = Path(os.path.realpath(folder)), Path(os.path.realpath(env.home))
    guarded = (home / place for place in _GUARDED_PLACES)
    return env.allows(real) and not any(
        real.is_relative_to(place) and not home.is_relative_to(place) for place in guarded
    )
