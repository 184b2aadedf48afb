"""Byte patterns for phone numbers, whose digits may have gaps between them."""

from collections.abc import Collection, Iterator

from memcat.subject.decoding import UNSEEN
from memcat.subject.letters import variants
from memcat.subject.prefilter.byte_spellings import any_of, in_json, in_utf8, literal, one_of
from memcat.subject.prefilter.terms import COLOUR, Check, Family, Trigger

_GAP = r"[ .\-/()+_*>\r\n\\rn]*"


def spaced_digits(numbers: Collection[str]) -> Iterator[Trigger]:
    """Either all but the last digit have plain gaps, or two digits follow the last odd gap."""
    if not numbers:
        return
    for number in numbers:
        yield Trigger("digits", _GAP.join(number[:-1]), Check.NONE)
    first = one_of("".join(number[1:-1] for number in numbers).encode())
    second = literal(
        "".join(sorted({digit for number in numbers for digit in number[2:]})).encode()
    )
    rest = rf"{_GAP}{first}{_GAP}(?:[{second}\x80-\xff%&*\x1b]|\\[uxe0-3])"
    gaps = variants(" ") + variants("-") + variants("\n") + UNSEEN
    byte = "(?:2[089a-f]|0[ad]|3e|5f)"
    units = any_of([*in_json(gaps), "00" + byte, "001b" + COLOUR])
    odd_gaps: list[tuple[Family, str]] = [
        ("odd", any_of([*in_utf8(gaps), r"[\x85\x96\xa0\xad]", r"\x1b" + COLOUR])),
        ("odd", f"(?:%{byte}|&[#a-z0-9;]+;|%[25][5c][0-9a-fn]+|%[89ab][0-9a-f])"),
        (
            "escape",
            rf"\\(?:u{units}|x(?:{byte}|[89ab].)|0[1-7][0-7]|2[0-7][0-7]|(?:e|033|x1b){COLOUR})",
        ),
    ]
    yield from (Trigger(family, gap + rest, Check.NONE) for family, gap in odd_gaps)
