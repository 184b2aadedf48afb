"""Byte patterns for exact phrases, which JSON may have escaped."""

import json
import re

from memcat.subject.prefilter.byte_spellings import literal

# Every JSON writer escapes some of these, and each has a choice of its own.
_ESCAPED = re.compile(r"""["\\/<>&'=+`\x00-\x1f\x7f\u2028\u2029\ud800-\udfff]""")
_ENOUGH = 12
_LONGEST = 48


def literal_patterns(literal_text: str) -> list[str]:
    """Patterns for the part of `phrase` that escaping changes least."""
    runs = _ESCAPED.split(literal_text)
    plain = max((piece for run in runs for piece in re.split(r"[^ -~]", run)), key=len)
    run = max(runs, key=lambda run: len(run.encode()))
    if len(plain) >= _ENOUGH or (plain and run.isascii()):
        return [literal(plain[-_LONGEST:].encode())]
    if not run:
        return [r"\\", literal(literal_text[:_LONGEST].encode("utf-8", "surrogateescape"))]
    run = run[:_ENOUGH]
    escaped = json.dumps(run)[1:-1]
    spellings = [run, escaped, escaped.replace("\\", "\\\\")]
    deeper = [r"\\\\\\\\u" + found for found in re.findall(r"\\u(....)", escaped)[:1]]
    legacy = [literal(data)] if (data := _in_windows_1252(run)) else []
    return [*(literal(spelling.encode()) for spelling in spellings), *deeper, *legacy]


def _in_windows_1252(text: str) -> bytes:
    data = text.encode("cp1252", "ignore")
    return data if len(data) == len(text) else b""
