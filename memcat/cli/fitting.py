"""Shortens a path to the room that a line has for it."""

from rich.cells import cell_len

_LEAST = 12


def ending(text: str, room: int) -> str:
    """The end of a path says the most."""
    room = max(room, _LEAST)
    if cell_len(text) <= room:
        return text
    text = text[-room:]
    while cell_len(text) >= room:
        text = text[1:]
    return f"…{text}"
