"""Runs byte patterns with the fastest engine at hand: the native one, Hyperscan or `re`.

Patterns ignore ASCII case unless they say `(?-i:…)`, and `.` matches any byte.
"""

import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import groupby, takewhile
from typing import Any, Literal

from memcat import system
from memcat.threads import in_background

#: Gives each match's end and its pattern's tag. `re` skips a match that starts where another does.
Search = Callable[[bytes], list[tuple[int, Any]]]
Engine = Literal["native", "hyperscan", "re"]

# Past either of these, the native engine stops at so many bytes that Hyperscan is faster.
_MOST_NATIVE_PATTERNS, _MOST_NATIVE_SHARE = 32, 0.15
_MANY_PATTERNS = 200
_large_compilations = threading.Semaphore(2)
_LITERAL_START = re.compile(r"(?:(?:[a-z0-9]|\\x[0-9a-f]{2})(?![*+?{]))*")


@cache
def _has_hyperscan() -> bool:
    try:
        import hyperscan  # noqa: F401
    except ImportError:
        return False
    return True


@cache
def _has_native() -> bool:
    """It is built only where there is a C compiler, and loads only on a processor with AVX2."""
    try:
        import memcat.subject.prefilter.native._walk  # noqa: F401
    except ImportError:
        return False
    return True


def fastest(plain: bool = False) -> Engine:
    if not (plain or _is_set("MEMCAT_PLAIN_SEARCH") or _is_set("MEMCAT_NO_SKIM")) and _has_native():
        return "native"
    return "re" if is_plain(plain) else "hyperscan"


def compile_search(tags: Mapping[str, Any], plain: bool = False) -> Search:
    """A thread-safe search for the patterns that are the keys of `tags`."""
    if not tags:
        return lambda data: []
    is_few = len(tags) <= _MOST_NATIVE_PATTERNS
    native = compile_native(tags) if is_few and fastest(plain) == "native" else None
    return native or compile_at_length(tags, plain)


def compile_native(tags: Mapping[str, Any], padded: bool = False) -> Search | None:
    """None if the patterns do not suit it."""
    from memcat.subject.prefilter.native.search import NativeSearch
    from memcat.subject.prefilter.native.steps import UnknownSyntax

    try:
        native = NativeSearch(tags, padded)
    except UnknownSyntax:
        return None
    return native if native.share <= _MOST_NATIVE_SHARE else None


def compile_at_length(tags: Mapping[str, Any], plain: bool = False) -> Search:
    """A search that reads every byte, and takes any number of patterns."""
    if is_plain(plain):
        return _with_re(tags)
    # Compiling releases the GIL, so the caller's start-up goes on meanwhile.
    compiled = in_background(_with_hyperscan, tags)
    return lambda data: compiled.result()(data)


def is_plain(asked: bool = False) -> bool:
    return asked or _is_set("MEMCAT_PLAIN_SEARCH") or not _has_hyperscan()


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "0") not in ("", "0")


@contextmanager
def _room_to_compile() -> Iterator[None]:
    """Compiling many patterns takes tens of megabytes, which the thread would keep."""
    with _large_compilations:
        yield
        system.current.return_freed_memory()


def _with_hyperscan(tags: Mapping[str, Any]) -> Search:
    import hyperscan

    database, values, local = hyperscan.Database(), list(tags.values()), threading.local()
    try:
        with _room_to_compile() if len(tags) > _MANY_PATTERNS else nullcontext():
            database.compile(
                expressions=[pattern.encode() for pattern in tags],
                ids=list(range(len(tags))),
                flags=hyperscan.HS_FLAG_CASELESS | hyperscan.HS_FLAG_DOTALL,
            )
    except hyperscan.error:  # an old processor, or more patterns than it can hold
        return _with_re(tags)

    def search(data: bytes) -> list[tuple[int, Any]]:
        if not hasattr(local, "scratch"):
            local.scratch = hyperscan.Scratch(database)
        found: list[tuple[int, Any]] = []
        database.scan(
            data,
            lambda index, start, end, flags, context: found.append((end, values[index])),
            scratch=local.scratch,
        )
        return found

    return search


def _with_re(tags: Mapping[str, Any]) -> Search:
    compiled = []
    for tag in dict.fromkeys(tags.values()):
        patterns = [pattern for pattern in tags if tags[pattern] == tag]
        for cased in (False, True):
            if alike := sorted(pattern for pattern in patterns if ("(?-i:" in pattern) == cased):
                flags = re.DOTALL | (re.IGNORECASE if cased else 0)
                compiled.append((re.compile(_factored(alike).encode(), flags), cased, tag))

    def search(data: bytes) -> list[tuple[int, Any]]:
        lowered = data.lower()  # `re` is several times faster when it need not ignore case
        return [
            (end, tag)
            for pattern, cased, tag in compiled
            for end in _ends(pattern, data if cased else lowered)
        ]

    return search


def _ends(pattern: re.Pattern[bytes], data: bytes) -> Iterator[int]:
    position = 0
    while found := pattern.search(data, position):
        yield found.end()
        position = found.start() + 1
        # Another pattern, or a shorter match, may have started at the same place.
        yield min(position + 1, found.end())


def _factored(patterns: list[str]) -> str:
    """Sorted patterns as one, with common beginnings written once."""
    branches = []
    for first, group in groupby(patterns, lambda pattern: _literal_start(pattern)[:1]):
        alike = list(group)
        if not first or len(alike) == 1:
            branches += alike
        else:
            starts = zip(*map(_literal_start, alike), strict=False)
            shared = "".join(at[0] for at in takewhile(lambda at: len(set(at)) == 1, starts))
            branches.append(shared + _factored([pattern[len(shared) :] for pattern in alike]))
    return f"(?:{'|'.join(branches)})"


def _literal_start(pattern: str) -> list[str]:
    found = _LITERAL_START.match(pattern)
    return re.findall(r"\\x..|.", found[0] if found else "")
