"""One text before and after a purge, with no file around it."""

from functools import cache

from memcat.passages.model import Cast, Text
from memcat.passages.reading import passages_in
from memcat.subject import Identifier, Matcher


@cache
def cast_of(*subjects, others=frozenset()):
    people = [[Identifier.parse(subject) for subject in subjects]]
    return Cast(people, Matcher(people), others)


def passages(text, *subjects, style="prose", others=()):
    cast = cast_of(*subjects, others=frozenset(others))
    return passages_in(Text(text, style, cast.matcher.find(text), cast))


def erased(text, *subjects, possible=False, **options):
    """With `possible`, as under --include-possible."""
    found = passages(text, *subjects, **options)
    edits = [e for each in found if possible or each.certainty == "certain" for e in each.edits]
    result, position = "", 0
    for start, end, replacement in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= position:
            result += text[position:start] + replacement
        position = max(position, end)
    return result + text[position:]
