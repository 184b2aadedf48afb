"""How much memcat will read in one piece. Past a limit, the answer is a named problem."""

from memcat.records import SourceError

MEBIBYTE = 1 << 20
CHUNK = 512 << 10  # reads of this size beat mmap
MAX_LINE = 96 * MEBIBYTE
MAX_LIKELY_HITS = 1_000_000  # in one file; a name can count several times
MAX_WRAPPERS = 4  # such as UTF-16 in gzip in zstd
MAX_NESTED_JSON = 16  # JSON in a string in JSON; deeper text is searched as plain text
MAX_EXPANSION = 1000  # times the packed size, once past FREE_EXPANSION
FREE_EXPANSION = 512 * MEBIBYTE


class Unreadable(SourceError):
    """The rest of some content cannot be searched."""


def damaged(what: str) -> Unreadable:
    reason = f"Its {what} data is damaged or cut off, so part of it was not searched."
    return Unreadable("damaged", reason, "Repair or delete it, then run again.")


def too_large(what: str) -> Unreadable:
    reason = f"It {what}, so part of it was not searched."
    return Unreadable("too-large", reason, "Look at it yourself, then split or delete it.")


def mixed_encodings() -> Unreadable:
    reason = "It starts as UTF-16, and has a likely hit in text of another encoding."
    return Unreadable("damaged", reason, "Save all of it in one encoding, then run again.")
