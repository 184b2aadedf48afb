"""Whether words speak of somebody who was named before them."""

import re

_PRONOUNS = (
    "she|he|her|hers|him|his|herself|himself"
    "|sie|er|ihn|ihm|ihre?[mnrs]?|seine[mnrs]?"
    "|elle|lui|ella|él|ela|ele|dela|dele|lei|zij|hij|haar|hon|hun|han|hennes|ona|jej|jego"
)
_DESCRIPTIONS = "the (?:customer|client|patient|tenant|candidate|requester|caller)"
_REFERENCE = re.compile(rf"(?i)(?<![\w/.=])(?:{_PRONOUNS}|{_DESCRIPTIONS})(?![\w/=]|\.\w)")


def refers_back(text: str) -> bool:
    return bool(_REFERENCE.search(text))
