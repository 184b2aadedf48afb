"""Compares paths as their disk does. Any system can have disks that ignore case, and others."""

from __future__ import annotations

import os

_MOST_REMEMBERED = 4096
_ignores_case: dict[str, bool] = {}  # by folder; `functools.cache` is too slow to import here


def folded(path: str) -> str:
    """One spelling for all that name the same place: composed, and lower where case is ignored."""
    return composed(_case_folded(path))


def composed(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def ignores_case(folder: str) -> bool:
    """For the names in a folder. One that is gone goes by the nearest folder above it."""
    answer = _ignores_case.get(folder)
    if answer is None:
        if len(_ignores_case) >= _MOST_REMEMBERED:
            _ignores_case.clear()
        answer = _ignores_case[folder] = _ask_disk(folder)
    return answer


def _case_folded(path: str) -> str:
    """Name by name, because a disk of one kind can be mounted in one of the other."""
    if not os.path.isabs(path):
        return path
    names = []
    while path != path.lower():
        folder, name = os.path.split(path)
        if folder == path:  # a drive
            path = path.lower()
            break
        names.append(name.lower() if name != name.lower() and ignores_case(folder) else name)
        path = folder
    return os.path.join(path, *reversed(names))


def _ask_disk(folder: str) -> bool:
    """Looks a name up in its other case. Nothing is written, and only a disk's top is listed."""
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    folder = os.path.realpath(folder)
    while not os.path.ismount(folder) and folder != os.path.dirname(folder):
        folder, name = os.path.split(folder)
        if _other_case(name) != name:
            return _has_both_spellings(folder, name)
    try:
        names = [name for name in os.listdir(folder) if _other_case(name) != name]
    except OSError:
        return False
    return bool(names) and _has_both_spellings(folder, names[0])


def _other_case(name: str) -> str:
    """Disks differ about other letters, such as ß."""
    return "".join(char.swapcase() if char.isascii() else char for char in name)


def _has_both_spellings(folder: str, name: str) -> bool:
    try:
        status = os.lstat(os.path.join(folder, name))
        return os.path.samestat(status, os.lstat(os.path.join(folder, _other_case(name))))
    except OSError:
        return False
