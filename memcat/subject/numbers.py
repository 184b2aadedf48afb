"""Byte patterns for phone numbers, whose digits may have gaps between them."""

from collections.abc import Collection

from memcat.subject.byte_spellings import any_of, in_json, in_utf8, one_of
from memcat.subject.decoding import UNSEEN
from memcat.subject.disturbances import Groups
from memcat.subject.letters import variants

_GAP = r"[ .\-/()+_\n\\n]*"
_GAP_CHARS = variants(" ") + variants("-") + variants("\n") + UNSEEN


def spaced_digits(numbers: Collection[str]) -> Groups:
    """Either all but the last digit have plain gaps, or two digits follow the last odd gap."""
    if not numbers:
        return {}
    first = one_of("".join(number[1:-1] for number in numbers).encode())
    second = one_of("".join(number[2:] for number in numbers).encode()).strip("[]")
    rest = rf"{_GAP}{first}{_GAP}[{second}\x80-\xff%&*\x1b]"
    escaped_rest = rf"(?:{rest}|{_GAP}{first}{_GAP}\\[uxe0-3])"
    colour = r"\[[0-9;]*[mk]"
    raw = any_of([*in_utf8(_GAP_CHARS), r"[\x85\x96\xa0\xad]", r"\x1b" + colour])
    units = any_of([*in_json(_GAP_CHARS), "00(?:2[089b-f]|0a|5f|3[0-9])", "001b" + colour])
    byte = "(?:2[089b-f]|0a|3[0-9]|5f|[89a-f][0-9a-f])"
    return {
        "digits": [_GAP.join(number[:-1]) for number in numbers],
        "high": [raw + escaped_rest],
        "star": [r"[0-9]\*+" + escaped_rest],
        "percent": [f"%(?:25)*{byte}{escaped_rest}"],
        "ampersand": [f"&[#a-z0-9;]+;{escaped_rest}"],
        "backslash": [
            rf"\\(?:u{units}|x{byte}|[0-3][0-7][0-7]|(?:e|033|x1b){colour}){escaped_rest}"
        ],
    }
