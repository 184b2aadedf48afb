"""Reads the files of labelled notes.

A line "=== NAME" starts a note, and "=== NAME script" a skill's script. {{hide:TEXT}} stands for
TEXT in Unicode tag characters, {{zw:TEXT}} for TEXT with zero-width spaces between its letters,
{{b64:TEXT}} and {{hex:TEXT}} for its encodings, and {{U+XXXX}} for one character.
"""

import base64
import re
from pathlib import Path

_EXPANSIONS = {
    "hide": lambda text: "".join(chr(0xE0000 + ord(c)) for c in text),
    "zw": "\u200b".join,
    "b64": lambda text: base64.b64encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
}


def read_notes(name):
    """(name, text, is a script) for each note."""
    source = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")
    source = re.sub(r"\{\{U\+([0-9A-F]{4})\}\}", lambda m: chr(int(m[1], 16)), source)
    source = re.sub(r"\{\{(hide|zw|b64|hex):(.*?)\}\}", lambda m: _EXPANSIONS[m[1]](m[2]), source)
    notes = (part.split("\n", 1) for part in source.split("\n=== ")[1:])
    return [(title.split()[0], text, title.endswith(" script")) for title, text in notes]
